"""Keeping keys out of what is shown or saved of a model's arguments and answers."""

import re
from collections.abc import Iterable, Mapping
from typing import Any
from urllib.parse import parse_qsl, urlsplit

HIDDEN = "(hidden)"

# Not `eos_token`, `think_end_token` and the like, which are settings.
_SECRET_NAME = re.compile(
    r"(?:^|[_-])(?:key|apikey|secret|password|credentials?|headers?|authorization)$"
    r"|^(?:(?:use_)?auth_|access_|api_|hf_|bearer_|session_)?token$",
    re.IGNORECASE,
)
# Of a header or a query. Not any "-key": a gateway's routing key chooses the model.
_CREDENTIAL = re.compile(
    r"^(?:key|code|sig)$|(?:api[_-]?key|(?:subscription|functions)-key|authorization|auth|cookie"
    r"|token|secret|password)$",
    re.IGNORECASE,
)
# A gateway's error may quote its own key to the provider, or a part of ours.
_LOOKS_LIKE_A_KEY = re.compile(r"\b(?:sk-|AIza)[\w*-]+")
_SHORTEST_KEY = 8
_USER_IN_ADDRESS = re.compile(r"(?<=://)[^/@\s]+@")
_QUERY_IN_ADDRESS = re.compile(r"(://[^?\s]+)\?\S*")


def is_secret_setting(name: object) -> bool:
    return bool(_SECRET_NAME.search(str(name)))


def is_credential(name: str) -> bool:
    return bool(_CREDENTIAL.search(name))


def without_secrets(value: Any) -> Any:
    """A copy in which keys, headers, and an address's user and query are hidden."""
    if isinstance(value, Mapping):
        return {
            name: HIDDEN if is_secret_setting(name) else without_secrets(inner)
            for name, inner in value.items()
        }
    if isinstance(value, str):
        return _QUERY_IN_ADDRESS.sub(r"\1", _USER_IN_ADDRESS.sub("", value))
    return value


class DiscreetArguments(dict[str, Any]):
    """Whole for the model, but printed and logged without secrets."""

    def __repr__(self) -> str:
        return repr(without_secrets(self))


class Secrets:
    """Takes what a request carries out of what a server, or a library, says of that request."""

    def __init__(self, url: str, headers: Mapping[str, str]) -> None:
        address = urlsplit(url)
        sent = [*headers.items(), *parse_qsl(address.query), ("password", address.password or "")]
        words = [(name, word) for name, value in sent for word in str(value).split()[-1:]]
        keys = [word for name, word in words if is_credential(name) and word != "Bearer"]
        unknown = [word for _, word in words if len(word) >= _SHORTEST_KEY]
        self._in_errors = _any_of([*keys, *unknown, address.query])
        # A placeholder, as local servers take, could be a word of the reply.
        self._in_replies = _any_of(k for k in keys if len(k) >= _SHORTEST_KEY and not k.isalpha())

    def out_of_error(self, text: str) -> str:
        return _LOOKS_LIKE_A_KEY.sub(HIDDEN, self._in_errors.sub(HIDDEN, text))

    def out_of_reply(self, text: str) -> str:
        return self._in_replies.sub(HIDDEN, text)


def _any_of(secrets: Iterable[str]) -> re.Pattern[str]:
    """A short one only as a whole word, or it would blot out half of a message."""
    patterns = [
        re.escape(secret) if len(secret) >= _SHORTEST_KEY else rf"(?<!\w){re.escape(secret)}(?!\w)"
        for secret in sorted(filter(None, secrets), key=len, reverse=True)
    ]
    return re.compile("|".join(patterns) or "(?!)")

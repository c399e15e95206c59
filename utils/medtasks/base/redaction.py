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


def without_credentials(settings: Mapping[str, Any]) -> dict[str, Any]:
    """Headers stay, as they may choose the model."""
    return {n: v for n, v in settings.items() if not (is_secret_setting(n) and is_credential(n))}


def secrets_in(settings: Mapping[str, Any]) -> dict[str, str]:
    """The values that `without_secrets` hides by their names, and those within them."""
    found: dict[str, Any] = {}
    for name, value in settings.items():
        if isinstance(value, Mapping):
            found |= dict(value) if is_secret_setting(name) else secrets_in(value)
        elif is_secret_setting(name):
            found[name] = value
    return {str(name): str(value) for name, value in found.items()}


def unprintable(settings: Mapping[str, Any]) -> dict[str, Any]:
    """Equal settings, whose keys stay unprinted in whatever dictionary they are copied to."""

    def wrapped(name: str, value: Any) -> Any:
        if isinstance(value, Mapping):
            return _UnprintedMapping(value) if is_secret_setting(name) else unprintable(value)
        return _UnprintedText(value) if is_secret_setting(name) and value else value

    return {name: wrapped(name, value) for name, value in settings.items()}


class _UnprintedText(str):
    def __repr__(self) -> str:
        return repr(HIDDEN)


class _UnprintedMapping(dict[str, Any]):
    def __repr__(self) -> str:
        return repr(HIDDEN)


class DiscreetArguments(dict[str, Any]):
    """Whole for the model, but printed and logged without secrets."""

    def __repr__(self) -> str:
        return repr(without_secrets(self))


class Secrets:
    """Takes what a request carries out of what a server, or a library, says of that request."""

    def __init__(self, url: str, headers: Mapping[str, str]) -> None:
        address = urlsplit(url)
        self._query = address.query
        self._sent = {*parse_qsl(address.query), ("password", address.password or "")}
        self.add(headers)

    def add(self, fields: Mapping[str, str]) -> None:
        self._sent |= {(name, str(value)) for name, value in fields.items()}
        words = [(name, word) for name, value in self._sent for word in value.split()[-1:]]
        keys = [word for name, word in words if is_credential(name) and word != "Bearer"]
        unknown = [word for _, word in words if len(word) >= _SHORTEST_KEY]
        self._in_errors = _any_of([*keys, *unknown, self._query])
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

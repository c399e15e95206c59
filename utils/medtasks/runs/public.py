"""What may be published of a run's arguments: no key, address or local path."""

import os
import re
from collections.abc import Iterator, Mapping
from typing import Any

from medtasks.base.redaction import is_secret_setting
from medtasks.base.same_model import digest

_CREDENTIAL = re.compile("key|auth|secret|passw|cookie", re.IGNORECASE)
_PRIVATE_NAME = re.compile(
    r"(?:^|_)(?:url|base|host|endpoint|proxy|address|path|dir|folder|file|project|organization"
    r"|user|id)$",
    re.IGNORECASE,
)
_PRIVATE_TEXT = re.compile(
    r"://|\bsk-|\bAIza|\d+(?:\.\d+){3}|^[\w.-]+:\d{2,5}(?:/|$)"  # an address, or a key
    r"|^(?:~\w*|\.*|[A-Za-z]:)[/\\]+[\w.]|^[^<\s][^/\n]*/[^/\n]+/|\w\\\w"  # a path
)
_PLAIN = re.compile(r"[\w.-]{1,40}")


def public_name(name: str) -> str:
    """`org/model` as it is; of a local path, which is nobody's business, the last part."""
    if re.fullmatch(r"\w[\w.:@-]*/\w[\w.:@-]*", name) and name[1] != ":":
        return name
    return name.replace("\\", "/").rstrip("/").rpartition("/")[2]


def is_key(name: str) -> bool:
    return is_secret_setting(name) or bool(_CREDENTIAL.search(name))


def is_private(name: str, value: Any) -> bool:
    if isinstance(value, list | tuple):
        return any(is_private(name, each) for each in value)
    if isinstance(value, Mapping):
        return any(is_key(str(n)) or is_private(str(n), v) for n, v in value.items())
    if not isinstance(value, str):
        return False
    is_here = "/" in value.strip("/") and os.path.exists(value)  # noqa: PTH110, as it never raises
    return bool(is_here or _PRIVATE_NAME.search(name) or _PRIVATE_TEXT.search(value))


def public_part(arguments: Mapping[str, Any]) -> dict[str, Any]:
    inner = {n: public_part(v) if isinstance(v, Mapping) else v for n, v in arguments.items()}
    return {n: v for n, v in inner.items() if not (is_key(str(n)) or is_private(str(n), v))}


def as_words(arguments: Mapping[str, Any]) -> dict[str, str]:
    """`name=value` by name, with a fingerprint for a value that is long or private."""
    return {
        name: f"{name}={value}"
        if _PLAIN.fullmatch(str(value)) and not is_private(name.rpartition(".")[2], value)
        else f"{name} {fingerprint(value)}"
        for name, value in sorted(_flat(arguments), key=lambda pair: pair[0])
    }


def fingerprint(value: object) -> str:
    return f"#{digest(value)[:6]}"


def _flat(arguments: Mapping[str, Any], within: str = "") -> Iterator[tuple[str, Any]]:
    for name, value in arguments.items():
        if is_key(str(name)):
            continue
        path = within + (str(name) if _PLAIN.fullmatch(str(name)) else fingerprint(name))
        if isinstance(value, Mapping):
            yield from _flat(value, f"{path}.")
        else:
            yield path, int(value) if isinstance(value, float) and value.is_integer() else value

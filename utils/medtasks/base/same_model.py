"""Which settings make a model another one: for cached replies and for saved runs alike."""

import hashlib
import json
import re
from collections.abc import Mapping
from typing import Any
from urllib.parse import parse_qsl

from medtasks.base.redaction import is_credential, is_secret_setting, without_secrets

_LEAVES_ANSWERS_ALONE = re.compile(
    "key|auth|batch|concurrent|retries|timeout|rank|world|device|gpu|parallel|chat_applied|cert"
)


def distinguishing(settings: Mapping[str, Any]) -> dict[str, Any]:
    """Any setting that is not known to be harmless, in a form that holds no secret."""
    kept = {
        name: without_secrets(value)
        for name, value in settings.items()
        if can_change_answers(name) and not is_secret_setting(name)
    }
    return kept | {"route": route_of(settings)}


def can_change_answers(name: str) -> bool:
    return not _LEAVES_ANSWERS_ALONE.search(name)


def route_of(settings: Mapping[str, Any]) -> str | None:
    """A digest of the headers and the query, by which a gateway may choose the model.

    They are hidden from what is saved, as they can hold keys. A new key is no new model.
    """
    headers = settings.get("header")
    query = parse_qsl(str(settings.get("base_url")).partition("?")[2])
    pairs = [*(headers.items() if isinstance(headers, Mapping) else ()), *query]
    routing = sorted((name.lower(), str(value)) for name, value in pairs if not is_credential(name))
    return digest(routing) if routing else None


def digest(value: object) -> str:
    return hashlib.sha256(json.dumps(value, sort_keys=True, default=str).encode()).hexdigest()[:32]

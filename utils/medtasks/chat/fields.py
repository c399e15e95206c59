"""The request fields that a service will not take. Its word decides, never the model's name."""

import re
from collections.abc import Mapping
from typing import Any

from medtasks.chat.outcomes import Objection

Changes = Mapping[str, str | None]  # a field's new name, or None where it is dropped

_OTHER_CAP = {"max_tokens": "max_completion_tokens", "max_completion_tokens": "max_tokens"}
_ADAPTABLE = (*_OTHER_CAP, "temperature", "seed", "stop")
_BAD_VALUE = re.compile(r"too (?:large|high|small|low)|less than|at (?:most|least)|range|[<>]")
_CONSEQUENCES = {
    "temperature": "it samples as it will, and its replies are not greedy",
    "seed": "its samples cannot be repeated",
    "stop": "its replies are cut at the stop strings afterwards",
}


def with_changes(settings: Mapping[str, Any], changes: Changes) -> dict[str, Any]:
    return {sent: value for name, value in settings.items() if (sent := changes.get(name, name))}


def change_for(objection: Objection, settings: Mapping[str, Any], changes: Changes) -> Changes:
    """What to do about the field that the objection names first. Empty where nothing helps."""
    sent = {
        as_: name for name in _ADAPTABLE if name in settings if (as_ := changes.get(name, name))
    }
    named = re.search(rf"\b({'|'.join(sent)})(?:_sequences)?\b", objection.words) if sent else None
    if not named:
        return {}
    name = sent[named[1]]
    is_renamed = name in changes
    if name in _OTHER_CAP:
        if _BAD_VALUE.search(objection.words):  # to drop it would lift the cap altogether
            return {}
        return {name: None if is_renamed else _OTHER_CAP[name]}
    if name == "seed" and objection.status == 422 and not is_renamed:
        return {name: "random_seed"}  # Mistral's
    return {name: None}


def describe(name: str, sent: str | None) -> str:
    if sent:
        return f"takes no {name}, so it is sent {sent} instead"
    return f"refuses {name}, so {_CONSEQUENCES.get(name, 'its replies have no cap')}"

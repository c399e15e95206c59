"""The request fields that a service will not take. Its word decides, never the model's name."""

import re
from collections.abc import Mapping
from typing import Any

from medtasks.chat.outcomes import Objection

Changes = Mapping[str, str | None]  # a field's new name, or None where it is dropped

_OTHER_CAP = {"max_tokens": "max_completion_tokens", "max_completion_tokens": "max_tokens"}
_ADAPTABLE = (*_OTHER_CAP, "temperature", "seed", "stop")
_BAD_VALUE = re.compile(
    r"too (?:large|high|small|low)|less than|at (?:most|least)|range|exceed|[<>]"
)
_CAP_NAME = re.compile(r"max_(?:completion_|new_|output_)?tokens|maxOutputTokens")
_WINDOW = re.compile(r"context length (?:is|of) (\d+)")
_PROMPT = re.compile(r"(\d+) (?:in the messages|input tokens|tokens from the input)")
_MOST_WRITTEN = re.compile(r"(?:at most|\d > |\[1, |equal to |only afford)\s*`?(\d+)")
_LIMIT = re.compile(r"Limit:? (\d+), Requested:? (\d+)")
_CONSEQUENCES = {
    "temperature": "it samples as it will, and its responses are not greedy",
    "seed": "its samples cannot be repeated",
    "stop": "its responses are cut at the stop strings afterwards",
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


def is_to_the_cap(objection: Objection) -> bool:
    names_it = _CAP_NAME.search(objection.words) and _BAD_VALUE.search(objection.words)
    is_too_long = objection.reason == "too long" and objection.status != 413
    return bool(names_it) or is_too_long or objection.is_over_limit


def cap_of(settings: Mapping[str, Any]) -> int:
    """0 where there is none."""
    return next((settings[name] for name in _OTHER_CAP if name in settings), 0)


def lower_cap(objection: Objection, settings: Mapping[str, Any], least: int | None) -> int | None:
    """The most that the objection says would fit, or else half. None: it may go no lower."""
    cap, words = cap_of(settings), objection.words
    if least is None or cap <= least:
        return None
    window, prompt, most = (each.search(words) for each in (_WINDOW, _PROMPT, _MOST_WRITTEN))
    said = int(window[1]) - int(prompt[1]) if window and prompt else int(most[1]) if most else cap
    if limit := _LIMIT.search(words):
        said = cap - (int(limit[2]) - int(limit[1]))
    return max(said if said < cap else cap // 2, least)


def with_cap(settings: Mapping[str, Any], cap: int) -> dict[str, Any]:
    return {name: cap if name in _OTHER_CAP else value for name, value in settings.items()}


def describe(name: str, sent: str | None) -> str:
    if sent:
        return f"takes no {name}, so it is sent {sent} instead"
    return f"refuses {name}, so {_CONSEQUENCES.get(name, 'its responses have no cap')}"

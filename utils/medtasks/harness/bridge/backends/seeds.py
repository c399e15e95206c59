"""Carrying each request's own seed through a stock back end, which batches by equal settings."""

from collections.abc import Iterable, Mapping, Sequence
from dataclasses import replace
from typing import Any

from lm_eval.api.instance import Instance


class _Prompt(str):
    """The back end hands it on as it is, so it tells which request a batch's row is for."""

    asked: Sequence[Any]


def sent_with(request: Instance, settings: Mapping[str, Any]) -> Instance:
    prompt, asked, *rest = request.args
    if settings == asked:
        return request
    if isinstance(prompt, str):
        prompt = _Prompt(prompt)
        prompt.asked = request.args
    return replace(request, arguments=(prompt, settings, *rest))


def as_asked(sent: Sequence[Any]) -> Sequence[Any]:
    """A request's arguments before `sent_with`."""
    return sent[0].asked if isinstance(sent[0], _Prompt) else sent


def seeds_of(prompts: Iterable[object]) -> list[int]:
    """Empty for a batch that has none."""
    asked = [prompt.asked[1] for prompt in prompts if isinstance(prompt, _Prompt)]
    return [settings["seed"] for settings in asked if "seed" in settings]

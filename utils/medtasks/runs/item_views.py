"""A task's items as a person reads them: prompt, reply, reading, key and scores."""

import json
import math
from collections.abc import Iterator, Mapping
from contextlib import suppress
from dataclasses import dataclass
from typing import Any

from medtasks.metrics.estimates import AGGREGATIONS
from medtasks.reviews import Answer
from medtasks.runs.model_runs import TaskRun
from medtasks.runs.saved_run import Sample

Turn = tuple[str, str]  # a role, or none for plain text, and what it says


@dataclass(frozen=True)
class ItemView:
    answer: Answer
    prompt: list[Turn]  # the first, where the item has several
    image_checksums: Mapping[str, str]  # by id, of the images that were sent
    reply: str
    reading: str | None
    key: str
    is_right: bool | None
    values: Mapping[str, float | None]  # by metric, over this item alone, or over its pair


def item_views(task: TaskRun) -> list[ItemView]:
    columns = {}
    for name, metric in task.spec.metrics.items():
        summed = AGGREGATIONS[metric.aggregation]
        rows = summed.rows([answer.scores[name] for answer in task.answers])
        columns[name] = [None if math.isnan(v) else v for v in summed.score(rows).tolist()]
    return [
        ItemView(
            answer=answer,
            prompt=_prompt(sample),
            image_checksums=dict(_image_checksums(sample)),
            reply=_reply(task, answer),
            reading=task.review.reading(answer),
            key=task.review.key(answer.item),
            is_right=task.review.is_right(answer),
            values={name: column[index] for name, column in columns.items()},
        )
        for index, (sample, answer) in enumerate(zip(task.samples, task.answers, strict=True))
    ]


def _reply(task: TaskRun, answer: Answer) -> str:
    if isinstance(answer.response, str):
        return answer.response
    if not task.spec.uses_likelihoods:
        return "\n".join(map(str, answer.response))
    likelihoods = [float(each) for each in answer.response]
    scored = zip(task.spec.hooks.choices(answer.item), likelihoods, strict=False)
    return "\n".join(f"{choice}: {likelihood:.3f}" for choice, likelihood in scored)


def _requests(sample: Sample) -> list[Mapping[str, Any]]:
    """None in the samples that were saved when a judge failed."""
    return list((sample.model_extra or {}).get("arguments", {}).values())


def _messages(context: object) -> list[Mapping[str, Any]]:
    """A chat API's request is logged as JSON in a list of one."""
    if isinstance(context, list) and len(context) == 1 and isinstance(context[0], str):
        with suppress(ValueError):
            context = json.loads(context[0])
    if isinstance(context, list) and all(isinstance(each, dict) for each in context):
        return context
    return [{"role": "", "content": str(context)}]


def _parts(message: Mapping[str, Any]) -> list[Mapping[str, Any]]:
    content = message.get("content", "")
    return content if isinstance(content, list) else [{"text": content}]


def _prompt(sample: Sample) -> list[Turn]:
    return [
        (message.get("role", ""), "".join(part.get("text", "[image]") for part in _parts(message)))
        for request in _requests(sample)[:1]
        for message in _messages(request["arg_0"])
    ]


def _image_checksums(sample: Sample) -> Iterator[tuple[str, str]]:
    for request in _requests(sample)[:1]:
        inline = [part for message in _messages(request["arg_0"]) for part in _parts(message)]
        for part in [*inline, *request.get("arg_2", {}).get("visual", ())]:
            if "sha256" in part:
                yield part["id"], part["sha256"]

"""A task's items as a person reads them: prompt, response, reading, gold answer and scores."""

import json
import math
from collections.abc import Collection, Mapping, Sequence
from contextlib import suppress
from dataclasses import dataclass
from typing import Any, NamedTuple

from medtasks.answers import Answer
from medtasks.choices import letter_of
from medtasks.data.source import Item
from medtasks.runs.saved_run import Sample
from medtasks.runs.task_run import TaskRun
from medtasks.summaries import UNDECIDED

Turn = tuple[str, str]  # a role, or none for plain text, and what it says


class Part(NamedTuple):
    """One of an item's several responses."""

    label: str
    reply: str
    reading: str | None = None
    is_right: bool | None = None


class Grades(NamedTuple):
    """In words."""

    rule: str | None  # None where no rule calls it right or wrong, as for a report
    judge: str


@dataclass(frozen=True)
class ItemView:
    """Reading a response costs as much as scoring it, so each property waits to be asked for."""

    task: TaskRun
    sample: Sample
    answer: Answer
    values: Mapping[str, float | None]  # by metric, over this item alone, or over its pair

    @property
    def request(self) -> Mapping[str, Any]:
        """The first, as it was logged. Empty in samples that no request made."""
        return next(iter((self.sample.model_extra or {}).get("arguments", {}).values()), {})

    @property
    def prompt(self) -> list[Turn]:
        return [
            (message.get("role", ""), "".join(p.get("text", "[image]") for p in _parts(message)))
            for message in _messages(self.request)
        ]

    @property
    def prompt_text(self) -> str:
        return "\n\n".join(f"{role}: {said}" if role else said for role, said in self.prompt)

    @property
    def image_checksums(self) -> dict[str, str]:
        """By id, of the images that were sent."""
        if not self.task.spec.has_images:
            return {}
        inline = [part for message in _messages(self.request) for part in _parts(message)]
        sent = [*inline, *self.request.get("arg_2", {}).get("visual", ())]
        return {part["id"]: part["sha256"] for part in sent if "sha256" in part}

    @property
    def reply(self) -> str:
        return self._as_text(self.answer.item, self.answer.response)

    @property
    def reading(self) -> str | None:
        return self.answer.said(self.task.record.draws or 1)

    @property
    def grades(self) -> Grades | None:
        """Where a judge was asked, once."""
        return self._grades_of(self.answer)

    def _grades_of(self, answer: Answer) -> Grades | None:
        spec = self.task.spec
        if answer.verdict is None:
            return None
        grade = spec.judging.read(answer.verdict)
        by_judge = None if grade is None else spec.judging.accepts(answer.item, grade)
        by_rule = None if spec.judge_decides else answer.is_right
        disagree, comparable = answer.value("judge_disagreement") or (0, 0)
        if comparable:
            by_rule = by_judge != bool(disagree)
        words = {True: "right", False: "undecided" if answer.value(UNDECIDED) else "wrong"}
        return Grades(
            None if by_rule is None else words[by_rule],
            "unreadable" if by_judge is None else "right" if by_judge else "wrong",
        )

    @property
    def parts(self) -> list[Part]:
        """Empty for an item that has one response."""
        if self.task.spec.repeats > 1:
            return [part for each in self.answer.each for part in self._of_repeat(each)]
        return self._parts_of(self.answer)

    def _of_repeat(self, answer: Answer) -> list[Part]:
        label = f"Repeat {answer.repeat + 1}"
        if own := self._parts_of(answer):
            return [part._replace(label=f"{label}: {part.label}") for part in own]
        grades = self._grades_of(answer)
        graded = f", {grades.judge} by the judge" if grades else ""
        return [Part(label + graded, str(answer.response), answer.said(), answer.is_right)]

    def _parts_of(self, answer: Answer) -> list[Part]:
        parts, found = answer.parts, []
        if not self.task.spec.is_rotated:
            numbered = enumerate(parts if parts[1:] else (), 1)
            return [Part(f"Response {number}", str(each.response)) for number, each in numbered]
        for number, part in enumerate(parts):
            gold = self.task.spec.hooks.key(part.item)
            label = f"Rotation {number}" if number else "Published order"
            label += "" if gold is None else f", gold answer at {letter_of(gold)}"
            is_right = gold is not None and part.reading.position == gold
            found.append(
                Part(label, self._as_text(part.item, part.response), part.option, is_right)
            )
        return found

    def _as_text(self, item: Item, response: str | Sequence[Any]) -> str:
        if isinstance(response, str):
            return response
        if not self.task.spec.uses_likelihoods:
            return "\n".join(map(str, response))
        scored = zip(self.task.spec.hooks.choices(item), response, strict=False)
        return "\n".join(f"{choice}: {float(likelihood):.3f}" for choice, likelihood in scored)


def item_views(
    task: TaskRun, metrics: Collection[str] | None = None, *, repeat: int | None = None
) -> list[ItemView]:
    """With the values of `metrics`, or else of all. Of one repeat, or else of all together."""
    spec, answers = task.spec, task.answers
    if repeat is not None:
        spec, answers = spec.repeated(1), [answer.each[repeat] for answer in answers]
    columns = {}
    for name, metric in spec.metrics.items():
        if metrics is None or name in metrics:
            summed = metric.summed
            rows = summed.rows([answer.scores[name] for answer in answers])
            columns[name] = [None if math.isnan(v) else v for v in summed.score(rows).tolist()]
    return [
        ItemView(task, sample, answer, {name: column[index] for name, column in columns.items()})
        for index, (sample, answer) in enumerate(zip(task.samples, answers, strict=True))
    ]


def _messages(request: Mapping[str, Any]) -> list[Mapping[str, Any]]:
    """A chat API's request is logged as JSON in a list of one."""
    context = request.get("arg_0", [])
    if isinstance(context, list) and len(context) == 1 and isinstance(context[0], str):
        with suppress(ValueError):
            context = json.loads(context[0])
    if isinstance(context, list) and all(isinstance(each, dict) for each in context):
        return context
    return [{"role": "", "content": str(context)}]


def _parts(message: Mapping[str, Any]) -> list[Mapping[str, Any]]:
    content = message.get("content", "")
    return content if isinstance(content, list) else [{"text": content}]

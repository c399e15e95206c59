"""An item with its response: read once, when something first asks, and scored from that."""

import math
import statistics
from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property
from typing import TYPE_CHECKING, Any, cast

from medtasks import rotation
from medtasks.base.completion import details_of
from medtasks.benchmark import ItemScores, Reading, Response
from medtasks.data.source import Item
from medtasks.entities import Entities
from medtasks.errors import MedtasksError, first_few

if TYPE_CHECKING:
    from medtasks.task_spec import TaskSpec


@dataclass(eq=False)
class Part:
    """One response, or one prompt's log-likelihoods, and the item as it was asked."""

    spec: "TaskSpec"
    item: Item
    response: str | Sequence[float]

    @cached_property
    def reading(self) -> Reading:
        if isinstance(self.response, str):
            return self.spec.hooks.reading(self.item, self.response)
        return self.spec.hooks.read_likelihoods(self.item, self.response)

    @cached_property
    def scores(self) -> ItemScores:
        hooks = self.spec.hooks
        if isinstance(self.response, str):
            return {**self.reading.rates, **hooks.grade(self.item, self.reading)}
        if any(map(math.isnan, self.response)):
            raise MedtasksError(
                f"Item {self.item['id']} of {self.spec.name} got a log-likelihood of NaN. "
                "Run the model with a wider dtype, such as bfloat16 or float32."
            )
        return hooks.score_likelihoods(self.item, self.response)

    @property
    def is_invalid(self) -> bool:
        return bool(self.spec.unpaired(self.scores).get("invalid_rate"))

    @property
    def option(self) -> str | None:
        position = self.reading.position
        return None if position is None else self.spec.hooks.options(self.item)[position]


@dataclass(eq=False)
class Answer:
    spec: "TaskSpec"
    item: Item
    response: Response
    verdict: str | None = None  # the judge's text, where it was asked
    repeat: int = 0

    @property
    def each(self) -> Sequence["Answer"]:
        """One for each time that the item was asked."""
        return [self]

    @cached_property
    def parts(self) -> list[Part]:
        spec, response = self.spec, self.response
        items = spec.versions(self.item)
        values: Sequence[Any] = [response] if isinstance(response, str) else response
        if not isinstance(values[0], str):
            size = len(values) // len(items)
            values = [values[start : start + size] for start in range(0, len(values), size)]
        if not spec.is_rotated:
            items *= len(values)
        if len(values) != len(items):
            raise MedtasksError(
                "A rotated task needs a response for each rotation. Score a whole run."
            )
        return [Part(spec, *each) for each in zip(items, values, strict=True)]

    @cached_property
    def by_rule(self) -> ItemScores:
        spec, parts = self.spec, self.parts
        if spec.is_rotated:
            scored = [(part.reading.position, spec.unpaired(part.scores)) for part in parts]
            return rotation.joined(list(spec.metrics), spec.hooks.options(self.item), scored)
        if len(parts) == 1:
            return parts[0].scores
        return spec.hooks.score_replies(self.item, [str(part.response) for part in parts])

    @cached_property
    def scores(self) -> ItemScores:
        """By metric. A saved run sets those that it logged, so that nothing is read for them."""
        spec, scores = self.spec, self.spec.unpaired(self.by_rule)
        rejected = [details_of(part.response).rejected for part in self.parts]
        if spec.is_judged:
            scores |= spec.unpaired(spec.judging.score(self.item, self._grade, self.by_rule))
            scores |= spec.judging.score_verdict(self.verdict or "")
            has_none = any(details_of(part.response).is_unanswered for part in self.parts)
            was_asked = self.verdict is not None and not has_none
            scores["judge_failure_rate"] = float(was_asked and self._grade is None)
        if "filtered" in rejected and "refusal_rate" in scores:
            scores["refusal_rate"] += rejected.count("filtered") / len(rejected)
        if lacking := [name for name in spec.metrics if name not in scores]:
            raise MedtasksError(
                f"{spec.name} lists the metric {lacking[0]!r}, but its hooks give item "
                f"{self.item['id']} {first_few(list(scores), 12)}. Check the spelling in its YAML, "
                "or, if it asks an item several times: Score a whole run."
            )
        return spec.paired(self.item, scores)

    def value(self, metric: str) -> Any:
        """Without the id of its pair. 0 if the task has no such metric."""
        value: Any = self.scores[metric] if metric in self.spec.metrics else 0
        return value[1] if metric in self.spec.over_pairs else value

    @property
    def is_right(self) -> bool | None:
        """None where the task's score is a matter of degree."""
        if not (name := self.spec.deciding_metric):
            return None
        value, aggregation = self.value(name), self.spec.metrics[name].aggregation
        if aggregation in ("pooled", "pearson"):
            return bool(value[0] == value[1] and not self.value("invalid_rate"))
        is_sampled = not (isinstance(self.response, str) or self.spec.uses_likelihoods)
        return bool(value > 0.5 if is_sampled else value == 1)

    @property
    def gold(self) -> str:
        spec, hooks, item = self.spec, self.spec.hooks, self.item
        if spec.is_rotated and (key := hooks.key(item)) is not None:
            return hooks.options(item)[key]
        if spec.is_judged and spec.judging.gold_field != "target":
            return str(item[spec.judging.gold_field])
        return hooks.gold(item)

    @cached_property
    def reading(self) -> Reading:
        """Of its first response."""
        if isinstance(self.response, str) and self.value("invalid_rate") == 1:
            return Reading(self.response, None)  # and those take the longest to read
        by_rule = self.parts[0].reading
        return self.spec.judging.reading(self._grade, by_rule) if self.spec.is_judged else by_rule

    @cached_property
    def entities(self) -> Entities | None:
        return self.spec.hooks.entities(self.item, self.reading)

    def said(self, draws: int = 1) -> str | None:
        """Its readings for people: in every rotation, or else of the draws of its first prompt."""
        if self.spec.is_rotated:  # letters move, so options go by their text
            texts = [part.option for part in self.parts]
        elif draws > 1:
            texts = [self._shown(part.reading) for part in self.parts[:draws]]
        elif self.reading.value is not None and self.entities:
            return "; ".join(name for name, mark in self.entities.marks if mark != "miss")
        else:
            return self._shown(self.reading)
        counts = Counter(text or "(no answer)" for text in texts)
        if self.spec.is_rotated and len(counts) == 1:
            return next(iter(counts))
        return "; ".join(f"{text} ({n} of {len(texts)})" for text, n in counts.most_common())

    def invalid_replies(self) -> list[tuple[str, str]]:
        """The item's id and a reply to quote, if none of its replies could be read."""
        hooks, item = self.spec.hooks, self.item
        if self.value("invalid_rate") < 1 or hooks.source().credentialed:
            return []
        is_secret = item.get("confidential") or hooks.data_record([item]).get("confidential")
        return [] if is_secret else [(str(item["id"]), str(self.parts[0].response))]

    @cached_property
    def _grade(self) -> Any:
        return None if self.verdict is None else self.spec.judging.read(self.verdict)

    def _shown(self, reading: Reading) -> str | None:
        return None if reading.value is None else self.spec.hooks.shown(self.item, reading.value)


class Repeated(Answer):
    """An item that was asked several times. Each of its values is a list, with one for each."""

    def __init__(self, repeats: Sequence[Answer]) -> None:
        responses = [part.response for each in repeats for part in each.parts]
        super().__init__(repeats[0].spec, repeats[0].item, cast(list[str], responses))
        self._repeats = repeats

    @property
    def each(self) -> Sequence[Answer]:
        return self._repeats

    @cached_property
    def parts(self) -> list[Part]:
        return [part for each in self.each for part in each.parts]

    @cached_property
    def scores(self) -> ItemScores:
        return {name: [each.scores[name] for each in self.each] for name in self.spec.metrics}

    @property
    def is_right(self) -> bool | None:
        """In most of its repeats."""
        found = [each.is_right for each in self.each]
        return None if None in found else 2 * found.count(True) > len(found)

    @cached_property
    def entities(self) -> None:
        return None

    def value(self, metric: str) -> float:
        return statistics.fmean(each.value(metric) for each in self.each)

    def said(self, draws: int = 1) -> str | None:
        counts = Counter(each.said(draws) or "(no answer)" for each in self.each)
        return " / ".join(f"{text} ({n} of {counts.total()})" for text, n in counts.most_common())

    def invalid_replies(self) -> list[tuple[str, str]]:
        return [quoted for each in self.each for quoted in each.invalid_replies()][:1]


def answer_to(spec: "TaskSpec", item: Item, response: Response, verdict: Any = None) -> Answer:
    """With repeats, the responses come repeat by repeat, and the verdict is a list."""
    if (times := spec.repeats) == 1:
        return Answer(spec, item, response, verdict)
    size, left = divmod(len(response), times)
    if left or isinstance(response, str):
        raise MedtasksError(
            f"Item {item['id']} of {spec.name} lacks a response for each of {times} repeats. "
            "Use the samples as they were saved."
        )
    parts = [response[n * size : (n + 1) * size] for n in range(times)]
    return Repeated(
        [
            Answer(spec, item, own if size > 1 else cast(str, own[0]), verdict and verdict[n], n)
            for n, own in enumerate(parts)
        ]
    )

"""Scoring replies that are already there, task by task and group by group."""

import math
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass
from typing import Any, NamedTuple

from medtasks import __version__
from medtasks.benchmark import ItemScores, Response
from medtasks.completion import details_of
from medtasks.data.source import Item
from medtasks.endings import ending_warnings
from medtasks.harness.bridge.groups import combine
from medtasks.harness.catalogue import Catalogue, GroupSpec
from medtasks.log import warn_once
from medtasks.marks import marked
from medtasks.metrics.estimates import AGGREGATIONS
from medtasks.replies.problems import empty_warnings, invalid_warnings
from medtasks.task_spec import Metric, TaskSpec


@dataclass(frozen=True)
class Answers:
    """One task's items, each with its reply."""

    spec: TaskSpec
    pairs: Sequence[tuple[Item, Response]]
    record: Mapping[str, Any]
    total: int  # the items that the task had, answered or not
    shots: int | None = None  # unknown for replies made elsewhere

    def current_record(self) -> dict[str, Any]:
        """The run's record, with what it says of scoring brought up to date."""
        kept = {key: value for key, value in self.record.items() if key != "undefined"}
        return kept | {"pack_version": __version__, **self.spec.hooks.scorer_record()}


class Estimate(NamedTuple):
    value: float | None
    stderr: float | None = None
    reason: str = ""  # why the value is undefined


@dataclass(frozen=True)
class Score:
    name: str
    items: int
    estimates: Mapping[str, Estimate]
    parts: Sequence[Answers]
    per_item: Sequence[ItemScores] = ()
    is_group: bool = False

    @property
    def label(self) -> str:
        """The name, marked where the score is not over the whole of its data."""
        limited = any(len(part.pairs) < part.total for part in self.parts)
        return marked(self.name, [part.record for part in self.parts], limited=limited)


def score_all(
    catalogue: Catalogue, groups: Iterable[GroupSpec], answers: Sequence[Answers]
) -> list[Score]:
    """The groups' scores, then the tasks'."""
    tasks = {part.spec.name: _score_task(part) for part in answers}
    return [
        *(
            _score_group(group, [tasks[leaf.name] for leaf in catalogue.leaves(group.name)])
            for group in groups
        ),
        *tasks.values(),
    ]


def as_results(scores: Sequence[Score]) -> dict[str, Any]:
    """In the shape of the harness's results file; `undefined` gives the reason for each null."""
    document: dict[str, Any] = {"results": {}, "undefined": {}, "n-samples": {}, "configs": {}}
    for score in scores:
        row: dict[str, Any] = {"name": score.name, "alias": score.label, "sample_len": score.items}
        for metric, (value, stderr, reason) in score.estimates.items():
            row |= {f"{metric},none": value, f"{metric}_stderr,none": stderr}
            if value is None:
                document["undefined"].setdefault(score.name, {})[f"{metric},none"] = reason
        document["results"][score.name] = row
        if not score.is_group:
            (part,) = score.parts
            document["n-samples"][score.name] = {"original": part.total, "effective": score.items}
            metadata = {"version": part.spec.version, "medtasks": part.current_record()}
            document["configs"][score.name] = {"metadata": metadata}
    return document


def _score_task(answers: Answers) -> Score:
    spec = answers.spec
    for warning in spec.split_unit_warnings(item for item, _ in answers.pairs):
        warn_once(warning)
    per_item = [spec.score(item, response) for item, response in answers.pairs]
    estimates = {
        name: _estimate(metric, [scores[name] for scores in per_item])
        for name, metric in spec.metrics.items()
    }
    return Score(spec.name, len(per_item), estimates, [answers], per_item)


def reply_warnings(task: Score) -> list[str]:
    """What the run itself said of this task's replies."""
    (part,) = task.parts
    replies = [response for _, response in part.pairs if isinstance(response, str)]
    invalid = [
        example
        for (item, response), scores in zip(part.pairs, task.per_item, strict=True)
        for example in part.spec.invalid_replies(item, response, scores)
    ]
    rate = task.estimates.get("invalid_rate", Estimate(None)).value or 0
    return [
        *empty_warnings(task.name, [each for each in replies if not details_of(each).rejected]),
        *ending_warnings(task.name, part.record),
        *invalid_warnings(task.name, rate, invalid),
    ]


def _estimate(metric: Metric, values: Sequence[Any]) -> Estimate:
    aggregation = AGGREGATIONS[metric.aggregation]
    if not values:
        return Estimate(None, reason="no item has a reply")
    if math.isnan(value := aggregation.value(values)):
        return Estimate(None, reason=metric.undefined_when)
    stderr = aggregation.stderr(values)
    return Estimate(value, None if stderr is None or math.isnan(stderr) else stderr)


def _score_group(group: GroupSpec, tasks: Sequence[Score]) -> Score:
    scored = [task for task in tasks if task.estimates.keys() & group.weighted_by_size.keys()]
    estimates = {
        metric: _mean_of_tasks([t for t in scored if metric in t.estimates], metric, weighted)
        for metric, weighted in group.weighted_by_size.items()
    }
    parts = [part for task in tasks for part in task.parts]
    added = {n: m for p in parts if p.spec.is_judged for n, m in p.spec.judge_metrics.items()}
    if not group.weighted_by_size:  # it mixes metrics, so one task's grade is not the group's
        added = {}
    for name, metric in added.items():  # by --judge, over all the items that have them
        values = [each[name] for task in tasks if name in task.estimates for each in task.per_item]
        estimates[name] = _estimate(metric, values)
    return Score(group.name, sum(task.items for task in scored), estimates, parts, is_group=True)


def _mean_of_tasks(tasks: list[Score], metric: str, weighted: bool) -> Estimate:
    if weighted:  # then a task without replies has no weight
        tasks = [task for task in tasks if task.items] or tasks
    values = []
    for task in tasks:
        value = task.estimates[metric].value
        if value is None:
            return Estimate(None, reason=f"it is undefined for {task.name}")
        values.append(value)
    stderrs = [task.estimates[metric].stderr for task in tasks]
    return Estimate(*combine(values, stderrs, [task.items for task in tasks], weighted=weighted))

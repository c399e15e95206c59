"""What has a line in a table of results: a task, or a group of tasks."""

from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass, field
from functools import cached_property
from typing import Literal

from medtasks.harness.catalogue import Catalogue, GroupSpec
from medtasks.marks import TOLERATED_PERCENT, Mark, marked, marks_of
from medtasks.metrics.task_means import Member, independent_stderr, with_shared_units
from medtasks.runs.saved_run import SavedRun
from medtasks.runs.setting import Key, Setting
from medtasks.runs.task_run import Estimate, TaskRun, estimate
from medtasks.task_spec import TaskSpec

# How a group's score comes from its tasks': a mean by size, a plain mean, or from all their items.
Weighting = Literal["size", "equal", "pooled"]

# Shown beside the primary metric, which alone would reward a report's wording over its content.
_SECOND_METRICS = ("findings_f1",)
OTHER_VERSION = "scored by another version"


@dataclass(eq=False)
class Result:
    name: str
    parts: Sequence[TaskRun]
    group: GroupSpec | None = None
    beside: Mapping[str, Estimate] = field(default_factory=dict)  # shown after the primary metric
    told_by: frozenset[Key] = frozenset()  # what tells its setting from the others in a table

    @property
    def run(self) -> SavedRun:
        return self.parts[0].saved

    @cached_property
    def weightings(self) -> Mapping[str, Weighting]:
        """By metric, the primary one first. Empty for a group that mixes metrics."""
        if not self.group:
            return dict.fromkeys(self.parts[0].spec.metrics, "size")
        own: dict[str, Weighting] = {
            metric: "size" if by_size else "equal"
            for metric, by_size in self.group.weighted_by_size.items()
            if self.having(metric)
        }
        by_judge = (
            m for part in self.parts if part.spec.is_judged for m in part.spec.judge_metrics
        )
        return own and own | {metric: "pooled" for metric in by_judge if metric not in own}

    @property
    def metrics(self) -> list[str]:
        return [m for m in self.weightings if not any(part.lacks(m) for part in self.having(m))]

    @property
    def second_metrics(self) -> list[str]:
        return [metric for metric in self.metrics[1:] if metric in _SECOND_METRICS]

    @property
    def with_judge(self) -> str | None:
        """The metric that a judge's grades turn the primary one into, whether or not it has any."""
        primary = self.metrics[0]
        metric = f"{primary}_paper"
        specs = [part.spec for part in self.having(primary)]
        is_offered = all(metric in spec.judge_metrics and not spec.judge_decides for spec in specs)
        # It is pooled over a group's items, and so cannot stand for a plain mean of tasks.
        return metric if is_offered and self.weightings[primary] == "size" else None

    @cached_property
    def estimates(self) -> Mapping[str, Estimate]:
        found = {metric: self._estimate(metric) for metric in self.metrics}
        return {metric: found[metric] for metric in self.metrics[:1]} | dict(self.beside) | found

    @property
    def items(self) -> int:
        own = self.group.weighted_by_size.keys() if self.group else self.weightings.keys()
        return sum(part.items for part in self.parts if own & part.spec.metrics.keys())

    @property
    def shots(self) -> int | None:
        return max((part.shots for part in self.parts if part.shots is not None), default=None)

    @cached_property
    def made_in(self) -> Setting:
        return Setting.of(self.parts)

    @property
    def setting(self) -> str:
        """Its name in a table."""
        return self.made_in.label(self.told_by)

    @property
    def is_on_sample(self) -> bool:
        return any(part.record.data == "sample" for part in self.parts)

    @property
    def is_whole(self) -> bool:
        return all(is_whole(part.saved, part.spec) for part in self.parts)

    @property
    def is_limited(self) -> bool:
        return any(part.is_limited for part in self.parts)

    @property
    def label(self) -> str:
        return marked(self.name, [part.record for part in self.parts], limited=self.is_limited)

    @property
    def flaws(self) -> list[Mark]:
        """The marks that keep its score off cards and leaderboards."""
        return [mark for mark in self._marks() if mark.flaw]

    @property
    def cautions(self) -> list[str]:
        """Its marks, and a word where many replies held no answer, which is the model's doing."""
        rated = [part for part in self.having("invalid_rate") if part.items]
        invalid = sum((part.values["invalid_rate"] or 0) * part.items for part in rated)
        percent = 100 * invalid / max(self.items, 1)
        many = [f"{percent:.0f}% invalid"] if round(percent, 9) > TOLERATED_PERCENT else []
        # With samples, a table has the installed rules' scores.
        is_stale = self.reports_other_version and not all(part.has_samples for part in self.parts)
        return [*(mark.label for mark in self._marks()), *[OTHER_VERSION] * is_stale, *many]

    @property
    def reports_other_version(self) -> bool:
        return any(part.reports_other_version for part in self.parts)

    @property
    def repeats_its_task(self) -> bool:
        return self.group is not None and len(self.parts) == 1

    def having(self, metric: str) -> list[TaskRun]:
        return [part for part in self.parts if metric in part.spec.metrics]

    def scale(self, metric: str) -> int:
        own = self.metrics[0] if metric in self.beside else metric
        return self.having(own)[0].spec.scale(own)

    def higher_is_better(self, metric: str) -> bool | None:
        return self.having(metric)[0].spec.metrics[metric].higher_is_better

    def _marks(self) -> list[Mark]:
        return marks_of([part.record for part in self.parts], limited=self.is_limited)

    def _estimate(self, metric: str) -> Estimate:
        tasks, weighting = self.having(metric), self.weightings[metric]
        if not self.group:
            return tasks[0].estimates[metric]
        if weighting == "pooled":
            values = [answer.scores[metric] for task in tasks for answer in task.answers]
            units = tasks[0].spec.units(each.item for task in tasks for each in task.answers)
            return estimate(tasks[0].spec.metrics[metric], values, units)
        return _mean_of_tasks(tasks, metric, weighted=weighting == "size")


def results_of(
    tasks: Iterable[TaskRun], groups: Iterable[GroupSpec], catalogue: Catalogue
) -> list[Result]:
    """The groups', then the tasks'."""
    by_name = {task.spec.name: task for task in tasks}
    return [
        *(
            Result(group.name, [by_name[leaf.name] for leaf in catalogue.leaves(group.name)], group)
            for group in groups
        ),
        *(Result(name, [task]) for name, task in by_name.items()),
    ]


def is_whole(run: SavedRun, spec: TaskSpec) -> bool:
    """Whether the run has every item of the task, and not of the sample."""
    counts = run.file.counts[spec.name]
    is_limited = counts.effective < counts.original
    return not is_limited and run.record(spec).data not in ("sample", "partial")


def _mean_of_tasks(tasks: Sequence[TaskRun], metric: str, *, weighted: bool) -> Estimate:
    if weighted:  # then a task without replies has no weight
        tasks = [task for task in tasks if task.items] or tasks
    sizes, total, stderrs = [task.items for task in tasks], 0.0, []
    for task in tasks:
        value, stderr, _ = task.estimates[metric]
        if value is None:
            return Estimate(None, reason=f"it is undefined for {task.spec.name}")
        total += value * (task.items if weighted else 1)
        stderrs += [] if stderr is None else [stderr]
    mean = total / (sum(sizes) if weighted else len(tasks))
    if len(stderrs) < len(tasks):
        return Estimate(mean)
    members = [
        Member(
            task.items / sum(sizes) if weighted else 1 / len(tasks),
            stderr,
            task.spec.metrics[metric].summed,
            [answer.scores[metric] for answer in task.answers],
            [task.ties[answer.item["id"]] for answer in task.answers],
        )
        for task, stderr in zip(tasks, stderrs, strict=True)
        if task.has_samples
    ]
    independent = independent_stderr(stderrs, sizes, weighted=weighted)
    return Estimate(mean, with_shared_units(independent, members))

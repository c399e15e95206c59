"""One task of a run, with its replies and their scores: what every command after a run reads."""

import math
from collections.abc import Hashable, Mapping, Sequence
from dataclasses import dataclass, replace
from functools import cached_property
from pathlib import Path
from typing import Any, NamedTuple

from medtasks import __version__
from medtasks.answers import Answer, answer_to
from medtasks.base.record import Record
from medtasks.data.source import Item
from medtasks.log import about, warn_once
from medtasks.metrics.estimates import by_repeat
from medtasks.runs.saved_run import Sample, SavedRun
from medtasks.scoring.losses import loss_warnings
from medtasks.scoring.problems import invalid_warnings
from medtasks.task_spec import Metric, TaskSpec

_ROUNDING = 1e-6


class Estimate(NamedTuple):
    value: float | None
    stderr: float | None = None
    reason: str = ""  # why the value is undefined


@dataclass(eq=False)
class TaskRun:
    """Samples are read, and replies scored, only when something asks for them."""

    spec: TaskSpec
    record: Record
    items: int
    total: int  # the items that the task had, answered or not
    shots: int | None = None  # unknown for replies made elsewhere
    run: SavedRun | None = None
    data_dir: Path | None = None  # for a judge's wording, and for images
    given: Sequence[Sample] | None = None  # in place of the run's, and so scored anew

    @classmethod
    def of(cls, run: SavedRun, spec: TaskSpec, data_dir: Path | None) -> "TaskRun":
        record, counts = run.record(spec), run.file.counts[spec.name]
        spec = spec.repeated(record.repeats)
        if record.judge and spec.judge_metrics:  # saved by `score --judge`
            spec = spec.with_judge()
        shots = run.file.shots[spec.name]
        return cls(spec, record, counts.effective, counts.original, shots, run, data_dir)

    def anew(
        self, samples: Sequence[Sample] | None = None, noted: Record | None = None
    ) -> "TaskRun":
        """To be scored by the installed rules, whatever the run reported."""
        given = self.samples if samples is None else samples
        return replace(self, given=given, record=self.record.joined(noted or Record()))

    @property
    def saved(self) -> SavedRun:
        assert self.run, "responses from a file of predictions have no run"
        return self.run

    @property
    def config(self) -> Mapping[str, Any]:
        return self.run.file.configs.get(self.spec.name, {}) if self.run else {}

    @property
    def is_limited(self) -> bool:
        return self.items < self.total

    @property
    def is_credentialed(self) -> bool:
        """Whether its items' text and images stay out of reports and exports."""
        source, record = self.spec.hooks.source(), self.record
        is_said = "confidential" in record.model_fields_set or record.data == "sample"
        return source.credentialed or (record.confidential if is_said else source.confidential)

    @property
    def has_samples(self) -> bool:
        return self.given is not None or self.saved.samples_path(self.spec).is_file()

    @cached_property
    def samples(self) -> Sequence[Sample]:
        return self.saved.samples(self.spec) if self.given is None else self.given

    @cached_property
    def reported(self) -> Mapping[str, Estimate]:
        """Empty after --predict_only or a failed judge."""
        return reported_scores(self.run, self.spec.name) if self.run else {}

    @property
    def reports_other_version(self) -> bool:
        """Whether its results file has scores by other rules than the installed task's."""
        if not self.reported:
            return False
        if self.spec.based_on:  # its version is the user's own
            return self.record.pack_version != __version__
        return bool(self.config.get("metadata", {}).get("version") != self.spec.version)

    def lacks(self, metric: str) -> bool:
        """Whether the metric is newer than the run, which has no samples to work it out from."""
        return bool(self.reported) and metric not in self.reported and not self.has_samples

    @cached_property
    def is_current(self) -> bool:
        """Whether the installed rules are those that scored it, so that its scores stand."""
        made_by = self.record.pack_version, self.config.get("metadata", {}).get("version")
        is_whole = self.given is None and self.reported.keys() >= self.spec.metrics.keys()
        return is_whole and made_by == (__version__, self.spec.version)

    @cached_property
    def answers(self) -> list[Answer]:
        for warning in self.spec.split_unit_warnings(sample.doc for sample in self.samples):
            warn_once(warning)
        answers = [self._answer(sample) for sample in self.samples]
        if self.given is None:
            self._warn_of_changes(answers)
        return answers

    @cached_property
    def derived(self) -> dict[Hashable, Any]:
        """For the layers above, to keep what they work out from it for as long as it lives."""
        return {}

    @cached_property
    def ties(self) -> Mapping[str, list[str]]:
        return {sample.doc["id"]: self.spec.ties(sample.doc) for sample in self.samples}

    @cached_property
    def units(self) -> list[str]:
        return self.spec.units(answer.item for answer in self.answers)

    @cached_property
    def estimates(self) -> Mapping[str, Estimate]:
        """By metric. One that an earlier version lacked is undefined, unless there are samples."""
        if self.is_current or not self.has_samples:
            unknown = Estimate(None, reason="the run has no such score, and no logged samples")
            return {name: self.reported.get(name, unknown) for name in self.spec.metrics}
        return {
            name: estimate(metric, [answer.scores[name] for answer in self.answers], self.units)
            for name, metric in self.spec.metrics.items()
        }

    @cached_property
    def values(self) -> Mapping[str, float | None]:
        return {name: each.value for name, each in self.estimates.items()}

    def repeat_scores(self, metric: str) -> list[float | None]:
        """The score of each repeat by itself. Empty for a task that was asked once."""
        if self.spec.repeats == 1 or self.is_current or not self.has_samples:
            return self.record.repeat_scores.get(metric, [])
        values = [answer.scores[metric] for answer in self.answers]
        return list(map(finite, by_repeat(self.spec.metrics[metric].aggregation, values)))

    @cached_property
    def baselines(self) -> Mapping[str, Mapping[str, float]]:
        """By metric, what guessing scores, and what the commonest answer does."""
        return self.spec.baselines([sample.doc for sample in self.samples])

    def scored_items(self) -> list[tuple[Item, Mapping[str, Any]]]:
        return [(answer.item, answer.scores) for answer in self.answers]

    def reply_warnings(self) -> list[str]:
        """What the run itself said of this task's replies."""
        name = self.spec.name
        invalid = [quoted for each in self.answers for quoted in each.invalid_replies()]
        return [
            *loss_warnings(name, self.record),
            *invalid_warnings(name, self.values.get("invalid_rate") or 0, invalid),
        ]

    def _answer(self, sample: Sample) -> Answer:
        """A sample keeps its verdict in `doc`."""
        item, verdict = sample.doc, None
        if self.spec.is_judged:
            item = dict(item)
            verdict = item.pop("verdict")
        answer = answer_to(self.spec, item, sample.response(), verdict)
        if (
            self.is_current
            and (logged := sample.model_extra or {}).keys() >= self.spec.metrics.keys()
        ):
            answer.scores = logged
        return answer

    def _warn_of_changes(self, answers: Sequence[Answer]) -> None:
        for name, metric in self.spec.metrics.items():
            if (then := self.reported.get(name, Estimate(None)).value) is None:
                continue
            now = metric.summed.value([each.scores[name] for each in answers])
            if abs(then - now) > _ROUNDING:
                text = (
                    "this version of medtasks scores its responses otherwise ({}), as shown here."
                )
                figure = f"{name} was {then:.4f}, and is {now:.4f}"
                warn_once(about(self.spec.name, text, figure))
                return


def estimate(metric: Metric, values: Sequence[Any], units: Sequence[str]) -> Estimate:
    aggregation = metric.summed
    if not values:
        return Estimate(None, reason="no item has a response")
    if math.isnan(value := aggregation.value(values)):
        return Estimate(None, reason=metric.undefined_when)
    return Estimate(value, finite(aggregation.stderr(values, units)))


def reported_scores(run: SavedRun, name: str) -> dict[str, Estimate]:
    """By metric, as the results file has them."""
    row = run.file.results.get(name, {})
    metrics = [key.removesuffix(",none") for key in row if key.endswith(",none")]
    return {
        metric: Estimate(finite(row[f"{metric},none"]), finite(row.get(f"{metric}_stderr,none")))
        for metric in metrics
        if not metric.endswith("_stderr") and metric != "bypass"
    }


def finite(value: object) -> float | None:
    """The harness writes NaN and "N/A" for what it does not have."""
    return float(value) if isinstance(value, int | float) and math.isfinite(value) else None

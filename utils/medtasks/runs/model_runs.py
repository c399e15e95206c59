"""The finished runs of one model, taken together: the newest of each task in each setting."""

import math
import re
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from functools import cached_property
from pathlib import Path
from typing import Any

from medtasks.harness.catalogue import Catalogue, GroupSpec
from medtasks.log import logger, warn_once
from medtasks.marks import Mark, marked, marks_of
from medtasks.redaction import without_secrets
from medtasks.reviews import Answer, Review, review_of
from medtasks.runs.judging import with_verdicts
from medtasks.runs.saved_run import Sample, SavedRun, runs_of_one_model
from medtasks.runs.scores import Answers, Estimate, Score, score_all
from medtasks.task_spec import TaskSpec


@dataclass(eq=False)
class TaskRun:
    spec: TaskSpec
    run: SavedRun
    data_dir: Path | None = None  # for a judge's wording, and for images

    @property
    def record(self) -> Mapping[str, Any]:
        return self.run.record(self.spec)

    @property
    def shots(self) -> int:
        return self.run.file.shots[self.spec.name]

    @property
    def items(self) -> int:
        return self.run.file.counts[self.spec.name].effective

    @property
    def is_limited(self) -> bool:
        return self.items < self.run.file.counts[self.spec.name].original

    @property
    def has_samples(self) -> bool:
        return self.run.samples_path(self.spec).is_file()

    @cached_property
    def review(self) -> Review:
        return review_of(self.spec)

    @cached_property
    def samples(self) -> list[Sample]:
        return sorted(self.run.samples(self.spec), key=lambda sample: sample.doc_id)

    @cached_property
    def score(self) -> Score:
        """By the installed rules, so that runs of two versions are scored alike."""
        pairs = [(sample.doc, sample.response()) for sample in self.samples]
        total = self.run.file.counts[self.spec.name].original
        answers = [Answers(self.spec, pairs, self.record, total, self.shots)]
        judged = with_verdicts(answers, self.data_dir, asked=False)
        (score,) = score_all(self.run.catalogue, [], judged)
        for metric, (reported, *_) in reported_scores(self.run, self.spec.name).items():
            now = score.estimates.get(metric, Estimate(None)).value
            if reported is not None and now is not None and abs(reported - now) > 1e-6:
                logger.warning(
                    f"{self.spec.name}: the run reported {metric} {reported:.4f}, and this version "
                    f"of medtasks scores its replies {now:.4f}, which is used here."
                )
        return score

    @cached_property
    def answers(self) -> list[Answer]:
        pairs = zip(self.score.parts[0].pairs, self.score.per_item, strict=True)
        return [Answer(item, response, scores) for (item, response), scores in pairs]


@dataclass(frozen=True)
class Result:
    """A task, or a group that has scores of its own, in one run."""

    name: str
    parts: Sequence[TaskRun]
    group: GroupSpec | None = None

    @property
    def run(self) -> SavedRun:
        return self.parts[0].run

    @property
    def metrics(self) -> list[str]:
        """The primary one first."""
        return list(self.group.weighted_by_size if self.group else self.parts[0].spec.metrics)

    @property
    def setting(self) -> str:
        shots = "/".join(map(str, sorted({part.shots for part in self.parts})))
        return f"{shots}-shot" + (", chat" if self.parts[0].record.get("chat") else "")

    @property
    def is_limited(self) -> bool:
        return any(part.is_limited for part in self.parts)

    @property
    def thinks(self) -> bool:
        return any(part.record.get("thinking") for part in self.parts)

    @property
    def label(self) -> str:
        return marked(self.name, [part.record for part in self.parts], limited=self.is_limited)

    @property
    def flaws(self) -> list[Mark]:
        """The marks that keep its score off cards and leaderboards."""
        marks = marks_of([part.record for part in self.parts], limited=self.is_limited)
        return [mark for mark in marks if mark.flaw]

    @property
    def repeats_its_task(self) -> bool:
        return self.group is not None and len(self.parts) == 1

    def is_weighted(self, metric: str) -> bool:
        return self.group.weighted_by_size[metric] if self.group else True

    def having(self, metric: str) -> list[TaskRun]:
        return [part for part in self.parts if metric in part.spec.metrics]

    def higher_is_better(self, metric: str) -> bool | None:
        config = self.run.file.configs.get(self.having(metric)[0].spec.name, {})
        listed = {entry["metric"]: entry for entry in config.get("metric_list", ())}
        direction = listed.get(metric, {}).get("higher_is_better")
        return None if direction is None else bool(direction)


class ModelRuns:
    def __init__(
        self,
        path: Path,
        catalogue: Catalogue,
        data_dir: Path | None = None,
        *,
        others_are_used: bool = False,
    ) -> None:
        self.path = path
        self.runs = runs_of_one_model(path, catalogue)
        self.name = _public_name(self.runs[0].file.name_of_model or path.resolve().stem)
        newest: dict[tuple[str, str], Result] = {}
        for run in self.runs:
            if not others_are_used:
                run.warn_of_others()
            for result in _results(run, data_dir):
                if newest.setdefault((result.name, result.setting), result) is not result:
                    warn_once(f"{run.path.name}: tasks that a newer run repeats are left out.")
        self.results = list(newest.values())  # the newest run's first

    @property
    def thinks(self) -> bool | None:
        """None where no record says."""
        said = {part.record.get("thinking") for result in self.results for part in result.parts}
        return True if True in said else False if False in said else None

    def named(self, name: str) -> list[Result]:
        return [result for result in self.results if result.name == name]


def distinct_names(models: Sequence[ModelRuns]) -> list[str]:
    """Runs of one model are told apart by their thinking, or else by their place in the list."""
    ways = {(model.name, model.thinks) for model in models}
    names = [
        f"{model.name} ({'thinking' if model.thinks else 'no thinking'})"
        if {(model.name, True), (model.name, False)} <= ways and model.thinks is not None
        else model.name
        for model in models
    ]
    return [
        f"{name} (run {number})" if names.count(name) > 1 else name
        for number, name in enumerate(names, 1)
    ]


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


def _public_name(name: str) -> str:
    """`org/model` as it is; of a local path, which is nobody's business, the last part."""
    name = str(without_secrets(name))
    if re.fullmatch(r"\w[\w.:@-]*/\w[\w.:@-]*", name) and name[1] != ":":
        return name
    return name.replace("\\", "/").rstrip("/").rpartition("/")[2]


def _results(run: SavedRun, data_dir: Path | None) -> list[Result]:
    tasks = {spec.name: TaskRun(spec, run, data_dir) for spec in run.tasks}
    groups = [
        Result(group.name, [tasks[leaf.name] for leaf in run.catalogue.leaves(group.name)], group)
        for group in run.groups()
        if group.weighted_by_size
    ]
    return [*groups, *(Result(name, [task]) for name, task in tasks.items())]

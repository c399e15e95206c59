"""Each paper's own tables, and the controls, from the finished runs of one model."""

import math
from collections import defaultdict
from collections.abc import Mapping, Sequence
from functools import cache, partial
from pathlib import Path
from typing import Any

from medtasks.analysis.controls import control_tables
from medtasks.data.source import Item
from medtasks.errors import MedtasksError
from medtasks.harness.catalogue import Catalogue
from medtasks.log import logger, warn_once
from medtasks.runs.saved_run import SavedRun, runs_of_one_model
from medtasks.runs.scores import Score
from medtasks.summaries import Table, TaskResult, as_published
from medtasks.task_spec import TaskSpec, optional_hook


def summarise(path: Path) -> list[Table]:
    """A folder's runs are taken together, so templates and shots may be run one at a time."""
    by_setting: dict[tuple[Path, str], dict[str, TaskResult]] = defaultdict(dict)
    for run in runs_of_one_model(path, Catalogue()):
        run.warn_of_others()
        for spec in run.tasks:
            results = by_setting[spec.folder, run.setting(spec)]
            if spec.name in results:
                warn_once(f"{run.path.name}: tasks that a newer run repeats are left out.")
            else:
                results[spec.name] = reported_result(run, spec)
    return _tables(by_setting)


def summarise_scores(scores: Sequence[Score]) -> list[Table]:
    """The same tables, of scores that have just been computed."""
    by_benchmark: dict[tuple[Path, str], dict[str, TaskResult]] = defaultdict(dict)
    for score in scores:
        if not score.is_group and score.items:
            result = scored_result(score)
            by_benchmark[result.spec.folder, "scored by medtasks"][score.name] = result
    return _tables(by_benchmark)


def tables_of(folder: Path, results: Sequence[TaskResult], setting: str) -> list[Table]:
    plain = as_published(results)
    tables = optional_hook(folder, "summary", "tables", None)
    return list(tables(plain, setting)) if plain and tables else []


def _tables(by_setting: Mapping[tuple[Path, str], Mapping[str, TaskResult]]) -> list[Table]:
    tables: list[Table] = []
    failures = {}
    for (folder, setting), results in sorted(by_setting.items()):
        try:
            tables += tables_of(folder, list(results.values()), setting)
            tables += control_tables(folder, list(results.values()), setting)
        except MedtasksError as error:  # such as samples that one benchmark needs and others do not
            failures[folder.name] = error
    for benchmark, failure in failures.items():
        if not tables:
            raise failure
        logger.warning(f"The tables of {benchmark} are left out: {failure}")
    return tables


def scored_result(score: Score) -> TaskResult:
    (part,) = score.parts
    scored = [(item, each) for (item, _), each in zip(part.pairs, score.per_item, strict=True)]
    return TaskResult(
        spec=part.spec,
        shots=part.shots,
        items=score.items,
        total=part.total,
        values={name: estimate.value for name, estimate in score.estimates.items()},
        record=part.record,
        scored_items=scored.copy,
    )


def reported_result(run: SavedRun, spec: TaskSpec) -> TaskResult:
    reported = run.file.results.get(spec.name, {})
    if any(f"{metric},none" not in reported for metric in spec.metrics):
        raise MedtasksError(
            f"{run.path} has no scores for {spec.name}, as after --predict_only or a failed judge. "
            "`medtasks score --tables` scores it and prints the same tables."
        )
    values = {metric: reported[f"{metric},none"] for metric in spec.metrics}
    counts = run.file.counts[spec.name]
    return TaskResult(
        spec=spec,
        shots=run.file.shots[spec.name],
        items=counts.effective,
        total=counts.original,
        values={name: None if v is None or math.isnan(v) else v for name, v in values.items()},
        record=run.record(spec),
        scored_items=cache(partial(_scored_items, run, spec)),  # several tables ask for them
    )


def _scored_items(run: SavedRun, spec: TaskSpec) -> list[tuple[Item, Mapping[str, Any]]]:
    return [(sample.doc, sample.model_extra or {}) for sample in run.samples(spec)]

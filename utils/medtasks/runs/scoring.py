"""`medtasks score`: replies that are already there, scored by the installed rules."""

from collections.abc import Sequence
from pathlib import Path
from typing import Any, NamedTuple

from medtasks import __version__
from medtasks.base.record import Record
from medtasks.harness.catalogue import Catalogue, GroupSpec
from medtasks.log import logger
from medtasks.runs.judging import with_fresh_verdicts, with_verdicts
from medtasks.runs.models import files_of_one_model, open_models
from medtasks.runs.predictions import read_predictions
from medtasks.runs.rereading import with_rereading
from medtasks.runs.results import Result, results_of
from medtasks.runs.saved_run import SavedRun, results_files
from medtasks.runs.task_run import TaskRun


class Unscored(NamedTuple):
    tasks: Sequence[TaskRun]
    groups: Sequence[GroupSpec]
    catalogue: Catalogue

    @classmethod
    def of_run(cls, path: Path, data_dir: Path | None) -> "Unscored":
        newest, *older = files_of_one_model(path)
        if older:
            logger.warning(
                f"{path} holds {len(older) + 1} runs; this is the newest, {newest.name}."
            )
        return cls._of_saved(SavedRun(newest, Catalogue()), data_dir)

    @classmethod
    def of_models(cls, path: Path, data_dir: Path | None) -> list["Unscored"]:
        """Each model's runs, the oldest first, less those whose tasks others stand for."""
        models, catalogue = open_models([path], data_dir, asks_judge=False), Catalogue()
        displaced = {run.path for model in models for run in model.runs}
        displaced -= {result.run.path for model in models for result in model.results}
        files = (file for own in results_files(path) for file in reversed(own))
        runs = (SavedRun(file, catalogue) for file in files if file not in displaced)
        return [cls._of_saved(run, data_dir) for run in runs if run.tasks]

    @classmethod
    def _of_saved(cls, run: SavedRun, data_dir: Path | None) -> "Unscored":
        run.require_tasks()
        run.warn_of_others()
        tasks = [TaskRun.of(run, spec, data_dir).anew() for spec in run.tasks]
        return cls(tasks, run.groups(), run.catalogue)

    @classmethod
    def of_predictions(
        cls, name: str, path: Path, data_dir: Path | None, *, allow_missing: bool, judge: bool
    ) -> "Unscored":
        catalogue = Catalogue()
        tasks = read_predictions(
            name, catalogue.leaves(name), path, data_dir, allow_missing=allow_missing, judge=judge
        )
        return cls(tasks, catalogue.groups_within(name), catalogue)

    @property
    def can_be_judged(self) -> bool:
        return any(task.spec.with_judge().is_judged for task in self.tasks)

    def score(self, *, judge: bool, reread: bool) -> list[Result]:
        """The groups' results, then the tasks'."""
        tasks = (with_fresh_verdicts if judge else with_verdicts)(self.tasks)

        def results(own: Sequence[TaskRun]) -> list[Result]:
            return results_of(own, self.groups, self.catalogue)

        return with_rereading(tasks, results) if reread else results(tasks)


def as_results(results: Sequence[Result]) -> dict[str, Any]:
    """In the shape of the harness's results file; `undefined` gives the reason for each null."""
    document: dict[str, Any] = {"results": {}, "undefined": {}, "n-samples": {}, "configs": {}}
    for result in results:
        name = result.name
        row: dict[str, Any] = {"name": name, "alias": result.label, "sample_len": result.items}
        for metric, (value, stderr, reason) in result.estimates.items():
            row |= {f"{metric},none": value, f"{metric}_stderr,none": stderr}
            if value is None:
                document["undefined"].setdefault(name, {})[f"{metric},none"] = reason
        document["results"][name] = row
        if not result.group:
            (task,) = result.parts
            document["n-samples"][name] = {"original": task.total, "effective": task.items}
            metadata = {"version": task.spec.version, "medtasks": _current_record(task)}
            document["configs"][name] = {"metadata": metadata}
    return document


def _current_record(task: TaskRun) -> dict[str, Any]:
    """The run's record, with what it says of scoring brought up to date."""
    undefined = {name: each.reason for name, each in task.estimates.items() if each.value is None}
    scorer: dict[str, Any] = task.spec.hooks.scorer_record()
    repeats = {name: own for name in task.spec.metrics if (own := task.repeat_scores(name))}
    current = Record(pack_version=__version__, undefined=undefined, repeat_scores=repeats, **scorer)
    return task.record.joined(current).as_saved()

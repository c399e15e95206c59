"""A finished run, for a program."""

import os
from collections.abc import Mapping, Sequence
from pathlib import Path

import pandas as pd

from medtasks.analysis.scorecard import score_row, scorecard
from medtasks.api.items import item_rows
from medtasks.errors import MedtasksError, first_few
from medtasks.log import logger
from medtasks.runs.models import open_model
from medtasks.runs.writing import copy_run

Place = str | os.PathLike[str]


class Run:
    """One model's results. `medtasks.evaluate` and `medtasks.load` make it."""

    def __init__(
        self, path: Path, data_dir: Place | None = None, benchmarks: Sequence[Path] = ()
    ) -> None:
        self._model = open_model(path, Path(data_dir) if data_dir else None, benchmarks=benchmarks)
        self.path, self.benchmarks = path, benchmarks
        self._model.warn_of_others()
        self.name = self._model.label

    def __repr__(self) -> str:
        tasks = first_few([result.name for result in self._model.headlines])
        return f"<medtasks.Run of {self.name}: {tasks}>"

    def scores(self, *, every: bool = False) -> pd.DataFrame:
        """The scorecard's rows, or with `every` one for each metric of each task and group."""
        rows: Sequence[Mapping[str, object]]
        if every:
            self._model.require_scores()
            rows = [score_row(each, m) for each in self._model.results for m in each.metrics]
        else:
            rows = scorecard(self._model).rows
        return of_scores([{"model": self.name, **row} for row in rows])

    def items(self, task: str | None = None, *, include_credentialed: bool = False) -> pd.DataFrame:
        """A row for each item and repeat: of one task or group, or else of all."""
        catalogues = [run.catalogue for run in self._model.runs if task and task in run.catalogue]
        wanted = {leaf.name for each in catalogues for leaf in each.leaves(str(task))}
        results = [each for each in self._model.results if not each.group]
        if task is not None and not (results := [r for r in results if r.name in wanted]):
            names = first_few([each.spec.name for each in self._model.tasks], most=10)
            raise MedtasksError(f"This run has no task {task!r}. It has {names}.")
        rows: list[dict[str, object]] = []
        for result in results:
            with_text = include_credentialed or not result.parts[0].is_credentialed
            if not with_text:
                logger.warning(
                    f"The items of {result.name} have scores only, as their text is credentialed "
                    "or confidential. include_credentialed=True adds the text."
                )
            rows += item_rows(result, self.name, with_text=with_text)
        return pd.DataFrame(rows)

    def save(self, folder: Place) -> Path:
        """Below `folder`, in one that is named after the model, which it returns."""
        copies = [
            copy_run(run, Path(folder).expanduser(), self._model.full_name)
            for run in self._model.runs
        ]
        return copies[0].parent


def of_scores(rows: Sequence[Mapping[str, object]]) -> pd.DataFrame:
    """Only numbers can be unknown, and pandas would not take a column of None for numbers."""
    table = pd.DataFrame(rows)
    return table.astype({name: float for name in table if table[name].isna().all()})


def load(path: Place, *, data_dir: Place | None = None) -> Run:
    """A results file, or a folder of one model's runs."""
    return Run(Path(path).expanduser().absolute(), data_dir)

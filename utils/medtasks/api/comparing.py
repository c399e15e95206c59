"""`medtasks.compare`: what the command of that name finds, for a program."""

import os
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import replace
from pathlib import Path

import pandas as pd

from medtasks.analysis.contest import contest
from medtasks.analysis.ranking_tables import long_table
from medtasks.analysis.verdict import verdict
from medtasks.api.run import Place, Run, of_scores
from medtasks.errors import MedtasksError
from medtasks.runs.models import open_models

_COUNTS = {"rank": "Int64", "items": "Int64"}


def compare(
    runs: Place | Iterable[Run | Place] | Mapping[str, Run | Place],
    *,
    metrics: str | Sequence[str] = (),
    every: bool = False,
    force: bool = False,
    data_dir: Place | None = None,
) -> pd.DataFrame:
    """A row for each task and model, with its rank. `attrs["verdict"]` says it in words.

    `runs` are runs or their paths, by label if you like, or one folder of many models.
    `every` adds the tasks within each group.
    """
    given = [runs] if isinstance(runs, str | os.PathLike | Run) else runs
    each = list(given.values() if isinstance(given, Mapping) else given)
    if not each:
        raise MedtasksError("There are no runs to compare. Give some, or their folder.")
    paths: list[str | Path] = [run.path if isinstance(run, Run) else Path(run) for run in each]
    if isinstance(given, Mapping):
        paths = [f"{label}={path}" for label, path in zip(given, paths, strict=True)]
    benchmarks = [folder for run in each if isinstance(run, Run) for folder in run.benchmarks]
    models = open_models(paths, Path(data_dir) if data_dir else None, benchmarks)
    ranking, _ = contest(models, [metrics] if isinstance(metrics, str) else metrics, force=force)
    rows = [row for row in ranking.rows if row.is_headline and not every] or ranking.rows
    table = of_scores(long_table(replace(ranking, rows=rows)).rows).astype(_COUNTS)
    table.attrs["verdict"] = verdict(ranking)
    return table

"""A benchmark's part of the page: its tasks' panels, its own plots, and each model's tables."""

from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass, replace
from pathlib import Path
from typing import Any

from medtasks.analysis.summary import papers_tables
from medtasks.errors import MedtasksError
from medtasks.log import logger
from medtasks.plots import DotPlot, plots_of
from medtasks.report.drawing import Figure
from medtasks.report.interval_plots import draw_dots
from medtasks.report.overview import Overview
from medtasks.report.score_panels import Panel, panels
from medtasks.report.series import Series
from medtasks.report.xy_plots import draw_scatter
from medtasks.runs.task_run import TaskRun
from medtasks.summaries import Table


@dataclass(frozen=True)
class Chapter:
    name: str
    title: str
    caveats: Sequence[str]
    panels: Sequence[Panel]
    plots: Sequence[Figure]
    controls: Mapping[str, Sequence[Table]]  # by run
    tables: Mapping[str, Sequence[Table]]


def chapters(
    overview: Overview, series: Sequence[Series], *, items: bool, credentialed: bool
) -> Iterator[Chapter]:
    numbers = {label: number for number, label in enumerate(overview.labels)}
    for each in series:
        numbers.setdefault(each.name, len(numbers))
    for folder in sorted({each.section.folder for each in series}):
        own = [each for each in series if each.section.folder == folder and each.section.tasks]
        tasks = [task for each in own for task in each.section.tasks]
        tops = [top for top in overview.tops if top.result.parts[0].spec.folder == folder]
        tables = {e.name: _tables(e, items=items, credentialed=credentialed) for e in own}
        yield Chapter(
            name=folder.name,
            title=tasks[0].spec.about.title,
            caveats=list(dict.fromkeys(filter(None, (t.record.caveat for t in tasks)))),
            panels=panels(tops, overview.labels, bool(overview.ranking.curves)),
            plots=_plots(folder, own, numbers, credentialed=credentialed),
            controls={each.name: each.controls for each in own if each.controls},
            tables={name: its for name, its in tables.items() if its},
        )


def _plots(
    folder: Path, series: Sequence[Series], numbers: Mapping[str, int], *, credentialed: bool
) -> list[Figure]:
    """A plot may have a point for each item, so the tasks whose items stay out are in none."""
    runs = {
        each.name: [
            task
            for task in each.section.tasks
            if task.has_samples and task.items and (credentialed or not task.is_credentialed)
        ]
        for each in series
    }
    return [
        draw_dots(plot, numbers) if isinstance(plot, DotPlot) else draw_scatter(plot, numbers)
        for plot in plots_of(folder, runs)
    ]


def _tables(series: Series, *, items: bool, credentialed: bool) -> list[Table]:
    """Without what quotes items that stay out, and without tables by their facets."""
    section = series.section
    try:
        tables = papers_tables(section)
    except MedtasksError as error:
        logger.warning(f"The {section.folder.name} tables of {series.name} are left out: {error}")
        return []
    hidden = [] if credentialed else [task for task in section.tasks if task.is_credentialed]
    quoting = section.tasks[0].spec.about.quoting_columns if hidden or not items else ()
    facets = {name for task in hidden for name in _facets(task)}
    return [
        replace(
            table, rows=_without(quoting, table.rows), shown_as=_without(quoting, table.shown_as)
        )
        for table in tables
        if table.rows and facets.isdisjoint(table.rows[0])
    ]


def _facets(task: TaskRun) -> set[str]:
    samples = task.samples if task.has_samples else ()
    return {name for sample in samples for name in task.spec.hooks.facets(sample.doc)}


def _without(columns: Sequence[str], rows: Sequence[Mapping[str, Any]]) -> list[dict[str, Any]]:
    return [{name: cell for name, cell in row.items() if name not in columns} for row in rows]

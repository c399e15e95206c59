"""What the page opens on: the verdict, models by tasks, checkpoints and paired differences."""

from collections.abc import Iterator, Mapping, Sequence
from dataclasses import asdict, replace

from medtasks.analysis.compare import Comparison, compare_models
from medtasks.analysis.paper_table import paper_tables
from medtasks.analysis.ranking import best_first, rank_models
from medtasks.analysis.ranking_tables import (
    cost_tables,
    differences_table,
    last_step,
    long_table,
    notes_on,
)
from medtasks.analysis.verdict import verdict, verdict_on
from medtasks.errors import MedtasksError
from medtasks.log import logger
from medtasks.metrics.resampling import Interval
from medtasks.report import downloads
from medtasks.report.drawing import Figure
from medtasks.report.interval_plots import MOST_SIDE_BY_SIDE
from medtasks.report.outline import Branch, outline, sheets
from medtasks.report.series import Series, short_names
from medtasks.report.xy_plots import draw_curves
from medtasks.runs.model_runs import ModelRuns
from medtasks.summaries import Table

_TASKS_ACROSS, _TASKS_DOWN = 12, 9  # what a laptop's first screen holds


class Overview:
    def __init__(self, models: Sequence[ModelRuns], series: Sequence[Series]) -> None:
        self._paired = _paired(*models) if len(models) == 2 else None
        ranking = rank_models(models, paired=self._paired)
        self.tops = outline(ranking.rows)
        self.labels = list(ranking.labels)
        if len(models) > 2 and not ranking.curves:
            self.labels = best_first(self.labels, [top.row for top in self.tops])
        self.ranking = replace(ranking, labels=self.labels)
        self.has_models_down = len(models) > MOST_SIDE_BY_SIDE
        self.names = {label: label for label in self.labels}
        for steps in ranking.curves:  # the first says in full what the later ones share
            self.names |= [*zip(steps, short_names([*steps]), strict=True)][1:]
        self.costs = list(cost_tables(self.ranking))
        self._findings = [
            (each.section.setting, line)
            for each in series
            for table in each.controls
            for line in table.for_people()
            if line["check"] in ("chance", "majority")
        ]

    @property
    def verdict(self) -> str:
        """Over the tasks that the table shows unfolded."""
        rows = [replace(top.row, is_headline=True) for top in self.tops]
        return verdict(replace(self.ranking, rows=rows)) if len(self.labels) > 1 else ""

    @property
    def last_steps(self) -> list[str]:
        return [last_step(steps, [top.row for top in self.tops]) for steps in self.ranking.curves]

    def sheets(self, branches: Sequence[Branch]) -> list[list[Branch]]:
        return sheets(branches, _TASKS_ACROSS if self.has_models_down else _TASKS_DOWN)

    def verdict_on(self, branch: Branch) -> str:
        """A model that is alone is set against the baselines."""
        if len(self.labels) > 1:
            return verdict_on(branch.row)
        found = (
            f"{line['finding']}."
            for setting, line in self._findings
            if (line["task"], line["metric"]) == (branch.row.task, branch.row.metric)
            if branch.row.setting in ("", setting)
        )
        return " ".join(dict.fromkeys(found))

    @property
    def notes(self) -> list[str]:
        return notes_on(top.row for top in self.tops)

    @property
    def warnings(self) -> list[str]:
        return list(dict.fromkeys(self.ranking.warnings))

    @property
    def downloads(self) -> list[downloads.Download]:
        return downloads.of_table(long_table(self.ranking), paper_tables(self.ranking))

    @property
    def differences(self) -> Table | None:
        if not (paired := self._paired):
            return None
        table = differences_table(paired, self.ranking)
        names = dict(zip("AB", short_names([paired.a, paired.b]), strict=True))
        lines = [
            {**line, "Better": names.get(row.better or "", "-" if row.significant else "unclear")}
            for line, row in zip(table.for_people(), paired.comparisons, strict=True)
        ]
        notes = [*table.notes, *(each for each in paired.warnings if each not in self.warnings)]
        rows = [asdict(row) for row in paired.comparisons]
        return replace(table, rows=rows, notes=notes, shown_as=lines)

    def curves(self) -> Iterator[Figure]:
        stepped = {label for steps in self.ranking.curves for label in steps}
        for top in self.tops:
            scores = {k: Interval(*s[:3]) for k, s in top.row.scores.items() if s.value is not None}
            curves = {
                _name_of_curve(steps): points
                for steps in self.ranking.curves
                if len(points := [(n, scores[k]) for k, n in steps.items() if k in scores]) > 1
            }
            others = {k: score for k, score in scores.items() if k not in stepped}
            if curves:
                marks = dict.fromkeys(m for score in top.row.scores.values() for m in score.marks)
                flaws = "; ".join(mark for mark in marks if not mark.endswith("% invalid"))
                title = f"{top.name} by step" + (flaws and f" ({flaws})")
                figure = Figure(title, ["The band is the 95% interval.", f"Over {top.items}."])
                yield draw_curves(figure, curves, others, top.unit, top.row.scale)


def _paired(first: ModelRuns, second: ModelRuns) -> Comparison | None:
    try:
        return compare_models(first, second)
    except MedtasksError as error:  # its text has paths, which a shared page should not
        logger.warning(f"The page has no paired differences: {error}")
        return None


def _name_of_curve(steps: Mapping[str, int]) -> str:
    first, *_, last = steps
    return f"{first} to {short_names([first, last])[1]}"

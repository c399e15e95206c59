"""What the page opens on: the verdict, models by tasks, checkpoints and paired differences."""

from collections.abc import Iterator, Mapping, Sequence
from dataclasses import asdict, replace

from medtasks.analysis.compare import Comparison, compare_models
from medtasks.analysis.ranking import best_first, rank_models
from medtasks.analysis.ranking_tables import (
    cost_tables,
    differences_table,
    long_table,
    notes_on,
    ranking_tables,
)
from medtasks.analysis.verdict import verdict, verdict_on
from medtasks.errors import MedtasksError
from medtasks.log import logger
from medtasks.metrics.resampling import Interval
from medtasks.report import downloads
from medtasks.report.drawing import Figure
from medtasks.report.interval_plots import MOST_SIDE_BY_SIDE
from medtasks.report.outline import Branch, outline
from medtasks.report.series import Series
from medtasks.report.xy_plots import draw_curves
from medtasks.runs.model_runs import ModelRuns
from medtasks.summaries import Table

_TASKS_ACROSS_A_SHEET = 2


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
        for_latex = list(ranking_tables(self.ranking, _TASKS_ACROSS_A_SHEET))
        return downloads.of_table(long_table(self.ranking), for_latex)

    @property
    def differences(self) -> Table | None:
        if not (paired := self._paired):
            return None
        table, names = differences_table(paired, self.ranking), {"A": paired.a, "B": paired.b}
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
            others = {k: score.value or 0 for k, score in scores.items() if k not in stepped}
            if curves:
                marks = dict.fromkeys(m for score in top.row.scores.values() for m in score.marks)
                flaws = "; ".join(mark for mark in marks if not mark.endswith("% invalid"))
                title = f"{top.name} by step" + (flaws and f" ({flaws})")
                figure = Figure(title, ["The band is the 95% interval."])
                yield draw_curves(figure, curves, others, top.unit, top.row.scale)


def _paired(first: ModelRuns, second: ModelRuns) -> Comparison | None:
    try:
        return compare_models(first, second)
    except MedtasksError as error:  # its text has paths, which a shared page should not
        logger.warning(f"The page has no paired differences: {error}")
        return None


def _name_of_curve(steps: Mapping[str, int]) -> str:
    first, *_, last = steps
    return f"{first} to {last}"

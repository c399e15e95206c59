"""Each task's scores with their intervals, beside what they should be read against."""

from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass
from functools import cached_property

from medtasks import rotation
from medtasks.analysis.measures import baselines, has_samples, score_interval
from medtasks.metrics.resampling import Interval
from medtasks.published import is_comparable, references
from medtasks.report.drawing import Figure
from medtasks.report.interval_plots import MOST_SIDE_BY_SIDE, Dot, Line, draw_lines, written
from medtasks.report.outline import BLIND, Branch
from medtasks.runs.results import Result
from medtasks.summaries import Cell, Table, items_in

_BASELINE_NAMES = {"chance": "Chance", "majority": "Majority answer"}
_BARS = "Bars are 95% intervals."


@dataclass(frozen=True)
class Panel:
    branch: Branch
    labels: Sequence[str]  # of all the page's models
    in_order_of_steps: bool
    blind: Branch | None = None

    @property
    def title(self) -> str:
        marks = "; ".join(self.branch.marks)
        return self.branch.row.name + (marks and f" ({marks})")

    @property
    def children(self) -> list["Panel"]:
        return panels(self.branch.children, self.labels, self.in_order_of_steps)

    @property
    def notes(self) -> Iterator[str]:
        row = self.branch.row
        if any(score.value is None for score in row.scores.values()):
            metric = self.branch.result.having(row.metric)[0].spec.metrics[row.metric]
            yield f"{row.metric} is undefined where {metric.undefined_when}."
        if not all(map(has_samples, row.results.values())):
            yield "Without logged samples, an interval comes from the standard error."

    def figures(self) -> Iterator[Figure]:
        row = self.branch.row
        order = [label for label in self.labels if label in row.scores]
        if len(order) > MOST_SIDE_BY_SIDE and not self.in_order_of_steps:
            order = list(dict.fromkeys([*row.ranked, *order]))
        lines = [self._line(self.branch, label) for label in order]
        if (blind := self.blind) and len(self.labels) <= MOST_SIDE_BY_SIDE:
            lines += [
                self._line(blind, label) for label in self.labels if label in blind.row.scores
            ]
        lines += [
            Line(_BASELINE_NAMES[name], [Dot(Interval(value))])
            for name, value in baselines(self.branch.result, row.metric).items()
        ]
        figure = Figure(
            f"{self.title}: {self.branch.unit}", [_BARS, f"Over {self.branch.items}.", *self.notes]
        )
        yield draw_lines(figure, lines, row.scale)
        if not row.is_second:
            yield from self._beside_published()

    def tables(self) -> Iterator[Table]:
        rows: list[dict[str, Cell]] = [
            {"model": label, "metric": metric, **score._asdict()}
            for (label, metric), score in self._intervals.items()
        ]
        cells: dict[str, dict[str, str]] = {}
        for (label, metric), score in self._intervals.items():
            scale = self._results[label].scale(metric)
            heading = metric + ", %" * (scale == 100)
            cells.setdefault(heading, {})[label] = written(score, scale)
        lines = [
            {"Metric": metric} | {label: own.get(label, "-") for label in self._results}
            for metric, own in cells.items()
        ]
        if len(self.labels) > MOST_SIDE_BY_SIDE:
            lines = [
                {"Model": label} | {metric: own.get(label, "-") for metric, own in cells.items()}
                for label in self._results
            ]
        yield Table(f"{self.title}: all metrics, with 95% intervals", rows, shown_as=lines)
        origins = [{"model": label, **_origin(each)} for label, each in self._results.items()]
        yield Table(f"{self.title}: origin of the scores", origins)

    @cached_property
    def _results(self) -> Mapping[str, Result]:
        results = self.branch.row.results
        return {label: results[label] for label in self.labels if label in results}

    @cached_property
    def _intervals(self) -> Mapping[tuple[str, str], Interval]:
        row = self.branch.row
        return {
            (label, metric): Interval(*row.scores[label][:3])
            if metric == row.metric
            else score_interval(result, metric)
            for label, result in self._results.items()
            for metric in result.metrics
        }

    def _series(self, label: str) -> int:
        return self.labels.index(label) if len(self.labels) <= MOST_SIDE_BY_SIDE else 0

    def _line(self, branch: Branch, label: str) -> Line:
        score, is_blind = branch.row.scores[label], branch is self.blind
        is_uneven = any(other.items != score.items for other in self.branch.row.scores.values())
        own = [mark for mark in score.marks if mark not in self.branch.marks]
        marks = "; ".join([items_in([score.items])] * is_uneven + own)
        name = label + ", blind" * is_blind + (marks and f" ({marks})")
        return Line(name, [Dot(Interval(*score[:3]), self._series(label), is_blind)])

    def _beside_published(self) -> Iterator[Figure]:
        """By the figures' own metric, which may follow the authors' scorer, and of whole runs."""
        whole = {label: each for label, each in self._results.items() if is_comparable(each.parts)}
        published = dict.fromkeys(
            f
            for each in whole.values()
            for f in references(each.parts[0].spec, self.branch.row.task)
        )
        for metric in dict.fromkeys(figure.metric for figure in published):
            own = {label: result for label, result in whole.items() if metric in result.metrics}
            if not own:
                continue
            lines = [
                *(Line(k, [Dot(self._intervals[k, metric], self._series(k))]) for k in own),
                *(Line(f.name, [Dot(Interval(f.value))]) for f in published if f.metric == metric),
            ]
            lines.sort(key=lambda line: -(line.dots[0].score.value or 0))
            scale = next(iter(own.values())).scale(metric)
            title = f"{self.branch.row.name} beside published figures: {metric}"
            items = items_in(self.branch.row.scores[label].items for label in own)
            notes = [f"Over {items}. Grey: published figures.", next(iter(published)).note]
            yield draw_lines(Figure(title + ", %" * (scale == 100), notes), lines, scale)


def panels(branches: Sequence[Branch], labels: Sequence[str], by_step: bool) -> list[Panel]:
    found = []
    for branch in branches:
        plain = branch.row.task.removesuffix(rotation.SUFFIX)
        name = plain + BLIND + branch.row.task.removeprefix(plain)
        blind = next((each for each in branch.children if each.row.task == name), None)
        found.append(Panel(branch, labels, by_step, blind))
    return found


def _origin(result: Result) -> dict[str, Cell]:
    def said(key: str) -> str:
        values = (getattr(part.record, key) for part in result.parts)
        return ", ".join(dict.fromkeys(str(value) for value in values if value)) or "-"

    return {
        "items": sum(part.items for part in result.having(result.metrics[0])),
        "setting": result.setting,
        "data": said("data"),
        "prompts": said("wording"),
        "judge": said("judge"),
        **({} if result.group else {"checksum": said("checksum")[:12]}),
    }

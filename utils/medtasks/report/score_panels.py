"""Each task's scores with their intervals, beside what they should be read against."""

from collections import defaultdict
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass
from typing import Literal

from medtasks import rotation
from medtasks.analysis.measures import baselines, score_interval
from medtasks.metrics.resampling import Interval
from medtasks.report.series import Series
from medtasks.runs.results import Result

_BLIND = "_blind"
_BASELINE_NAMES = {"chance": "Chance", "majority": "Majority answer"}


@dataclass(frozen=True)
class Line:
    name: str
    score: Interval
    kind: Literal["run", "blind", "baseline", "heading", "published"] = "run"
    run: str | None = None


@dataclass(frozen=True)
class Column:
    """One run's whole result."""

    run: str
    result: Result
    scores: Mapping[str, Interval]

    @property
    def origin(self) -> dict[str, str]:
        def said(key: str) -> str:
            values = (part.record.get(key) for part in self.result.parts)
            return ", ".join(dict.fromkeys(str(value) for value in values if value)) or "-"

        return {
            "items": f"{sum(part.items for part in self.result.having(self.result.metrics[0])):,}",
            "setting": self.result.setting,
            **{key: said(key) for key in ("data", "wording", "judge")},
            **({} if self.result.group else {"checksum": said("checksum")[:12]}),
        }


@dataclass(frozen=True)
class Panel:
    name: str
    title: str
    metric: str
    lines: Sequence[Line]
    columns: Sequence[Column]
    notes: Sequence[str]


def score_panels(series: Sequence[Series]) -> list[Panel]:
    """For the series of one benchmark."""
    by_name: dict[str, list[Column]] = defaultdict(list)
    for each in series:
        for result in each.results:
            if not result.repeats_its_task:
                by_name[result.name].append(Column(each.name, result, _intervals(result)))
    names = sorted(by_name, key=lambda name: _BLIND in name)
    return [_panel(name, by_name[name], by_name.get(_blind_twin(name), [])) for name in names]


def _blind_twin(name: str) -> str:
    plain = name.removesuffix(rotation.SUFFIX)
    return plain + _BLIND + name.removeprefix(plain)


def _panel(name: str, columns: Sequence[Column], blind: Sequence[Column]) -> Panel:
    fullest = max((c.result for c in columns), key=lambda r: sum(part.items for part in r.parts))
    metric, review = fullest.metrics[0], fullest.parts[0].review
    labels = {column.result.label for column in columns}
    title = labels.pop() if len(labels) == 1 else name

    def line(column: Column, shown: str, kind: Literal["run", "blind"], suffix: str = "") -> Line:
        mark = column.result.label.removeprefix(column.result.name)
        mark = "" if title.endswith(mark) else mark
        return Line(f"{column.run}{suffix}{mark}", column.scores[shown], kind, column.run)

    lines = [
        *(line(column, metric, "run") for column in columns),
        *(line(column, metric, "blind", ", blind") for column in blind),
        *_baselines(fullest, metric),
    ]
    notes = list(_notes(columns, metric))
    is_sample = any(part.record["data"] == "sample" for part in fullest.parts)
    published = [] if is_sample else list(review.published(name))
    # Published figures may follow the authors' scorer, and so need the run's own by that scorer.
    for shown in dict.fromkeys(figure.metric for figure in published):
        lines.append(Line(f"Beside published figures, by {shown}", Interval(None), "heading"))
        lines += [line(column, shown, "run") for column in columns if shown != metric]
        lines += [
            Line(figure.name, Interval(figure.value), "published")
            for figure in published
            if figure.metric == shown
        ]
    notes += [review.published_note] if published and review.published_note else []
    return Panel(name, title, metric, lines, columns, notes)


def _notes(columns: Sequence[Column], metric: str) -> Iterator[str]:
    parts = [part for column in columns for part in column.result.having(metric)]
    if any(column.scores[metric].value is None for column in columns):
        yield f"{metric} is undefined where {parts[0].spec.metrics[metric].undefined_when}."
    if len({column.origin["items"] for column in columns}) > 1:
        yield "The runs have different numbers of items."
    if not all(part.has_samples for part in parts):
        yield "Without logged samples, an interval is 1.96 standard errors to each side."
    if columns[0].result.higher_is_better(metric) is False:
        yield "Lower is better."


def _intervals(result: Result) -> dict[str, Interval]:
    return {metric: score_interval(result, metric) for metric in result.metrics}


def _baselines(result: Result, metric: str) -> Iterator[Line]:
    for name, value in baselines(result, metric).items():
        yield Line(_BASELINE_NAMES[name], Interval(value), "baseline")

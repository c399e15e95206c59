"""A ranking, and the paired differences of two models, as tables and as JSON."""

from collections.abc import Iterable, Iterator, Mapping, Sequence
from typing import Any

from medtasks.analysis import compare
from medtasks.analysis.ranking import Ranking, Row, Score
from medtasks.analysis.scorecard import duration
from medtasks.analysis.verdict import verdict
from medtasks.errors import first_few
from medtasks.marks import TOLERATED_PERCENT
from medtasks.summaries import Cell, Table, shown, undecided_notes

_BARS = "▁▂▃▄▅▆▇█"
_LEGEND = (
    "A cell has the rank (#), the score and its 95% interval. A model's rank is one more than the "
    "number of models that a paired test finds clearly better (p < 0.05, with Holm's correction)."
)


def ranking_document(ranking: Ranking) -> dict[str, Any]:
    kept = ("task", "metric", "setting", "is_group", "is_headline", "higher_is_better")
    steps = {label: step for curve in ranking.curves for label, step in curve.items()}
    return {
        "models": [
            {"label": label, "step": steps.get(label), **ranking.costs[label]._asdict()}
            for label in ranking.labels
        ],
        "rows": [
            {name: getattr(row, name) for name in kept}
            | {"scores": {label: score._asdict() for label, score in row.scores.items()}}
            for row in ranking.rows
        ],
        "verdict": verdict(ranking),
        "notes": notes_on(row for row in ranking.rows if row.is_headline),
        "warnings": list(ranking.warnings),
    }


def notes_on(rows: Iterable[Row]) -> list[str]:
    return undecided_notes(score for row in rows for score in row.shown)


def long_table(ranking: Ranking) -> Table:
    """For a spreadsheet: a line for each task and model, empty where the model lacks the task."""
    rows: list[dict[str, Cell]] = []
    for row in ranking.rows:
        for label in ranking.labels:
            cells = dict.fromkeys(Score._fields)
            if score := row.scores.get(label):
                cells = score._asdict() | {"marks": "; ".join(score.marks)}
            setting = row.results[label].setting if score else row.setting
            rows.append(
                {"task": row.task, "setting": setting, "metric": row.metric, "model": label} | cells
            )
    return Table("ranking", rows)


def shown_rows(ranking: Ranking, *, members: bool) -> tuple[list[Row], list[Row]]:
    """The headline tasks, and those within their groups, if these are wanted or all there is."""
    headlines = [row for row in ranking.rows if row.is_headline]
    within = [row for row in ranking.rows if not row.is_headline and (members or not headlines)]
    return headlines, within


def ranking_tables(ranking: Ranking, tasks_across: int, *, members: bool) -> Iterator[Table]:
    """For a terminal: models down, and tasks across."""
    headlines, within = shown_rows(ranking, members=members)
    marks = (m for row in headlines + within for s in row.scores.values() for m in marks_of(s))
    letters = {mark: chr(ord("a") + n) for n, mark in enumerate(dict.fromkeys(marks))}
    for title, rows in (("Models by task", headlines), ("The tasks within the groups", within)):
        for start in range(0, len(rows), tasks_across):
            own = rows[start : start + tasks_across]
            legend = [_LEGEND] if own[0] is ranking.rows[0] else []
            heading = f"{title}, continued" if start else title
            yield _wide(heading, ranking.labels, own, letters, [*notes_on(own), *legend])


def curve_tables(ranking: Ranking) -> Iterator[Table]:
    headlines = [row for row in ranking.rows if row.is_headline]
    for steps in ranking.curves:
        if lines := [line for row in headlines if (line := _curve(row, steps))]:
            title = f"Over the steps {', '.join(map(str, steps.values()))}"
            spans = "Each curve spans its own lowest to highest score."
            yield Table(title, lines, [last_step(steps, headlines), spans])


def last_step(steps: Mapping[str, int], rows: Sequence[Row]) -> str:
    """Whether the last checkpoint beats the one before, by the tests that rank them."""
    *_, before, last = steps
    tested = [row for row in rows if {before, last} <= {*row.ranked}]

    def change(row: Row) -> str:
        size = (row.scores[last].value or 0) - (row.scores[before].value or 0)
        return f"{row.name}{f' by {row.metric}' * row.is_second} ({_signed(size, row.scale)})"

    better = [change(row) for row in tested if (last, before) in row.leads]
    worse = [change(row) for row in tested if (before, last) in row.leads]
    unclear, untested = len(tested) - len(better) - len(worse), len(rows) - len(tested)
    findings = (
        worse and f"clearly worse on {first_few(worse)}",
        better and f"clearly better on {first_few(better)}",
        unclear and f"not clearly different on {unclear} of {len(rows)} scores",
        untested and f"not tested on {untested} of {len(rows)} scores",
    )
    said = "; ".join(str(finding) for finding in findings if finding)
    return f"Against step {steps[before]:,}, the last checkpoint, {last}, is {said}."


def cost_tables(ranking: Ranking) -> Iterator[Table]:
    rows: list[dict[str, Cell]] = [
        {
            "Model": label,
            "Requests": cost.requests and f"{cost.requests:,}",
            "Prompt tokens": cost.prompt_tokens and f"{cost.prompt_tokens:,}",
            "Generated tokens": cost.completion_tokens and f"{cost.completion_tokens:,}",
            "Time": cost.seconds and duration(cost.seconds),
        }
        for label in ranking.labels
        if any(cost := ranking.costs[label])
    ]
    if rows:
        yield Table("What the runs took", rows)


def differences_table(comparison: compare.Comparison, ranking: Ranking) -> Table:
    rows, scales = comparison.comparisons, {(r.task, r.metric): r.scale for r in ranking.rows}
    names_setting = len({(row.task, row.setting) for row in rows}) > len({row.task for row in rows})
    lines = [
        {"Task": f"{row.label}, {row.setting}" if names_setting else row.label}
        | _difference(row, scales.get((row.task, row.metric), 1))
        for row in rows
    ]
    found = sum(row.significant for row in rows)
    counted = f"{found} of {len(rows)} differences are" if found else "No difference is"
    title = f"Paired differences. A: {comparison.a}; B: {comparison.b}"
    return Table(title, lines, [f"{counted} significant at 0.05 after Holm's correction."])


def marks_of(score: Score) -> list[str]:
    """As footnotes, which several scores can share."""
    many = f"over {TOLERATED_PERCENT}% invalid responses"
    return [many if mark.endswith("% invalid") else mark for mark in score.marks]


def _wide(
    title: str,
    labels: Sequence[str],
    rows: Sequence[Row],
    letters: Mapping[str, str],
    notes: list[str],
) -> Table:
    """Marks stand in notes, to which a letter in the cell points."""

    def cell(row: Row, label: str) -> str:
        if not (score := row.scores.get(label)):
            return ""
        value, low, high = (shown(each, row.scale) for each in score[:3])
        parts = (
            score.rank and f"#{score.rank}",
            "undefined" if score.value is None else value,
            score.low is not None and f"({low}, {high})",
            score.marks and f"[{''.join(letters[mark] for mark in marks_of(score))}]",
        )
        return " ".join(str(part) for part in parts if part)

    lines = [
        {"Model": label} | {_heading(row): cell(row, label) for row in rows} for label in labels
    ]
    used = {mark for row in rows for score in row.scores.values() for mark in marks_of(score)}
    marks = "; ".join(f"[{letter}] {mark}" for mark, letter in letters.items() if mark in used)
    return Table(title, lines, [f"{marks}."] * bool(used) + notes)


def _heading(row: Row) -> str:
    unit = " %" if row.scale == 100 else ""
    return f"{row.name} ({row.metric}{unit}{', lower is better' * (not row.higher_is_better)})"


def _curve(row: Row, steps: Mapping[str, int]) -> dict[str, Cell]:
    scores = {step: row.scores.get(label) for label, step in steps.items()}
    values = {step: s.value for step, s in scores.items() if s and s.value is not None}
    if len(values) < 2:
        return {}
    lowest, span = min(values.values()), max(values.values()) - min(values.values())
    bars = {
        s: _BARS[round((len(_BARS) - 1) * (v - lowest) / (span or 1))] for s, v in values.items()
    }
    best = (max if row.higher_is_better else min)(values, key=values.__getitem__)
    first, *_, last = (shown(value, row.scale) for value in values.values())
    return {
        "Task": _heading(row),
        "First": first,
        "Curve": "".join(bars.get(step, "·") for step in scores),
        "Last": last,
        "Best at step": best,
    }


def _signed(value: float | None, scale: int) -> str:
    return "+" * (value is not None and value >= 0) + shown(value, scale)


def _difference(row: compare.Row, scale: int) -> dict[str, Cell]:
    """The difference comes first, so that a narrow screen shows it."""
    low, high = _signed(row.low, scale), _signed(row.high, scale)
    interval = "-" if row.low is None else f"{low} to {high}"
    return {
        "B - A": _signed(row.difference, scale),
        "Better": row.better,
        "95% interval": f"undefined: {row.undefined}" if row.undefined else interval,
        "Metric": row.metric + " (%)" * (scale == 100),
        "A": shown(row.a, scale),
        "B": shown(row.b, scale),
        "Units": f"{row.units:,} {row.unit}{'s' * (row.units != 1)}",
        "p": None if row.p_value is None else f"{row.p_value:.3g}",
        "Holm": None if row.p_holm is None else f"{row.p_holm:.3g}",
    }

"""A ranking as the one table that a paper prints."""

from collections.abc import Iterable, Sequence
from string import ascii_lowercase

from medtasks import __version__
from medtasks.analysis.grids import Entry, Grid
from medtasks.analysis.ranking import Ranking, Row
from medtasks.analysis.ranking_tables import marks_of, notes_on, shown_rows
from medtasks.summaries import brief, brief_range, counted

_MOST_MODELS_ACROSS = 5
_UNTESTED = "not tested against the other models"


def paper_tables(ranking: Ranking, *, members: bool = False) -> list[Grid]:
    return [_table(ranking.labels, rows) for rows in shown_rows(ranking, members=members) if rows]


def _table(labels: Sequence[str], rows: Sequence[Row]) -> Grid:
    """A few models stand across, with the tasks down. Otherwise the models stand down."""
    benchmarks = [benchmark_of(row) for row in rows]
    rows = sorted(rows, key=lambda row: benchmarks.index(benchmark_of(row)))
    marks = [{label: _marks(row, label) for label in row.scores} for row in rows]
    everywhere = _shared(own for by_label in marks for own in by_label.values())
    noted = (m for by_label in marks for own in by_label.values() for m in own)
    footnoted = [mark for mark in dict.fromkeys(noted) if mark not in everywhere]
    letters = dict(zip(footnoted, _letters(len(footnoted)), strict=True))
    # A mark stands once on a task whose scores all have it, or else on such a model.
    of_tasks = [_shared(own.values()) for own in marks]
    marks = [
        {label: [m for m in own if m not in of_task] for label, own in by_label.items()}
        for by_label, of_task in zip(marks, of_tasks, strict=True)
    ]
    of_models = {label: _shared(own[label] for own in marks if label in own) for label in labels}

    def noting(entry: Entry, own: Iterable[str], less: Sequence[str] = ()) -> Entry:
        found = sorted(letters[mark] for mark in own if mark in letters and mark not in less)
        return entry._replace(footnotes=",".join(found))

    lines = [
        [
            *map(Entry, ("Task", "Metric", "Items")),
            *(noting(Entry(k), of_models[k]) for k in labels),
        ]
    ]
    lines += [
        [
            noting(Entry(name_in_benchmark(row)), of_task),
            Entry(row.metric + " ↓" * (row.higher_is_better is False)),
            Entry(counted(score.items for score in row.scores.values())),
            *(noting(_score(row, k), own.get(k, ()), of_models[k]) for k in labels),
        ]
        for row, own, of_task in zip(rows, marks, of_tasks, strict=True)
    ]
    caption = _caption(labels, rows, everywhere)
    notes, footnotes = notes_on(rows), [(letter, mark) for mark, letter in letters.items()]
    benchmarks = [benchmark_of(row) for row in rows]
    if len(labels) <= min(_MOST_MODELS_ACROSS, len(rows)):
        return Grid(caption, lines[:1], lines[1:], notes, footnotes, row_groups=benchmarks)
    turned = list(zip(*lines, strict=True))
    return Grid(caption, turned[:3], turned[3:], notes, footnotes, column_groups=["", *benchmarks])


def benchmark_of(row: Row) -> str:
    parts = next(iter(row.results.values())).parts
    is_one = len({part.spec.benchmark for part in parts}) == 1
    return parts[0].spec.about.title if is_one else "Several benchmarks"


def name_in_benchmark(row: Row) -> str:
    """Less the benchmark's name, under which it stands."""
    benchmark = next(iter(row.results.values())).parts[0].spec.benchmark
    name = "overall" if row.task == benchmark else row.task.removeprefix(f"{benchmark}_")
    return name + row.name.removeprefix(row.task)


def _marks(row: Row, label: str) -> list[str]:
    """How the score was made, and what it should be read with."""
    score, result = row.scores[label], row.results[label]
    is_untested = bool(row.ranked) and score.rank is None and score.value is not None
    setting = [*result.made_in.description, *result.made_in.words(result.told_by)]
    return list(dict.fromkeys([*setting, *marks_of(score), *[_UNTESTED] * is_untested]))


def _shared(marks: Iterable[Sequence[str]]) -> list[str]:
    first, *others = [*marks] or [()]
    return [mark for mark in first if all(mark in own for own in others)]


def _letters(count: int) -> list[str]:
    size = len(ascii_lowercase)
    return [ascii_lowercase[n % size] + str(n // size or "") for n in range(count)]


def _score(row: Row, label: str) -> Entry:
    if not (score := row.scores.get(label)):
        return Entry("-")
    return Entry(
        "undefined" if score.value is None else brief(score.value, row.scale),
        bold=label in row.ranked and not any((best, label) in row.leads for best in row.best),
        small=brief_range(score.low, score.high, row.scale),
    )


def _caption(labels: Sequence[str], rows: Sequence[Row], marks: Sequence[str]) -> str:
    def listed(names: Iterable[str]) -> str:
        *first, last = dict.fromkeys(names)
        return " and ".join(filter(None, [", ".join(first), last]))

    who = labels[0] if len(labels) == 1 else f"{len(labels)} models"
    others = [row.metric for row in rows if row.scale != 100]
    unit = "in percent" + (f" (except {listed(others)})" if others else "")
    setting = f" ({'; '.join(marks)})" if marks else ""
    sentences = (
        f"Scores of {who} on {listed(map(benchmark_of, rows))}{setting}",
        f"They are {unit}, with 95% intervals set small"
        if len(others) < len(rows)
        else "Their 95% intervals are set small",
        any(row.ranked for row in rows)
        and "Bold marks a task's best score, and those that a paired test cannot tell from it",
        any(row.higher_is_better is False for row in rows) and "With ↓, lower is better",
        f"Scored by medtasks {__version__}",
    )
    return " ".join(f"{sentence}." for sentence in sentences if sentence)

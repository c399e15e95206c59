"""The paper's tables: each mode beside chance and the leaderboard, and each category."""

from collections.abc import Iterator, Mapping, Sequence

from medtasks.errors import MedtasksError
from medtasks.facets import UNCLASSIFIED, Slice, by_facet, facet_rows
from medtasks.plots import Point, Scatter
from medtasks.published import is_comparable, left_out_note, published_tables
from medtasks.summaries import Cell, Table, TaskResult, items_in, titled

from .family import MODES
from .scoring import CHANCE

_COLUMNS = ("set_acc", "acc", "confusion", "invalid_rate", "precision")
_PRECISION = "`precision` is the share of right pairs among those with two different answers."


def tables(results: Sequence[TaskResult], setting: str) -> Iterator[Table]:
    results = sorted(
        results, key=lambda r: (not r.spec.has_images, MODES.index(r.spec.options["mode"]))
    )
    modes: list[dict[str, Cell]] = []
    by_category, notes = [], [_PRECISION]
    for result in results:
        try:
            slices, whole = by_facet([result], "category")
        except MedtasksError as error:
            slices, whole = {}, None
            notes.append(f"{result.spec.name} has no categories or precision here: {error}")
        for suffix in ("", "_authors") if "set_acc_authors" in result.values else ("",):
            name = result.spec.name + (", authors' parser" if suffix else "")
            row = {column: result.values.get(column + suffix) for column in _COLUMNS}
            row["precision"] = _precision(whole, suffix) if slices and whole else None
            modes.append({"mode": name, "images": result.items, **row})
            if slices and whole:
                by_category.append(_category_table(name, result, slices | {"all": whole}, suffix))
    modes.append({"mode": "chance", "images": None, **CHANCE})
    yield Table(titled(f"mediconfusion by mode, {setting}", results), modes, notes, _COLUMNS)
    yield from by_category
    yield _leaderboard(results)


def _joins_the_leaderboard(result: TaskResult) -> bool:
    return result.spec.has_images and is_comparable([result])


def _leaderboard_scores(result: TaskResult) -> dict[str, float | None]:
    """Multiple choice is by the authors' parser there."""
    suffix = "_authors" if "set_acc_authors" in result.values else ""
    return {metric: result.values[metric + suffix] for metric in ("set_acc", "confusion")}


def _precision(own: Slice, suffix: str) -> float | None:
    """The authors define it as 0 where no pair counts towards it."""
    confused, valid, whole = own.sums(f"confusion{suffix}").tolist()
    return float(own.sums(f"set_acc{suffix}")[0] / (valid - confused or 1)) if whole else None


def _category_table(
    name: str, result: TaskResult, slices: Mapping[str, Slice], suffix: str
) -> Table:
    def cells(own: Slice) -> dict[str, Cell]:
        return {
            "images": len(own.places),
            **{metric: own.value(metric + suffix) for metric in ("set_acc", "acc", "confusion")},
            "invalid_rate": own.value(f"invalid_rate{suffix}") or 0.0,
            "precision": _precision(own, suffix),
        }

    order = sorted(
        slices.keys() - {UNCLASSIFIED}, key=lambda c: (c == "all", -len(slices[c].places), c)
    )
    rows = facet_rows("category", {category: slices[category] for category in order}, cells)
    rows.append({"category": "chance", "images": None, **CHANCE})
    note = "An image counts in each of its categories, so `all` is no mean of the rows."
    return Table(titled(f"{name}, by category", [result]), rows, [note], _COLUMNS)


def _leaderboard(results: Sequence[TaskResult]) -> Table:
    theirs = published_tables(results[0].spec.folder)["leaderboard"]
    ranked = [result for result in results if _joins_the_leaderboard(result)]
    rows = theirs.ranked(
        {
            "chance": {metric: CHANCE[metric] for metric in theirs.columns},
            **{f"this run: {result.spec.name}": _leaderboard_scores(result) for result in ranked},
        }
    )
    note = "The leaderboard names no mode. This run's multiple choice is by the authors' parser."
    others = [titled(r.spec.name, [r]) for r in results if not _joins_the_leaderboard(r)]
    title = titled("mediconfusion beside the published leaderboard", ranked or results)
    return Table(title, rows, [note, *map(left_out_note, others), theirs.credit], theirs.columns)


def plots(runs: Mapping[str, Sequence[TaskResult]]) -> Iterator[Scatter]:
    """Blind and marked runs get a plot of their own, without the leaderboard."""
    results = [(run, result) for run, each in runs.items() for result in each]
    title, note = "Set accuracy against confusion", "Multiple choice is by the authors' parser."
    ranked = [entry for entry in results if _joins_the_leaderboard(entry[1])]
    if ranked:
        theirs = published_tables(results[0][1].spec.folder)["leaderboard"]
        confusion, set_acc = theirs.column("confusion"), theirs.column("set_acc")
        models = [Point(confusion[model], set_acc[model], name=model) for model in theirs.rows]
        yield _scatter(title, ranked, models, f"Grey: the authors' leaderboard. {note}")
    if others := [entry for entry in results if not _joins_the_leaderboard(entry[1])]:
        yield _scatter(title + ", other runs" * bool(ranked), others, [], note)


def _scatter(
    title: str, results: Sequence[tuple[str, TaskResult]], published: Sequence[Point], note: str
) -> Scatter:
    points = [*published, Point(CHANCE["confusion"], CHANCE["set_acc"], None, "chance", True)]
    for run, result in results:
        scores = _leaderboard_scores(result)
        x, y = scores["confusion"], scores["set_acc"]
        if x is not None and y is not None:
            mode = result.spec.name.removeprefix("mediconfusion_").replace("_", ", ")
            points.append(Point(x, y, run, mode, named_in_plot=True))
    title = titled(title, [result for _, result in results])
    note += f" Each run is over {items_in(result.items for _, result in results)}."
    return Scatter(
        title, "confusion (lower is better)", "set accuracy", points, note=note, scale=100
    )

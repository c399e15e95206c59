"""The paper's tables: each mode beside chance and the leaderboard, and each category."""

from collections import Counter, defaultdict
from collections.abc import Iterator, Mapping, Sequence
from typing import Any

from medtasks.data.source import Item
from medtasks.errors import MedtasksError
from medtasks.metrics.pairs import values_by_pair
from medtasks.published import is_comparable, left_out_note, published_tables
from medtasks.summaries import Cell, Table, TaskResult, titled

from .family import MODES

_Scored = Sequence[tuple[Item, Mapping[str, Any]]]

_COLUMNS = ("set_acc", "acc", "confusion", "invalid_rate", "precision")
CHANCE = {"set_acc": 0.25, "acc": 0.5, "confusion": 0.5, "invalid_rate": 0.0, "precision": 0.5}
_PRECISION = "`precision` is the share of right pairs among those with two different answers."


def tables(results: Sequence[TaskResult], setting: str) -> Iterator[Table]:
    results = sorted(
        results, key=lambda r: (not r.spec.has_images, MODES.index(r.spec.options["mode"]))
    )
    modes: list[dict[str, Cell]] = []
    by_category, notes = [], [_PRECISION]
    for result in results:
        try:
            scored = result.scored_items()
        except MedtasksError as error:
            scored = []
            notes.append(f"{result.spec.name} has no categories or precision here: {error}")
        for suffix in ("", "_authors") if "set_acc_authors" in result.values else ("",):
            name = result.spec.name + (", authors' parser" if suffix else "")
            counts = _counts(scored, suffix)
            row = {column: result.values.get(column + suffix) for column in _COLUMNS}
            row["precision"] = _rates(counts["all"])["precision"] if scored else None
            modes.append({"mode": name, "images": result.items, **row})
            if scored:
                by_category.append(_category_table(name, result, counts))
    modes.append({"mode": "chance", "images": None, **CHANCE})
    yield Table(titled(f"mediconfusion by mode, {setting}", results), modes, notes, _COLUMNS)
    yield from by_category
    yield _leaderboard(results)


def joins_the_leaderboard(result: TaskResult) -> bool:
    return result.spec.has_images and is_comparable([result])


def leaderboard_scores(result: TaskResult) -> dict[str, float | None]:
    """Multiple choice is by the authors' parser there."""
    suffix = "_authors" if "set_acc_authors" in result.values else ""
    return {metric: result.values[metric + suffix] for metric in ("set_acc", "confusion")}


def _counts(scored: _Scored, suffix: str) -> dict[str, Counter[str]]:
    """By category, in which an image counts once for each of its own, with its pair's outcome."""
    choices = values_by_pair([values[f"confusion{suffix}"] for _, values in scored])
    marks = values_by_pair([values[f"acc{suffix}"] for _, values in scored])
    counts: dict[str, Counter[str]] = defaultdict(Counter)
    for item, values in scored:
        answers = choices[item["pair"]]
        whole = len(answers) == 2
        valid = whole and None not in answers
        outcome = {
            "images": True,
            "right": values[f"acc{suffix}"][1],
            "invalid": values[f"confusion{suffix}"][1] is None,
            "whole": whole,
            "both_right": whole and all(marks[item["pair"]]),
            "both_valid": valid,
            "confused": valid and answers[0] == answers[1],
        }
        true_of_it = [name for name, is_true in outcome.items() if is_true]
        for category in {"all", *item["categories"]}:
            counts[category].update(true_of_it)
    return counts


def _rates(counts: Counter[str]) -> dict[str, float | None]:
    """The authors define confusion and precision as 0 where no pair counts towards them."""
    whole, valid, confused = counts["whole"], counts["both_valid"], counts["confused"]
    return {
        "set_acc": counts["both_right"] / whole if whole else None,
        "acc": counts["right"] / counts["images"],
        "confusion": confused / (valid or 1) if whole else None,
        "invalid_rate": counts["invalid"] / counts["images"],
        "precision": counts["both_right"] / (valid - confused or 1) if whole else None,
    }


def _category_table(name: str, result: TaskResult, counts: Mapping[str, Counter[str]]) -> Table:
    order = sorted(counts, key=lambda c: (c == "all", -counts[c]["images"], c))
    rows: list[dict[str, Cell]] = [
        {"category": category, "images": counts[category]["images"], **_rates(counts[category])}
        for category in order
    ]
    rows.append({"category": "chance", "images": None, **CHANCE})
    note = "An image counts in each of its categories, so `all` is no mean of the rows."
    return Table(titled(f"{name}, by category", [result]), rows, [note], _COLUMNS)


def _leaderboard(results: Sequence[TaskResult]) -> Table:
    theirs = published_tables(results[0].spec.folder)["leaderboard"]
    ranked = [result for result in results if joins_the_leaderboard(result)]
    rows = theirs.ranked(
        {
            "chance": {metric: CHANCE[metric] for metric in theirs.columns},
            **{f"this run: {result.spec.name}": leaderboard_scores(result) for result in ranked},
        }
    )
    note = "The leaderboard names no mode. This run's multiple choice is by the authors' parser."
    others = [titled(r.spec.name, [r]) for r in results if not joins_the_leaderboard(r)]
    title = titled("mediconfusion beside the published leaderboard", ranked or results)
    return Table(title, rows, [note, *map(left_out_note, others), theirs.credit], theirs.columns)

"""The commands' output, as text."""

from __future__ import annotations

import json
from collections.abc import Sequence
from typing import TYPE_CHECKING

from tabulate import tabulate

if TYPE_CHECKING:
    from medtasks.analysis.compare import Comparison, Row
    from medtasks.inventory.listing import Listing
    from medtasks.runs.scores import Estimate, Score


def as_json(document: object) -> str:
    return json.dumps(document, indent=2, allow_nan=False)


def task_table(listings: Sequence[Listing]) -> str:
    rows = [(each.name, each.kind, ", ".join(each.needs) or "-", each.data) for each in listings]
    return tabulate(rows, headers=("Name", "Kind", "Needs", "Data"))


def score_table(scores: Sequence[Score]) -> str:
    rows = []
    for score in scores:
        task = (score.label, f"{score.items:,}")
        for metric, estimate in score.estimates.items():
            rows.append((*task, metric, *_cells(estimate)))
            task = ("", "")
    headers = ("Task", "Items", "Metric", "Value", "Stderr")
    return tabulate(rows, headers=headers, disable_numparse=True)


def _cells(estimate: Estimate) -> tuple[str, str]:
    if estimate.value is None:
        return f"undefined: {estimate.reason}", ""
    return f"{estimate.value:.4f}", "N/A" if estimate.stderr is None else f"{estimate.stderr:.4f}"


def comparison_text(comparison: Comparison) -> str:
    headers = ("Task", "Metric", "Units", "A", "B", "B - A", "95% interval", "p", "Holm", "Better")
    rows = comparison.comparisons
    names_setting = len({(row.task, row.setting) for row in rows}) > len({row.task for row in rows})
    cells = [
        (f"{row.label}, {row.setting}" if names_setting else row.label, *_difference_cells(row))
        for row in rows
    ]
    found = sum(row.significant for row in rows)
    verdict = f"{found} of {len(rows)} differences are" if found else "No difference is"
    return (
        f"A: {comparison.a}\nB: {comparison.b}\n\n"
        f"{tabulate(cells, headers=headers, disable_numparse=True)}\n\n"
        f"{verdict} significant at 0.05 after Holm's correction."
    )


def _difference_cells(row: Row) -> tuple[str, ...]:
    def shown(value: float | None, form: str) -> str:
        return "-" if value is None else format(value, form)

    interval = "-" if row.low is None else f"{row.low:+.4f} to {row.high:+.4f}"
    return (
        row.metric,
        f"{row.units:,} {row.unit}{'s' * (row.units != 1)}",
        shown(row.a, ".4f"),
        shown(row.b, ".4f"),
        shown(row.difference, "+.4f"),
        f"undefined: {row.undefined}" if row.undefined else interval,
        shown(row.p_value, ".3g"),
        shown(row.p_holm, ".3g"),
        row.better or "-",
    )

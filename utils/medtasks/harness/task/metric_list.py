"""Giving the harness corpus metrics, and their standard errors, in a form that it reports.

The harness knows the standard errors of its own aggregations alone. For any other, a metric
named `<m>_stderr`, aggregated after `<m>`, fills the Stderr column.
"""

import math
from collections.abc import Callable, Mapping, Sequence
from functools import partial
from typing import Any

from medtasks.benchmark import ItemScores
from medtasks.metrics.estimates import AGGREGATIONS, Aggregation
from medtasks.task_spec import Metric

_KNOWN_TO_THE_HARNESS = "mean"


def for_harness(
    metric_list: Sequence[Mapping[str, Any]], on_undefined: Callable[[str], None]
) -> list[Mapping[str, Any]]:
    """`on_undefined` hears the name of each metric that comes out as NaN."""
    entries = []
    for entry in metric_list:
        if entry["aggregation"] == _KNOWN_TO_THE_HARNESS:
            entries.append(entry)
            continue
        aggregation = AGGREGATIONS[entry["aggregation"]]
        stderr = {
            "metric": f"{entry['metric']}_stderr",
            "aggregation": partial(_stderr, aggregation),
            "higher_is_better": False,
        }
        value = partial(_value, aggregation, partial(on_undefined, entry["metric"]))
        entries += [{**entry, "aggregation": value}, stderr]
    return entries


def values_for_harness(scores: ItemScores, metrics: Mapping[str, Metric]) -> dict[str, Any]:
    values = {}
    for name, metric in metrics.items():
        values[name] = scores[name]
        if metric.aggregation != _KNOWN_TO_THE_HARNESS:
            values[f"{name}_stderr"] = scores[name]
    return values


def _value(
    aggregation: Aggregation, on_undefined: Callable[[], None], values: Sequence[Any]
) -> float:
    value = aggregation.value(values)
    if math.isnan(value):
        on_undefined()
    return value


def _stderr(aggregation: Aggregation, values: Sequence[Any]) -> float | str:
    stderr = aggregation.stderr(values)
    return "N/A" if stderr is None else stderr

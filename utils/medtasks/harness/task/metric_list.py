"""Giving the harness a task's metrics, and their standard errors, in a form that it reports.

The harness knows the standard error of a mean of independent items alone. For any other, a metric
named `<m>_stderr`, aggregated after `<m>`, fills the Stderr column.
"""

import math
from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass
from functools import partial
from typing import Any

from lm_eval.api.metrics import mean

from medtasks.benchmark import ItemScores
from medtasks.metrics.estimates import by_repeat
from medtasks.task_spec import Metric


@dataclass(frozen=True)
class MetricList:
    metrics: Mapping[str, Metric]
    items_share_units: bool
    units: Callable[[], Sequence[str]]  # of the scored items, in the order of their values
    on_undefined: Callable[[str], None]  # hears the name of each metric that comes out as NaN
    on_repeats: Callable[[str, list[float]], None]  # hears each metric's score in every repeat

    def aggregations(self) -> dict[str, Callable[[Sequence[Any]], Any]]:
        functions: dict[str, Callable[[Sequence[Any]], Any]] = {}
        for name, metric in self.metrics.items():
            functions[name] = mean if _is_plain_mean(metric) else partial(self._value, name)
            if self._has_own_stderr(metric):
                functions[f"{name}_stderr"] = partial(self._stderr, metric)
        return functions

    def higher_is_better(self) -> dict[str, bool | None]:
        return {
            name: name in self.metrics and self.metrics[name].higher_is_better
            for name in self.aggregations()
        }

    def values(self, scores: ItemScores) -> dict[str, Any]:
        values = {}
        for name, metric in self.metrics.items():
            values[name] = scores[name]
            if self._has_own_stderr(metric):
                values[f"{name}_stderr"] = values[name]
        return values

    def _has_own_stderr(self, metric: Metric) -> bool:
        return not _is_plain_mean(metric) or self.items_share_units

    def _value(self, name: str, values: Sequence[Any]) -> float:
        metric = self.metrics[name]
        value = metric.summed.value(values)
        if metric.repeats > 1:
            self.on_repeats(name, by_repeat(metric.aggregation, values))
        if math.isnan(value):
            self.on_undefined(name)
        return value

    def _stderr(self, metric: Metric, values: Sequence[Any]) -> float | str:
        stderr = metric.summed.stderr(values, self.units())
        return "N/A" if stderr is None else stderr


def _is_plain_mean(metric: Metric) -> bool:
    return metric.aggregation == "mean" and metric.repeats == 1

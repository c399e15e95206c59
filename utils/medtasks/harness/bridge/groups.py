"""A group's score from those of its tasks."""

from collections.abc import Callable, Sequence
from dataclasses import replace
from functools import wraps
from typing import Any

from lm_eval.api.metrics import (
    aggregate_subtask_metrics,
    pooled_sample_stderr,
    unweighted_mean_stderr,
)

from medtasks.harness.task.base import PackTask
from medtasks.marks import marked


def combine(
    values: Sequence[float], stderrs: Sequence[float | None], sizes: list[int], *, weighted: bool
) -> tuple[float, float | None]:
    """The mean and its standard error, by the harness's own formulas."""
    value = float(aggregate_subtask_metrics(values, sizes, weighted))
    if None in stderrs:
        return value, None
    spread = pooled_sample_stderr(stderrs, sizes) if weighted else unweighted_mean_stderr(stderrs)
    return value, float(spread)


def aggregate_with_repairs(stock: Callable[..., Any]) -> Callable[..., Any]:
    """Leave out, unwarned, tasks that by design lack a group's metrics; add their marks."""

    @wraps(stock)
    def aggregate(group: Any, task_metrics: Any) -> Any:
        tasks = group.get_all_tasks()
        if not tasks or not all(isinstance(task, PackTask) for task in tasks):
            return stock(group, task_metrics)
        metrics = {entry.metric for entry in group.aggregate_metric_list or ()}
        scored = {task.task_name: task for task in tasks if metrics & set(task.spec.metrics)}
        result = stock(replace(group, _children=scored), task_metrics)
        records = [task.data.record for task in tasks]
        result["alias"] = marked(result["alias"], records, limited=False)
        return result

    return aggregate

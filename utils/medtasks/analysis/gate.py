"""Whether a new model may replace a base one: it has every task, and is clearly worse on none."""

from collections.abc import Iterator, Sequence

from medtasks.analysis.compare import Comparison, Row
from medtasks.runs.model_runs import ModelRuns
from medtasks.runs.results import Result
from medtasks.summaries import shown


def failures(
    base: ModelRuns, new: ModelRuns, paired: Comparison | None, metrics: Sequence[str] = ()
) -> list[str]:
    """A line for each. `paired` is by `metrics`, and None where the two have nothing in common."""
    found = []
    for result in base.results:
        rows = [
            row
            for row in (paired.comparisons if paired else ())
            if (row.task, row.setting.split(" against ")[0]) == (result.name, result.setting)
        ]
        name = result.name + f" ({result.setting})" * (len(base.named(result.name)) > 1)
        faults = [*_lacking(result, new, rows, metrics), *_worse(result, rows)]
        found += [f"{name}: {new.label} {fault}." for fault in dict.fromkeys(faults)]
    return found


def _lacking(
    result: Result, new: ModelRuns, rows: Sequence[Row], metrics: Sequence[str]
) -> Iterator[str]:
    """What was not tested must not pass. A group lacks only what its tasks do."""
    if result.group:
        return
    named = [metric for metric in result.metrics if metric in metrics]
    if not new.named(result.name):
        yield "lacks this task"
    elif not rows and (not metrics or "all" in metrics):
        yield "lacks these items, or this setting"
    else:
        tested = {row.metric for row in rows}
        yield from (f"lacks {metric} here" for metric in named if metric not in tested)
    for row in rows:
        if row.items < result.items:
            yield f"lacks {result.items - row.items:,} of the {result.items:,} items"


def _worse(result: Result, rows: Sequence[Row]) -> Iterator[str]:
    for row in rows:
        before, after = (shown(each, result.scale(row.metric)) for each in (row.a, row.b))
        if row.better == "A":
            yield f"is clearly worse: {row.metric} went from {before} to {after}"
        elif row.b is None and row.a is not None and row.higher_is_better is not None:
            yield f"has no {row.metric}, as {row.undefined}; it was {before}"

"""`medtasks run --dry-run`."""

import sys
from collections.abc import Iterable, Mapping
from contextlib import redirect_stdout
from dataclasses import asdict
from datetime import timedelta
from pathlib import Path
from typing import Any

from medtasks.analysis.formats import as_text
from medtasks.base.price import Price, billed_output
from medtasks.cli import printing
from medtasks.errors import MedtasksError, first_few
from medtasks.harness.launch import Order
from medtasks.harness.plan import Workload
from medtasks.harness.rehearsal import rehearse
from medtasks.inventory import precision
from medtasks.inventory.forecast import Measured, Pilot, cautions, forecast, in_all
from medtasks.log import logger
from medtasks.runs.models import open_model
from medtasks.runs.task_run import TaskRun, finite
from medtasks.summaries import Table

_HEADINGS = {
    "items": "items",
    "requests": "requests",
    "images": "images",
    "judge_calls": "judge calls",
    "judge_prompt_tokens": "judge tokens",
    "prompt_tokens": "prompt tokens",
    "max_output_tokens": "output at most",
    "output_tokens": "output tokens",
    "seconds": "time",
    "cost": "cost",
}
_ESTIMATES = ("prompt_tokens", "output_tokens", "seconds", "cost", "judge_prompt_tokens")
_ALWAYS_SHOWN = ("images", "judge_calls", "max_output_tokens")
_OF_INTERVALS = (
    "An estimate of the 95% interval in points, for a middling score, where it is widest.",
    "--metadata '{\"subset\": N}' takes N items of each task. `too few`: all would not reach it.",
)
_UNFORESEEN = "A dash needs ten items or more, and for a metric such as BLEU a pilot that large."


def dry_run(order: Order, like: Path | None, price: Price | None, as_json: bool) -> None:
    pilot = _open_pilot(like) if like else None
    with redirect_stdout(sys.stderr if as_json else sys.stdout):
        plan = rehearse(order)
    works = plan.workloads
    if pilot and not any(work.task in pilot.tasks for work in works):
        logger.warning(f"The pilot ran none of these tasks, but {first_few(list(pilot.tasks))}.")
    forecasts = [forecast(work, pilot, price) for work in works]
    total = in_all(forecasts)
    document = {
        "items": sum(work.items for work in works),
        **asdict(total),
        "estimated": _ESTIMATES,
        "tasks": [
            _of_task(work, asdict(each), pilot) for work, each in zip(works, forecasts, strict=True)
        ],
        "groups": [
            {"task": name, "items": items, "interval": interval._asdict()}
            for name, items, interval in precision.of_groups(plan.groups, works, pilot)
        ],
        "notes": list(cautions(works, total, pilot, price)),
    }
    if as_json:
        printing.show_json(document)
    else:
        printing.show(as_text([*_intervals(document), _amounts(document)]))


def _open_pilot(path: Path) -> Pilot:
    model = open_model(path)
    tasks = {task.spec.name: _measured(task) for task in reversed(model.tasks)}  # the newest wins
    # A run's time includes that of its other tasks, whose requests no record counts.
    timed = [run for run in model.runs if finite(run.file.total_evaluation_time_seconds)]
    timed = [run for run in timed if not run.others]
    requests = sum(run.record(spec).usage.requests or 0 for run in timed for spec in run.tasks)
    seconds = sum(run.file.total_evaluation_time_seconds or 0 for run in timed)
    if not any(each.requests for each in tasks.values()):
        raise MedtasksError(
            f"{path} has no count of its requests. Give --like a run that `medtasks run` made."
        )
    is_limited = any(task.is_limited for task in model.tasks)
    return Pilot(tasks, seconds / requests if requests else None, is_limited)


def _measured(task: TaskRun) -> Measured:
    usage = task.record.usage
    output = billed_output(usage)
    primary = task.reported.get(next(iter(task.spec.metrics)))
    stderr = primary.stderr if primary else None
    requests = usage.requests or 0
    return Measured(task.items, task.shots, requests, usage.prompt_tokens, output, stderr)


def _of_task(work: Workload, amounts: Mapping[str, Any], pilot: Pilot | None) -> dict[str, Any]:
    interval = precision.of_task(work, pilot)
    return {
        "task": work.task,
        "marks": work.marks,
        "items": work.items,
        **amounts,
        "interval": interval._asdict() if interval else None,
    }


def _amounts(document: Mapping[str, Any]) -> Table:
    tasks = document["tasks"]
    keys = [key for key in _HEADINGS if key in _ALWAYS_SHOWN or any(task[key] for task in tasks)]
    decimals = 2 if (document["cost"] or 0) >= 1 else 4
    rows = [
        {"task": _label(each), **{_heading(key): _cell(key, each[key], decimals) for key in keys}}
        for each in (*tasks, {**document, "task": "in all"})
    ]
    return Table("Dry run: no model was loaded, and nothing was sent", rows, document["notes"])


def _label(entry: Mapping[str, Any]) -> str:
    marks = "; ".join(entry.get("marks", ()))
    return str(entry["task"]) + (marks and f" ({marks})")


def _heading(key: str) -> str:
    return _HEADINGS[key] + " (est.)" * (key in _ESTIMATES)


def _cell(key: str, value: float | None, decimals: int) -> str:
    if value is None:
        return "-"
    if key == "seconds":
        return str(timedelta(seconds=round(value)))
    return f"{value:,.{decimals}f}" if key == "cost" else f"{value:,}"


def _intervals(document: Mapping[str, Any]) -> Iterable[Table]:
    entries = [each for each in (*document["groups"], *document["tasks"]) if each["interval"]]
    rows = [{"task": each["task"], **_interval_cells(**each["interval"])} for each in entries]
    is_unforeseen = any(each["interval"]["margin"] is None for each in entries)
    notes = [*_OF_INTERVALS, *[_UNFORESEEN] * is_unforeseen]
    return [Table("The interval to expect", rows, notes)] if rows else []


def _interval_cells(
    metric: str, margin: float | None, subsets: Mapping[int, int | None]
) -> dict[str, str]:
    lacking = "-" if margin is None else "too few"
    return {
        "metric": metric,
        "at this size": "-" if margin is None else f"±{margin:.1f}",
        **{f"subset for ±{points}": str(size or lacking) for points, size in subsets.items()},
    }

"""What a published score says of how it was made."""

from collections.abc import Sequence
from typing import Any

from medtasks.runs.aspects import generation_settings, seed_of
from medtasks.runs.public import public_part
from medtasks.runs.task_run import TaskRun


def origin_of(tasks: Sequence[TaskRun]) -> dict[str, Any]:
    """Of a group, what its tasks share. None for what is unknown, or does not apply."""
    generating = [t for t in tasks if t.shots is not None and not t.spec.uses_likelihoods]
    first, *others = [public_part(generation_settings(task)) for task in generating] or [{}]
    decoding = {n: v for n, v in first.items() if all(each.get(n) == v for each in others)}
    file = tasks[0].saved.file
    return {
        "decoding": decoding or None,
        "seed": _shared([seed_of(task) for task in generating]),
        "repeats": _shared([task.record.repeats for task in generating]),
        "task_version": _shared([t.config.get("metadata", {}).get("version") for t in tasks]),
        "lm_eval": file.lm_eval_version,
        "transformers": file.transformers_version if "model_dtype" in file.config else None,
    }


def _shared(values: Sequence[Any]) -> Any:
    return values[0] if values and all(each == values[0] for each in values) else None

"""Saving new scores as the harness saves a run, so that every other command takes them."""

import re
from collections.abc import Iterator, Sequence
from pathlib import Path
from typing import Any

from medtasks.base.redaction import without_secrets
from medtasks.base.saving import save, save_run
from medtasks.harness.catalogue import SAVED_GROUPS
from medtasks.runs.results import Result
from medtasks.runs.saved_run import SavedRun
from medtasks.runs.scoring import as_results
from medtasks.runs.task_run import TaskRun


def save_scored(
    results: Sequence[Result], folder: Path, name: str | None, default_name: str
) -> Path:
    """A task without any reply is left out, and so are the groups that need it."""
    results = [result for result in results if all(part.items for part in result.parts)]
    tasks = [result.parts[0] for result in results if not result.group]
    source = tasks[0].run
    name = str(without_secrets(name or (source and source.file.name_of_model) or default_name))
    document = _document(results, tasks, source, name)
    samples = {task.spec.name: _samples(task) for task in tasks}
    confidential = [task.spec.name for task in tasks if task.is_credentialed]
    return save_run(_home(folder, name), "results", document, samples, confidential)


def copy_run(run: SavedRun, folder: Path, name: str) -> Path:
    """As it is, into the model's folder below `folder`. It returns the results file."""
    home = _home(folder, name)
    confidential = [s for s in run.tasks if TaskRun.of(run, s, None).is_credentialed]
    private = set(map(run.samples_path, confidential))
    # The results come last, as they make the files a run.
    for path in [*run.path.parent.glob(f"samples_*_{run.stamp}.jsonl"), run.path]:
        save(home / path.name, path.read_bytes(), private=path in private)
    return home / run.path.name


def _home(folder: Path, name: str) -> Path:
    """As the harness names a model's folder, so that the two can share one."""
    return folder / (re.sub(r"[\"<>:/|\\?*\[\]\s]+", "__", name).lstrip(".") or "_")


def _document(
    results: Sequence[Result], tasks: Sequence[TaskRun], source: SavedRun | None, name: str
) -> dict[str, Any]:
    document = as_results(results)
    for task in tasks:
        config = document["configs"][task.spec.name]
        metadata = task.config.get("metadata", {}) | config["metadata"]
        config |= without_secrets(task.config) | {"metadata": metadata}
    document |= {
        "n-shot": {task.spec.name: task.shots for task in tasks},
        "versions": {task.spec.name: task.spec.version for task in tasks},
        "group_subtasks": {each.name: each.group.members for each in results if each.group},
        "model_name": name,
        "config": {"model": "predictions", "model_args": {"model": name}},
    }
    if source:
        document[SAVED_GROUPS] = source.file.medtasks_groups
        document["config"] = without_secrets(source.file.config | {"model_args": source.arguments})
        document |= source.file.model_dump(
            include={"system_instruction", "fewshot_as_multiturn", "total_evaluation_time_seconds"}
            | {"lm_eval_version", "transformers_version"}
        )
    return document


def _samples(task: TaskRun) -> Iterator[dict[str, Any]]:
    for sample, answer in zip(task.samples, task.answers, strict=True):
        logged = sample.model_dump(exclude_defaults=True)
        outdated = {*logged.get("metrics", ()), *(key for key in logged if key.endswith("_stderr"))}
        scores = {name: answer.scores[name] for name in task.spec.metrics}
        kept = {key: value for key, value in logged.items() if key not in outdated}
        yield kept | {"metrics": list(scores)} | scores

"""Building the task that a YAML file describes."""

from pathlib import Path
from typing import Any

from medtasks.harness.bridge.install import install
from medtasks.harness.definition import define
from medtasks.harness.task.base import PackTask
from medtasks.harness.task.generation import GenerationTask
from medtasks.harness.task.judged import JudgedTask
from medtasks.harness.task.likelihood import LikelihoodTask
from medtasks.paths import tasks_path


class Task:
    """The `class` of a benchmark outside the pack, whose YAML then needs no path to it."""

    def __new__(cls, config: dict[str, Any]) -> Any:
        return build_task(config, tasks_path())

    def __init__(self, config: dict[str, Any]) -> None: ...


def build_task(config: dict[str, Any], tasks_folder: Path) -> PackTask:
    install()
    definition = define(config, tasks_folder)
    if definition.spec.uses_likelihoods:
        return LikelihoodTask(definition)
    return JudgedTask(definition) if definition.spec.is_judged else GenerationTask(definition)

"""Building the task that a pack YAML describes."""

from pathlib import Path
from typing import Any

from medtasks.harness.bridge.install import install
from medtasks.harness.task.base import PackTask
from medtasks.harness.task.generation import GenerationTask
from medtasks.harness.task.judged import JudgedTask
from medtasks.harness.task.likelihood import LikelihoodTask
from medtasks.task_spec import TaskSpec


def build_task(config: dict[str, Any], tasks_folder: Path) -> PackTask:
    install()
    spec = TaskSpec.from_config(config, tasks_folder)
    if spec.uses_likelihoods:
        return LikelihoodTask(config, spec)
    return JudgedTask(config, spec) if spec.is_judged else GenerationTask(config, spec)

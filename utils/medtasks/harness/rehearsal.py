"""`medtasks run` up to the point where it would load the model."""

from collections.abc import Sequence
from contextlib import ExitStack
from pathlib import Path
from typing import NamedTuple

from medtasks.harness import launch, preflight
from medtasks.harness.bridge import command
from medtasks.harness.bridge.groups import Groups
from medtasks.harness.bridge.patching import require_supported_harness
from medtasks.harness.plan import Workload, workload
from medtasks.harness.task.base import PackTask


class Plan(NamedTuple):
    workloads: Sequence[Workload]
    groups: Sequence[str]


def rehearse(flags: Sequence[str], data_dir: Path | None) -> Plan:
    require_supported_harness()
    _, config = launch.configured(flags, data_dir)
    preflight.check_output(config.output_path)
    backend = preflight.backend_without_weights(config.model, config.model_args, config.batch_size)
    manager = launch.task_manager(config)
    with ExitStack() as changes:
        loaded = command.load_ahead(manager, config.tasks, changes)
        Groups(loaded["groups"]).check()
        tasks = loaded["tasks"]
        ours = [task for task in tasks.values() if isinstance(task, PackTask)]
        preflight.check_tasks(ours, backend, config)
        changes.enter_context(command.without_progress_bars())
        works = [workload(name, task, backend, config) for name, task in tasks.items()]
    return Plan(works, list(loaded["groups"]))

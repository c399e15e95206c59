"""`medtasks run` up to the point where it would load the model."""

from collections.abc import Sequence
from contextlib import ExitStack
from typing import NamedTuple

from medtasks.harness import launch, preflight
from medtasks.harness.bridge import command
from medtasks.harness.plan import Workload, workload


class Plan(NamedTuple):
    workloads: Sequence[Workload]
    groups: Sequence[str]


def rehearse(order: launch.Order) -> Plan:
    config, (backend, manager) = order.config, launch.prepared(order)
    with ExitStack() as changes:
        loaded = command.load_ahead(manager, config.tasks, changes)
        preflight.check_loaded(loaded, backend, config)
        tasks = loaded["tasks"]
        changes.enter_context(command.without_progress_bars())
        works = [workload(name, task, backend, config) for name, task in tasks.items()]
    return Plan(works, list(loaded["groups"]))

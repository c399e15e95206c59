"""The pack's tasks, groups and tags, read from its YAML as the harness reads them."""

from collections.abc import Mapping, Set
from dataclasses import dataclass
from pathlib import Path

from lm_eval.tasks._yaml_loader import load_yaml

from medtasks.errors import MedtasksError
from medtasks.paths import tasks_path
from medtasks.task_spec import TaskSpec


@dataclass(frozen=True)
class GroupSpec:
    name: str
    members: tuple[str, ...]
    weighted_by_size: Mapping[str, bool]  # by aggregated metric


class Catalogue:
    def __init__(self, folder: Path | None = None, *, only: str = "*") -> None:
        """`only` names one benchmark."""
        folder = folder or tasks_path()
        self.tasks: dict[str, TaskSpec] = {}
        self.groups: dict[str, GroupSpec] = {}
        self.tags: dict[str, list[str]] = {}  # a tag stands for its tasks, and has no result
        for path in sorted(folder.glob(f"{only}/**/*.yaml")):
            config = load_yaml(path, resolve_func=False)
            if "group" in config:
                aggregates = config.get("aggregate_metric_list", [])
                self.groups[config["group"]] = GroupSpec(
                    config["group"],
                    tuple(config["task"]),
                    {entry["metric"]: entry["weight_by_size"] for entry in aggregates},
                )
            else:
                self.tasks[config["task"]] = TaskSpec.from_config(config, folder)
                tags = config.get("tag", [])
                for tag in [tags] if isinstance(tags, str) else tags:
                    self.tags.setdefault(tag, []).append(config["task"])

    def __contains__(self, name: str) -> bool:
        return name in self.tasks or name in self.groups or name in self.tags

    def leaves(self, name: str) -> list[TaskSpec]:
        """The task of that name, or the tasks of the group or tag of that name."""
        if name not in self:
            raise MedtasksError(f"There is no task {name!r}. `medtasks list` shows the names.")
        if name in self.tasks:
            return [self.tasks[name]]
        members = self.tags.get(name) or self.groups[name].members
        return [task for member in members for task in self.leaves(member)]

    def groups_made_of(self, tasks: Set[str]) -> list[GroupSpec]:
        """Those that have no other task."""

        def is_whole(name: str) -> bool:
            members = self.groups[name].members if name in self.groups else self.tags.get(name)
            return name in tasks if members is None else all(map(is_whole, members))

        return [group for name, group in self.groups.items() if is_whole(name)]

    def groups_within(self, name: str) -> list[GroupSpec]:
        """The group of that name and the groups below it; none for a task or a tag."""
        if name not in self.groups:
            return []
        group = self.groups[name]
        return [group, *(inner for member in group.members for inner in self.groups_within(member))]

"""The one index of tasks, groups and tags. It does not import the harness."""

import re
from collections.abc import Callable, Iterator, Mapping, Sequence, Set
from copy import copy
from dataclasses import dataclass
from functools import cache, partial
from pathlib import Path
from typing import Any

from pydantic import BaseModel, ValidationError

from medtasks.base.record import Record
from medtasks.errors import MedtasksError
from medtasks.harness.task_index import (
    INCLUDE_PATH,
    Config,
    benchmarks_in,
    configs_in,
    users_folders,
)
from medtasks.paths import tasks_path
from medtasks.task_spec import TaskSpec

SAVED_GROUPS = "medtasks_groups"  # in a results file: the groups that are not the pack's
USABLE_NAME = re.compile(r"\w[^/\\]*")  # files are named after tasks and groups


@dataclass(frozen=True)
class GroupSpec:
    name: str
    members: tuple[str, ...]
    weighted_by_size: Mapping[str, bool]  # by aggregated metric

    @classmethod
    def from_config(cls, config: Config) -> "GroupSpec":
        aggregates = config.get("aggregate_metric_list") or []
        return cls(
            config["group"],
            tuple(map(_name_of, config.get("task") or ())),
            {
                entry["metric"]: entry.get("weight_by_size", True)
                for entry in ([aggregates] if isinstance(aggregates, dict) else aggregates)
            },
        )


class _SavedGroups(BaseModel):
    groups: list[GroupSpec]


class _Specs(Mapping[str, TaskSpec]):
    """Each is built when it is first asked for, as that imports its benchmark's code."""

    def __init__(self, builders: Mapping[str, Callable[[], TaskSpec]]) -> None:
        self.builders = builders

    def __getitem__(self, name: str) -> TaskSpec:
        return self.builders[name]()

    def __contains__(self, name: object) -> bool:
        return name in self.builders

    def __iter__(self) -> Iterator[str]:
        return iter(self.builders)

    def __len__(self) -> int:
        return len(self.builders)


class Catalogue:
    def __init__(self, folder: Path | None = None, *, also: Sequence[Path] = ()) -> None:
        """Without a folder: the pack, MEDTASKS_INCLUDE_PATH and `also`."""
        builders: dict[str, Callable[[], TaskSpec]] = {}
        groups = []
        self.tags: dict[str, list[str]] = {}  # a tag stands for its tasks, and has no result
        for benchmark in _benchmarks(
            [folder] if folder else [tasks_path(), *users_folders(), *also]
        ):
            for config in configs_in(benchmark).values():
                if "group" in config:
                    groups.append(GroupSpec.from_config(config))
                elif is_task_of(config, benchmark) and config["task"] not in builders:
                    build = partial(TaskSpec.from_config, config, benchmark.parent)
                    builders[config["task"]] = cache(build)
                    tags = config.get("tag") or []
                    for tag in [tags] if isinstance(tags, str) else tags:
                        self.tags.setdefault(tag, []).append(config["task"])
        self.tasks = _Specs(builders)
        self.groups: dict[str, GroupSpec] = {}
        self._add_groups(groups)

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

    def one_of_each_benchmark(self) -> list[TaskSpec]:
        """A task's name opens with its benchmark's, so few have to be built."""
        by_opening = {name.partition("_")[0]: name for name in self.tasks}
        specs = (self.tasks[name] for name in by_opening.values())
        return list({spec.benchmark: spec for spec in specs}.values())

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

    def with_run(self, results: Mapping[str, Any]) -> "Catalogue":
        """A copy that also has the user's own tasks and groups of this results file.

        The file may be anyone's, so it only ever names code that this catalogue already has.
        """
        try:
            records = {
                name: Record.model_validate(record)
                for name, config in results.get("configs", {}).items()
                if (record := (config.get("metadata") or {}).get("medtasks"))
            }
            saved = _SavedGroups(groups=results.get(SAVED_GROUPS, [])).groups
        except ValidationError:
            raise MedtasksError(
                "The results file's record of its tasks is damaged. Use it as lm_eval wrote it."
            ) from None
        own = {
            name: cache(self._builder(name, record))
            for name, record in records.items()
            if record.benchmark or record.based_on or record.changed
        }
        extended = copy(self)
        extended.tasks = _Specs({**self.tasks.builders, **own})
        names = {group.name for group in saved}
        extended.groups = {n: group for n, group in self.groups.items() if n not in names}
        extended._add_groups(saved)
        return extended

    def _builder(self, name: str, record: Record) -> Callable[[], TaskSpec]:
        base = record.based_on or name
        if not USABLE_NAME.fullmatch(name):
            raise MedtasksError(f"{name!r} cannot be a task's name. Use the file as it was saved.")
        if base not in self.tasks and record.benchmark:
            raise MedtasksError(
                f"This run has {name}, of the benchmark {record.benchmark}, which is not part "
                f"of medtasks. If you trust its code, set {INCLUDE_PATH} to the folder that holds "
                f"{record.benchmark}/hooks.py, as --include_path was."
            )
        if base not in self.tasks:
            raise MedtasksError(f"{name} is based on {base}, which is unknown. Upgrade medtasks.")
        return lambda: self.tasks[base].varied(name, record.changed)

    def _add_groups(self, groups: list[GroupSpec]) -> None:
        """Not one that holds a task of the harness's: ours alone would give it another score."""
        waiting = {
            group.name: group
            for group in groups
            if group.members and group.name not in self and USABLE_NAME.fullmatch(group.name)
        }
        order = [*self.groups, *waiting]
        while ready := [n for n, group in waiting.items() if all(m in self for m in group.members)]:
            self.groups |= {name: waiting.pop(name) for name in ready}
        self.groups = {name: self.groups[name] for name in order if name in self.groups}


def is_task_of(config: Config, benchmark: Path) -> bool:
    return "class" in config and "task" in config and config.get("dataset_path") == benchmark.name


def _benchmarks(folders: list[Path]) -> list[Path]:
    """Of two with one name, the first."""
    by_name: dict[str, Path] = {}
    for folder in folders:
        for benchmark in benchmarks_in(folder):
            by_name.setdefault(benchmark.name, benchmark)
    return list(by_name.values())


def _name_of(member: str | Config) -> str:
    return member if isinstance(member, str) else str(member.get("group") or member.get("task"))

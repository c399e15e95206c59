"""Groups that hold the pack's tasks: checked before the run, then scored, marked and saved."""

from collections import Counter
from collections.abc import Callable, Iterator, Mapping
from contextlib import ExitStack
from dataclasses import asdict, replace
from functools import partial
from typing import Any

from lm_eval import evaluator_utils

from medtasks.base.settings import Settings
from medtasks.errors import first_few
from medtasks.harness.bridge.patching import replaced, required
from medtasks.harness.catalogue import USABLE_NAME, Catalogue, GroupSpec
from medtasks.harness.definition import refusal
from medtasks.harness.task.base import PackTask
from medtasks.log import warn_once
from medtasks.marks import marked
from medtasks.metrics.task_means import Member, with_shared_units
from medtasks.paths import tasks_path

_OF_THE_GROUP_ITSELF = ("task", "group_alias", "aggregate_metric_list")


class Groups:
    def __init__(self, loaded: Mapping[str, Any]) -> None:
        """`loaded` is the harness's groups by name."""
        self.names = list(loaded)
        self._groups = [group for group in loaded.values() if _pack_tasks(group)]
        self._pack = Catalogue(tasks_path())
        self._empty = [
            group
            for group in loaded.values()
            if not len(group) and any(str(name) in self._pack for name in _entries(group))
        ]
        self._users = [group for group in self._groups if not self._is_packs(group)]
        self._values: dict[str, Any] = {}  # each item's, by task, and then by metric and filter

    def check(self) -> None:
        for group in self._empty:  # the harness passes over a name that is not in a list
            raise refusal(f"The group {group.name}", "task", "Write its members as a list")
        for group in self._users:
            for key, reason in self._objections(group):
                raise refusal(f"The group {group.name}", key, reason)
            for entry in group.aggregate_metric_list or ():
                if lacking := _without(entry.metric, group):
                    warn_once(
                        f"The group {group.name}'s {entry.metric} leaves out {len(lacking):,} "
                        f"task(s) that have no such metric: {first_few(lacking, 10)}."
                    )

    def saved(self) -> list[dict[str, Any]]:
        """What `Catalogue.with_run` rebuilds the user's groups from."""
        return [asdict(_spec_of(group)) for group in self._users]

    def repair(self, tasks: Mapping[str, PackTask], repairs: ExitStack) -> None:
        if self._groups:  # a group is handed only its tasks' scores, and needs their items' too
            name = "_compute_task_aggregations"
            noting = partial(self._note_values, required(evaluator_utils, name, "raw_metrics"))
            repairs.enter_context(replaced(evaluator_utils, name, noting))
        for group in self._groups:
            stock = required(type(group), "aggregate", "task_metrics")
            repaired = partial(self._aggregate, stock, group, tasks)
            repairs.enter_context(replaced(group, "aggregate", repaired))

    def _note_values(self, stock: Callable[..., Any], task: Any, values: Any, *others: Any) -> Any:
        self._values[task.task_name] = values
        return stock(task, values, *others)

    def _aggregate(
        self, stock: Callable[..., Any], group: Any, tasks: Mapping[str, PackTask], scores: Any
    ) -> Any:
        """Only the pack's own groups leave a task out unwarned, as they do so by design."""
        members = [tasks[task.task_name] for task in _pack_tasks(group)]
        if self._is_packs(group):
            metrics = _spec_of(group).weighted_by_size.keys()
            scored = {task.task_name: task for task in members if metrics & task.spec.metrics}
            group = replace(group, _children=scored) if scored else group
        result = stock(group, scores)
        for entry in group.aggregate_metric_list or ():
            if isinstance(result.get(key := f"{entry.metric}_stderr,none"), float):
                result[key] = with_shared_units(result[key], self._members(group, entry, scores))
        records = [task.record for task in members]
        result["alias"] = marked(result["alias"], records, limited=False)
        return result

    def _members(self, group: Any, entry: Any, scores: Any) -> list[Member]:
        """The pack's tasks in one mean. The harness's own have a weight, but share no unit."""
        metric, every = entry.metric, group.get_all_tasks()
        having = [task for task in every if f"{metric},none" in scores.get(task.task_name, {})]
        weights = [scores[t.task_name]["sample_len"] if entry.weight_by_size else 1 for t in having]
        return [
            Member(
                weight / sum(weights),
                scores[task.task_name][f"{metric}_stderr,none"],
                task.spec.metrics[metric].summed,
                self._values[task.task_name][metric, "none"],
                list(map(task.spec.ties, task.scored_items)),
            )
            for task, weight in zip(having, weights, strict=True)
            if isinstance(task, PackTask)
        ]

    def _is_packs(self, group: Any) -> bool:
        packs, given = self._pack.groups.get(group.name), _spec_of(group)
        if packs is None:
            return False
        members = {task for name in packs.members for task in self._pack.tags.get(name, [name])}
        return (members, packs.weighted_by_size) == (set(given.members), given.weighted_by_size)

    def _objections(self, group: Any) -> Iterator[tuple[str, str]]:
        if group.name in self._pack or not USABLE_NAME.fullmatch(group.name):
            yield "group", "Give it a name of its own, with no slash"
        yield from _objections_to_means(group)
        yield from _objections_to_members(group)
        wanted = Settings.from_metadata(group.metadata or {})
        for key in sorted(wanted.model_fields_set):
            if any(getattr(t.settings, key) != getattr(wanted, key) for t in _pack_tasks(group)):
                yield (
                    f"metadata.{key}",
                    "The harness does not pass it on. Set it on each member, or with --metadata",
                )


def _objections_to_means(group: Any) -> Iterator[tuple[str, str]]:
    for entry in group.aggregate_metric_list or ():
        lacking = _without(entry.metric, group)
        if entry.aggregation != "mean":
            yield "aggregation", "The harness would take the mean whatever function it names"
        if len(lacking) == len(group.get_all_tasks()):
            known = dict.fromkeys(name for t in _pack_tasks(group) for name in t.spec.metrics)
            yield "metric", f"No task in it has {entry.metric}, only {first_few([*known], 10)}"
        is_ours = len(lacking) < len(_pack_tasks(group))
        if is_ours and entry.filter_list is not None and "none" not in entry.filter_list:
            yield "filter_list", "medtasks' metrics stand under the filter `none`. Add that"


def _objections_to_members(group: Any) -> Iterator[tuple[str, str]]:
    """Of two tasks with one name the harness runs the last, and reports it as both."""
    entries = _entries(group)
    named = Counter(each if isinstance(each, str) else str(each.get("task")) for each in entries)
    ways: dict[str, object] = {}
    for task in _pack_tasks(group):
        way = (task.spec.changed, task.config.num_fewshot, task.settings)
        if named[task.task_name] > 1 or ways.setdefault(task.task_name, way) != way:
            yield (
                "task",
                f"It has {task.task_name} twice, and the harness would run only the last. "
                "Give one a name of its own, in a file that includes the task",
            )
    for entry in entries:
        if isinstance(entry, dict) and entry.get("group") in group:  # not one defined in place
            for key in filter(entry.__contains__, _OF_THE_GROUP_ITSELF):
                yield key, f"The harness ignores it on {entry['group']}. Give that another name"


def _entries(group: Any) -> list[Any]:
    return list((group._config.task if group._config else None) or ())


def _spec_of(group: Any) -> GroupSpec:
    weights = {entry.metric: entry.weight_by_size for entry in group.aggregate_metric_list or ()}
    return GroupSpec(group.name, tuple(group.child_names), weights)


def _pack_tasks(group: Any) -> list[PackTask]:
    return [task for task in group.get_all_tasks() if isinstance(task, PackTask)]


def _without(metric: str, group: Any) -> list[str]:
    return [task.task_name for task in _pack_tasks(group) if metric not in task.spec.metrics]

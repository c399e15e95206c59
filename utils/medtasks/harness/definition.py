"""From what the harness hands a task, with the user's overrides, to a task of a benchmark."""

from copy import deepcopy
from dataclasses import replace
from pathlib import Path
from typing import Any, NamedTuple

from medtasks.base.record import Record
from medtasks.base.redaction import without_secrets
from medtasks.errors import MedtasksError
from medtasks.harness import task_keys
from medtasks.harness.catalogue import USABLE_NAME, Catalogue, is_task_of
from medtasks.harness.task_index import (
    INCLUDE_PATH,
    Config,
    benchmarks_in,
    configs_in,
    is_benchmark,
    is_in_pack,
    users_folders,
)
from medtasks.harness.task_keys import CHANGE_THE_PROTOCOL, THE_BENCHMARKS_OWN, value_of
from medtasks.task_spec import TaskSpec

# The harness hands these to the members of a group that `--tasks` names by its file.
_OF_A_GROUP = ("group_alias", "aggregate_metric_list")
_OF_GENERATION = ("generation_kwargs", "chat_generation_kwargs")


class Definition(NamedTuple):
    config: dict[str, Any]  # the benchmark's own, but for the user's honoured keys
    spec: TaskSpec
    users_generation: dict[str, dict[str, Any]]  # by key, to go over the benchmark's own

    def record(self) -> Record:
        """What `Catalogue.with_run` rebuilds the task from. It holds no path."""
        spec = self.spec
        benchmark = None if is_in_pack(spec.folder) else spec.benchmark
        return Record(benchmark=benchmark, based_on=spec.based_on, changed=dict(spec.changed))


def refusal(subject: str, key: str, reason: str) -> MedtasksError:
    return MedtasksError(f"{subject} cannot take this `{key}`. {reason}.")


def define(handed: Config, tasks_folder: Path) -> Definition:
    given = {key: value for key, value in handed.items() if key not in _OF_A_GROUP}
    source = Path(given["metadata"].get("config_source", "inline"))
    benchmark = _benchmark_of(given, source, tasks_folder)
    files = {p: c for p, c in configs_in(benchmark).items() if is_task_of(c, benchmark)}
    # Under `- task: <a group>`, the harness gives every member that group's name.
    name = given["task"] = files.get(source.resolve(), given)["task"]
    if not (isinstance(name, str) and USABLE_NAME.fullmatch(name)):
        raise refusal(
            source.name, "task", "Give one name with no slash. In a group, write `- task: <name>`"
        )
    for key, reason in task_keys.objections(given):
        raise refusal(name, key, reason)
    base = _base_of(given, list(files.values()), tasks_folder)
    changed: dict[str, Any] = {
        key: value_of(given, key) or ""
        for key in CHANGE_THE_PROTOCOL
        if value_of(given, key) != value_of(base, key)
        # A group's generation settings pass by its log-likelihood tasks, as --gen_kwargs does.
        and not (key in _OF_GENERATION and value_of(base, "output_type") != "generate_until")
    }
    if changed.get("doc_to_text") == "":
        raise refusal(name, "doc_to_text", "It is empty")
    noted = {key: without_secrets(v) if key in _OF_GENERATION else v for key, v in changed.items()}
    spec = TaskSpec.from_config(base, benchmark.parent).varied(name, noted)
    if spec.based_on:
        spec = replace(spec, version=given["metadata"].get("version", spec.version))
        if given.get("task_alias") == base.get("task_alias"):  # it came with the include
            given.pop("task_alias", None)
    config = {
        **task_keys.DEFAULTS,
        **{key: base[key] for key in (*THE_BENCHMARKS_OWN, *_OF_GENERATION) if key in base},
        **{
            key: value
            for key, value in given.items()
            if key in task_keys.HONOURED and key not in _OF_GENERATION and value is not None
        },
    }
    generation = {key: dict(changed.get(key) or {}) for key in _OF_GENERATION}
    return Definition(deepcopy(config), spec, generation)


def _benchmark_of(given: Config, source: Path, tasks_folder: Path) -> Path:
    """The pack's of that name; or the user's, around or beside the task's file."""
    name, source = str(given.get("dataset_path")), source.resolve()
    nearby = [*source.parents, source.parent / name] if source.is_file() else []
    named = [each for folder in users_folders() for each in benchmarks_in(folder)]
    own = [each for each in (*nearby, *named) if each.name == name and is_benchmark(each)]
    packs = tasks_folder / name
    if packs.name == name and is_benchmark(packs):
        if own and own[0] != packs and source.is_relative_to(own[0]):
            raise MedtasksError(f"{own[0]} has the name of a medtasks benchmark. Rename it.")
        return packs
    if not own:
        raise refusal(
            str(given["task"]),
            "dataset_path",
            f"It must name a benchmark: one of the pack's, or a folder {name}/ with hooks.py that "
            f"holds this task's file or is in {INCLUDE_PATH}",
        )
    return own[0]


def _base_of(given: Config, tasks: list[Config], tasks_folder: Path) -> Config:
    """The benchmark's task of this name, or else the one that it differs least from."""

    def differing(task: Config, keys: Any) -> list[str]:
        return [key for key in keys if value_of(given, key) != value_of(task, key)]

    name = given["task"]
    namesakes = [task for task in tasks if task["task"] == name]
    if not tasks or (not namesakes and name in Catalogue(tasks_folder)):
        raise refusal(
            name,
            "task",
            "Its name is taken" if tasks else "Its benchmark's folder holds no task's YAML",
        )
    base = min(
        namesakes or tasks,
        key=lambda task: [
            len(differing(task, keys))
            for keys in (["dataset_name"], THE_BENCHMARKS_OWN, CHANGE_THE_PROTOCOL)
        ],
    )
    for key in differing(base, THE_BENCHMARKS_OWN):
        raise refusal(name, key, THE_BENCHMARKS_OWN[key])
    return base

"""The harness's own `run` command, with the pack included and checked before the model loads."""

import argparse
import re
from collections.abc import Mapping, Sequence
from contextlib import ExitStack
from pathlib import Path
from typing import Any, NamedTuple, NoReturn

import lm_eval.utils
from lm_eval._cli.run import Run
from lm_eval.config.evaluate_config import EvaluatorConfig
from lm_eval.tasks import TaskManager
from lm_eval.tasks._index import TaskIndex

from medtasks.base.redaction import DiscreetArguments, without_secrets
from medtasks.base.same_model import digest, distinguishing
from medtasks.errors import MedtasksError
from medtasks.harness import preflight
from medtasks.harness.bridge import command
from medtasks.harness.bridge.api_failures import discreet_failures
from medtasks.harness.bridge.backends.api import ApiBackend
from medtasks.harness.bridge.groups import Groups
from medtasks.harness.bridge.keeping.journal import Journal
from medtasks.harness.bridge.patching import require_supported_harness
from medtasks.harness.task_index import is_benchmark, users_folders
from medtasks.log import logger
from medtasks.marks import FAILED, marks_of
from medtasks.paths import tasks_path

_OUR_CLASSES = ("_entry.Task", "medtasks.harness.build.Task")
_DEFAULT_OUTPUT = "results"
_USAGE = """medtasks run [OPTIONS] <lm_eval's flags, which follow>

  --dry-run          Make every check and count the requests, but send nothing
  --like RUN         With --dry-run: estimate tokens and time from a pilot run
  --price IN,OUT     With --dry-run: the cost, at these prices for a million tokens
  --data-dir DIR     The data root, in place of MEDTASKS_DATA
  --fresh            Start over, where an unfinished run would resume
  --tables           Print every table, not only the scorecard
  --json             Print JSON
  --no-prefix-reuse  Read the prompt again for each option, as lm_eval does"""
_WHAT_IS_ASKED = (
    *("model", "limit", "samples", "num_fewshot", "seed", "gen_kwargs"),
    *("system_instruction", "apply_chat_template", "fewshot_as_multiturn"),
)


class Finished(NamedTuple):
    results_file: Path | None  # None on every rank but the first
    has_pack_scores: bool
    benchmarks: Sequence[Path]  # whose code has run, wherever the user keeps it


class _Parser(argparse.ArgumentParser):
    def error(self, message: str) -> NoReturn:
        raise MedtasksError(f"{message.rstrip('.')}. See `medtasks run --help`.")


def launch(
    flags: Sequence[str], data_dir: Path | None, *, reuse_prefixes: bool, fresh: bool = False
) -> Finished:
    require_supported_harness()
    lm_eval.utils.setup_logging()
    arguments, config = configured(flags, data_dir)
    defaults = {"reuse_prefixes": reuse_prefixes, "chooses_concurrency": True}
    config.metadata = defaults | config.metadata
    preflight.check_output(config.output_path)
    backend = preflight.backend_without_weights(config.model, config.model_args, config.batch_size)
    manager = task_manager(config)
    # Other tasks load when they always do, as some shuffle by the seed that the run sets.
    ours = [each for each in config.tasks if _is_ours(each, manager.task_index)]
    with ExitStack() as changes:
        loaded = command.load_ahead(manager, ours, changes)
        Groups(loaded["groups"]).check()
        preflight.check_tasks(loaded["tasks"].values(), backend, config)
        for task in loaded["tasks"].values():
            task.check_judge()
        if isinstance(backend, ApiBackend):
            changes.enter_context(discreet_failures(config.model_args))
            if ours == config.tasks:
                command.do_without_torch(changes)
        journal = _journal(config)
        if fresh:
            journal.discard()
        journal.read()
        with journal.in_use():
            saved, has_pack_tasks = command.execute(arguments, config, manager, changes)
    marks = marks_of((task.record for task in loaded["tasks"].values()), limited=False)
    if any(mark.label == FAILED.label for mark in marks):
        logger.warning("The same command asks again for the failed requests alone.")
    elif saved:  # the model behind its name may be another by the next run
        journal.discard()
    benchmarks = sorted({task.spec.folder for task in loaded["tasks"].values()})
    return Finished(saved, has_pack_tasks and not config.predict_only, benchmarks)


def _journal(config: Any) -> Journal:
    """Commands that ask the same of the same model have one name, however they reach the model."""
    metadata = {n: v for n, v in config.metadata.items() if n not in config.model_args}
    asked = {name: getattr(config, name) for name in _WHAT_IS_ASKED}
    parts = [sorted(map(str, config.tasks)), distinguishing(config.model_args), metadata, asked]
    return Journal(Path(config.output_path), digest(parts))


def configured(flags: Sequence[str], data_dir: Path | None) -> tuple[argparse.Namespace, Any]:
    parser = _Parser()
    commands = parser.add_subparsers(dest="command")
    Run.create(commands)
    commands.choices["run"].usage = _USAGE
    try:
        arguments = parser.parse_args(["run", *flags])
        in_file = EvaluatorConfig.load_yaml_config(arguments.config) if arguments.config else {}
        arguments.log_samples = True
        arguments.output_path = (
            arguments.output_path or in_file.get("output_path") or _DEFAULT_OUTPUT
        )
        arguments.model_args = DiscreetArguments(arguments.model_args or {})
        config = command.quiet_config(arguments)
    except (ValueError, TypeError) as error:
        raise MedtasksError(" ".join(str(error).split())) from None
    if not config.tasks:
        raise MedtasksError("Name the tasks with --tasks. `medtasks list` shows the pack's.")
    config.model_args = DiscreetArguments(config.model_args)
    # The harness copies the model's arguments into each task's metadata, which it saves.
    hidden = without_secrets(config.model_args)
    config.metadata = {
        name: hidden[name] if name in hidden and value is config.model_args[name] else value
        for name, value in config.metadata.items()
    } | ({"data_dir": str(data_dir)} if data_dir else {})
    return arguments, config


def task_manager(config: Any) -> Any:
    """The harness's task manager. It expands the patterns in `config.tasks`."""
    given = config.include_path or []
    users = [Path(each).resolve() for each in (given if isinstance(given, list) else [given])]
    paths = list(dict.fromkeys([tasks_path(), *users_folders(), *users]))
    asked = [config.tasks] if isinstance(config.tasks, str) else config.tasks
    names = [name for part in asked for name in part.split(",")]
    with command.sharing_the_index():
        unknown = [name for name in names if not _is_packs(name)]
        index = TaskIndex.build(paths) if unknown else {}
        manager = TaskManager(
            include_path=paths,
            # Indexing the harness's thousands of files takes most of its start.
            include_defaults=not all(_is_ours(name, index) for name in unknown),
            metadata=config.metadata,
        )
    try:
        command.expand_patterns(config, manager)
    except ValueError as error:
        raise MedtasksError(f"{error}. `medtasks list` shows the pack's names.") from None
    return manager


def _is_packs(name: str) -> bool:
    """Every name in the pack, and so every pattern of such names, opens with its benchmark's."""
    opening = re.match(r"[a-z0-9]+(?=_|$)", name)
    return bool(opening and not name.endswith(".yaml") and is_benchmark(tasks_path() / opening[0]))


def _is_ours(asked: Any, index: Mapping[str, Any]) -> bool:
    """Whether a name, a group's member or a file's contents stands for medtasks' tasks alone."""
    if isinstance(asked, str):
        entry = index.get(asked)
        return entry is not None and _is_ours(entry.cfg or {"task": list(entry.tags)}, index)
    if kind := asked.get("class"):
        name = kind if isinstance(kind, str) else f"{kind.__module__}.{kind.__name__}"
        return name.endswith(_OUR_CLASSES)
    members = asked.get("task")
    if isinstance(members, list):
        return all(_is_ours(member, index) for member in members)
    entry = index.get(str(members or asked.get("group")))  # a member with overrides
    return entry is not None and entry.cfg != asked and _is_ours(entry.name, index)

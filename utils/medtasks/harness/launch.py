"""The harness's own `run` command, with the pack included and checked before the model loads."""

import argparse
import logging
import os
import re
from collections.abc import Mapping, Sequence
from contextlib import ExitStack
from dataclasses import fields
from pathlib import Path
from typing import Any, NamedTuple, NoReturn

import lm_eval.utils
from lm_eval._cli.run import Run
from lm_eval.config.evaluate_config import DICT_KEYS, EvaluatorConfig
from lm_eval.tasks import TaskManager
from lm_eval.tasks._index import TaskIndex

from medtasks.base.redaction import DiscreetArguments, without_secrets
from medtasks.base.same_model import digest, distinguishing
from medtasks.base.settings import Settings
from medtasks.errors import MedtasksError
from medtasks.harness import preflight
from medtasks.harness.arguments import parsed_model_arguments
from medtasks.harness.bridge import command
from medtasks.harness.bridge.api_failures import discreet_failures
from medtasks.harness.bridge.backends import backend_for
from medtasks.harness.bridge.backends.api import ApiBackend
from medtasks.harness.bridge.backends.base import Backend
from medtasks.harness.bridge.keeping.journal import Journal
from medtasks.harness.bridge.patching import require_supported_harness
from medtasks.harness.bridge.progress import one_bar
from medtasks.harness.main_tasks import ALL, main_tasks
from medtasks.harness.task_index import is_benchmark, users_folders
from medtasks.log import logger
from medtasks.marks import FAILED, marks_of
from medtasks.paths import tasks_path

_OUR_CLASSES = ("_entry.Task", "medtasks.harness.build.Task")
_DEFAULT_OUTPUT = "results"
_USAGE = """medtasks run [OPTIONS] <lm_eval's flags, which follow>

  --tasks all        Each benchmark's main tasks, as far as the back end and the data allow
  --repeats K        Ask each item K times
  --dry-run          Make every check and count the requests, but send nothing
  --like RUN         With --dry-run: estimate tokens and time from a pilot run
  --price IN,OUT     The cost, at these prices for a million tokens
  --data-dir DIR     The data root, in place of MEDTASKS_DATA
  --fresh            Start over, where an unfinished run would resume
  --tables           Print every table, not only the scorecard
  --json             Print JSON
  --no-prefix-reuse  Read the prompt again for each option"""
_WHAT_IS_ASKED = (
    *("model", "limit", "samples", "num_fewshot", "seed", "gen_kwargs"),
    *("system_instruction", "apply_chat_template", "fewshot_as_multiturn"),
)


class Order(NamedTuple):
    """A run as it was asked for. Only a program sets the fields that have defaults."""

    arguments: argparse.Namespace
    config: Any
    lm: Any = None  # a model that is loaded already, in place of the config's
    name: str | None = None  # the model's
    only_ours: bool = False
    journal_folder: Path | None = None  # where the output's does not last


class Finished(NamedTuple):
    results_file: Path | None  # None on every rank but the first
    has_pack_scores: bool
    benchmarks: Sequence[Path]  # whose code has run, wherever the user keeps it


class _Parser(argparse.ArgumentParser):
    def error(self, message: str) -> NoReturn:
        raise MedtasksError(f"{message.rstrip('.')}. See `medtasks run --help`.")


def launch(order: Order, *, fresh: bool = False) -> Finished:
    config = order.config
    defaults = {
        "reuse_prefixes": True,
        "continuous_batching": "auto",
        "chooses_concurrency": order.lm is None,
    }
    config.metadata = defaults | config.metadata
    backend, manager = prepared(order)
    # Other tasks load when they always do, as some shuffle by the seed that the run sets.
    ours = [each for each in config.tasks if _is_ours(each, manager.task_index)]
    others = [each for each in config.tasks if each not in ours]
    if others and order.only_ours:
        raise MedtasksError(f"This takes only medtasks' tasks. Give lm_eval {others[0]}.")
    with ExitStack() as changes:
        loaded = command.load_ahead(manager, ours, changes)
        preflight.check_loaded(loaded, backend, config, [n for n in others if isinstance(n, str)])
        for task in loaded["tasks"].values():
            task.check_judge()
        if is_api := isinstance(backend, ApiBackend):
            changes.enter_context(discreet_failures(config.model_args))
            if not others:
                command.do_without_torch(changes)
        if order.name:
            changes.enter_context(command.naming_the_model(order.name))
        # A model in memory may have been trained by the next call, with nothing to show it.
        journal = _journal(order) if order.lm is None or is_api else None
        if journal:
            if fresh:
                journal.discard()
            journal.read()
            changes.enter_context(journal.in_use())
        changes.enter_context(command.without_progress_bars())
        changes.enter_context(one_bar(loaded["tasks"].values()))
        saved, has_pack_tasks = command.execute(order.arguments, config, manager, order.lm, changes)
    marks = marks_of((task.record for task in loaded["tasks"].values()), limited=False)
    if any(mark.label == FAILED.label for mark in marks):
        logger.warning("The same command asks again for the failed requests alone.")
    elif saved and journal:  # the model behind its name may be another by the next run
        journal.discard()
    benchmarks = sorted({task.spec.folder for task in loaded["tasks"].values()})
    return Finished(saved, has_pack_tasks and not config.predict_only, benchmarks)


def prepared(order: Order) -> tuple[Backend, Any]:
    """The back end, and the harness's task manager. `config.tasks` is then spelt out."""
    config = order.config
    preflight.check_output(config.output_path)
    if order.lm is None:
        backend = preflight.backend_without_weights(
            config.model, config.model_args, config.batch_size
        )
    else:
        backend = backend_for(order.lm)
        backend.settings = Settings.from_metadata(config.model_args)
    given = config.include_path or []
    users = [Path(each).resolve() for each in (given if isinstance(given, list) else [given])]
    asked = [config.tasks] if isinstance(config.tasks, str) else config.tasks
    names = [name for part in asked for name in part.split(",")]
    if ALL in names:
        preflight.check_chat(backend, config)  # before any download
        names = [name for name in names if name != ALL]
        names[:0] = main_tasks(backend, Settings.from_metadata(config.metadata), names, users)
    config.tasks = names
    return backend, _task_manager(config, users, only_ours=order.only_ours)


def _journal(order: Order) -> Journal:
    """Commands that ask the same of the same model have one name, however they reach the model."""
    config = order.config
    metadata = {n: v for n, v in config.metadata.items() if n not in config.model_args}
    asked = {name: getattr(config, name) for name in _WHAT_IS_ASKED}
    parts = [sorted(map(str, config.tasks)), distinguishing(config.model_args), metadata, asked]
    return Journal(order.journal_folder or Path(config.output_path), digest(parts))


def show_only_warnings(order: Order) -> None:
    """Of the harness's log, unless LMEVAL_LOG_LEVEL or --verbosity asks for more."""
    lm_eval.utils.setup_logging(order.config.verbosity or logging.WARNING)


def as_parsed(options: Mapping[str, Any]) -> dict[str, Any]:
    """A program's values for the flags, as the harness's parser would have left them."""

    def parsed(name: str, value: Any) -> Any:
        if name in DICT_KEYS and value:
            return parsed_model_arguments(value) if isinstance(value, str) else dict(value)
        return os.fspath(value) if isinstance(value, os.PathLike) else value

    found = {name: parsed(name, value) for name, value in options.items()}
    if isinstance(weights := (found.get("model_args") or {}).get("pretrained", ""), os.PathLike):
        found["model_args"]["pretrained"] = os.fspath(weights)
    elif not isinstance(weights, str):
        raise MedtasksError("Give a model in memory as `model`, in place of the back end's name.")
    return found


def configured(
    flags: Sequence[str], settings: Mapping[str, Any], options: Mapping[str, Any] | None = None
) -> Order:
    """`settings` go over --metadata, unless they are None. `options` are flags by name."""
    require_supported_harness()
    parser = _Parser()
    commands = parser.add_subparsers(dest="command")
    Run.create(commands)
    commands.choices["run"].usage = _USAGE
    try:
        arguments = parser.parse_args(["run", *flags])
        known = {field.name for field in fields(EvaluatorConfig)}
        if unknown := [name for name in options or () if name not in known]:
            raise MedtasksError(f"There is no option `{unknown[0]}`. See `medtasks run --help`.")
        vars(arguments).update(options or {})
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
        raise MedtasksError("Give --tasks all, or some of the names that `medtasks list` shows.")
    config.model_args = DiscreetArguments(config.model_args)
    # The harness copies the model's arguments into each task's metadata, which it saves.
    hidden = without_secrets(config.model_args)
    config.metadata = {
        name: hidden[name] if name in hidden and value is config.model_args[name] else value
        for name, value in config.metadata.items()
    } | {
        name: os.fspath(value) if isinstance(value, os.PathLike) else value
        for name, value in settings.items()
        if value is not None
    }
    return Order(arguments, config)


def _task_manager(config: Any, users: Sequence[Path], *, only_ours: bool) -> Any:
    """It expands the patterns in `config.tasks`."""
    paths = list(dict.fromkeys([tasks_path(), *users_folders(), *users]))
    with command.sharing_the_index():
        unknown = [name for name in config.tasks if not _is_packs(name)]
        index = TaskIndex.build(paths) if unknown else {}
        manager = TaskManager(
            include_path=paths,
            # Indexing the harness's thousands of files takes most of its start.
            include_defaults=not (only_ours or all(_is_ours(name, index) for name in unknown)),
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

"""The harness's own `run` command, with the pack included and checked before the model loads."""

import argparse
import re
import sys
from collections.abc import Sequence
from contextlib import ExitStack
from pathlib import Path
from typing import Any, NamedTuple, NoReturn

import lm_eval.evaluator
import lm_eval.tasks
import lm_eval.utils
from lm_eval._cli.run import Run
from lm_eval.config.evaluate_config import EvaluatorConfig
from lm_eval.tasks import TaskManager

from medtasks.errors import MedtasksError
from medtasks.harness import preflight
from medtasks.harness.bridge.api_failures import discreet_failures
from medtasks.harness.bridge.backends.api import ApiBackend
from medtasks.harness.bridge.keeping.journal import Journal
from medtasks.harness.bridge.keeping.output import results_file
from medtasks.harness.bridge.patching import replaced, require_supported_harness, required
from medtasks.harness.task.base import PackTask
from medtasks.paths import tasks_path
from medtasks.redaction import DiscreetArguments, without_secrets
from medtasks.same_model import digest, distinguishing

_DEFAULT_OUTPUT = "results"
_USAGE = "medtasks run [--data-dir DIR] [--fresh] [--json] [--no-prefix-reuse] <lm_eval's flags>"
_WHAT_IS_ASKED = (
    *("model", "limit", "samples", "num_fewshot", "seed", "gen_kwargs"),
    *("system_instruction", "apply_chat_template", "fewshot_as_multiturn"),
)


class Finished(NamedTuple):
    results_file: Path | None  # None on every rank but the first
    has_pack_scores: bool


class _Parser(argparse.ArgumentParser):
    def error(self, message: str) -> NoReturn:
        raise MedtasksError(f"{message.rstrip('.')}. See `medtasks run --help`.")


def launch(
    flags: Sequence[str], data_dir: Path | None, *, reuse_prefixes: bool, fresh: bool = False
) -> Finished:
    require_supported_harness()
    lm_eval.utils.setup_logging()
    arguments, config = _configured(flags, data_dir)
    config.metadata = {"reuse_prefixes": reuse_prefixes} | config.metadata
    preflight.check_output(config.output_path)
    backend = preflight.backend_without_weights(config.model, config.model_args, config.batch_size)
    manager, pack_names = _index(config)
    with ExitStack() as changes:
        tasks = _load_ahead(manager, pack_names, changes)
        preflight.check_tasks(tasks, backend, config, changes)
        if isinstance(backend, ApiBackend):
            changes.enter_context(discreet_failures(config.model_args))
            if pack_names == config.tasks:
                _do_without_torch(changes)
        journal = _journal(config)
        if fresh:
            journal.discard()
        journal.read()
        with journal.in_use():
            saved = _execute(arguments, config, manager, changes)
    if saved:  # the model behind its name may be another by the next run
        journal.discard()
    return Finished(saved, bool(tasks) and not config.predict_only)


def _journal(config: Any) -> Journal:
    """Commands that ask the same of the same model share one, however they reach the model."""
    metadata = {n: v for n, v in config.metadata.items() if n not in config.model_args}
    asked = {name: getattr(config, name) for name in _WHAT_IS_ASKED}
    command = [sorted(map(str, config.tasks)), distinguishing(config.model_args), metadata, asked]
    output = Path(config.output_path)
    return Journal(output.parent if output.suffix == ".json" else output, digest(command))


def _configured(flags: Sequence[str], data_dir: Path | None) -> tuple[argparse.Namespace, Any]:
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
        # With --config the harness prints its settings, and among them the model's key.
        with replaced(EvaluatorConfig, "__repr__", lambda _self: f"Config: {arguments.config}"):
            config = EvaluatorConfig.from_cli(arguments)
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


def _index(config: Any) -> tuple[Any, list[Any]]:
    """The task manager, and the pack's share of `config.tasks`, whose patterns it expands."""
    users = [Path(config.include_path).resolve()] if config.include_path else []
    paths = list(dict.fromkeys([tasks_path(), *users]))
    asked = [config.tasks] if isinstance(config.tasks, str) else config.tasks
    manager = TaskManager(
        include_path=paths,
        # Indexing the harness's thousands of files takes most of its start.
        include_defaults=not all(_is_packs(name) for part in asked for name in part.split(",")),
        metadata=config.metadata,
    )
    try:
        with replaced(lm_eval.tasks, "TaskManager", lambda **_options: manager):
            config.process_tasks(config.metadata)
    except ValueError as error:
        raise MedtasksError(f"{error}. `medtasks list` shows the pack's names.") from None
    return manager, [name for name in config.tasks if isinstance(name, str) and _is_packs(name)]


def _is_packs(name: str) -> bool:
    """Every name in the pack, and so every pattern of such names, opens with its benchmark's."""
    opening = re.match(r"[a-z0-9]+(?=_|$)", name)
    is_file = name.endswith(".yaml")
    return bool(opening and not is_file and (tasks_path() / opening[0] / "hooks.py").is_file())


def _load_ahead(manager: Any, names: Sequence[str], changes: ExitStack) -> list[PackTask]:
    """Other tasks load when they always do, as some shuffle by the seed that the run sets."""
    stock = manager.load
    built, tasks = {}, []
    for name in names:
        loaded = stock([name])
        groups = loaded["groups"]
        built[name] = [groups[name]] if name in groups else list(loaded["tasks"].values())
        tasks += [task for task in loaded["tasks"].values() if isinstance(task, PackTask)]

    def load(asked: Sequence[Any]) -> Any:
        parts = [built.get(each, [each]) if isinstance(each, str) else [each] for each in asked]
        return stock([each for part in parts for each in part])

    try:
        load(names)
    except ValueError as error:
        raise MedtasksError(f"{error}. Name only one of the two.") from None
    changes.enter_context(replaced(manager, "load", load))
    return tasks


def _do_without_torch(changes: ExitStack) -> None:
    """The harness imports torch to seed it and to describe this machine, which runs no model."""
    stock = required(lm_eval.evaluator, "add_env_info")

    def add_env_info(results: dict[str, Any]) -> None:
        with (
            replaced(lm_eval.utils, "is_torch_available", lambda: False),
            replaced(
                lm_eval.utils, "is_transformers_available", lambda: "transformers" in sys.modules
            ),
        ):
            stock(results)
        results["pretty_env_info"] = "N/A (the model ran behind an API)"

    changes.enter_context(replaced(lm_eval.evaluator, "add_env_info", add_env_info))
    changes.enter_context(replaced(lm_eval.evaluator, "set_torch_seed", lambda _seed: None))


def _execute(
    arguments: argparse.Namespace, config: Any, manager: Any, changes: ExitStack
) -> Path | None:
    stock = required(lm_eval.evaluator, "simple_evaluate")
    trackers = []

    def simple_evaluate(**options: Any) -> Any:
        results = stock(**options)
        if results is not None:
            results["config"] = without_secrets(results["config"])
            trackers.append(options["evaluation_tracker"])
        return results

    changes.enter_context(replaced(lm_eval, "simple_evaluate", simple_evaluate))
    changes.enter_context(replaced(EvaluatorConfig, "from_cli", lambda _arguments: config))
    changes.enter_context(replaced(EvaluatorConfig, "process_tasks", lambda *_given: manager))
    arguments.func(arguments)
    if not trackers:
        return None
    if not (path := results_file(trackers[0])).is_file():
        raise MedtasksError(
            f"The harness could not save the results in {path.parent}. See its log."
        )
    return path

"""The changes with which `medtasks run` drives the harness's own `run` command."""

import argparse
import subprocess
import sys
from collections.abc import Sequence
from contextlib import AbstractContextManager, ExitStack
from pathlib import Path
from typing import Any, cast

import lm_eval.api.task
import lm_eval.evaluator
import lm_eval.tasks
import lm_eval.tasks._index
import lm_eval.utils
from lm_eval.config.evaluate_config import EvaluatorConfig
from lm_eval.loggers.evaluation_tracker import GeneralConfigTracker
from lm_eval.loggers.utils import get_commit_from_path

from medtasks.base.redaction import unprintable, without_secrets
from medtasks.errors import MedtasksError
from medtasks.harness.bridge.keeping.output import hide_generation_keys, results_file
from medtasks.harness.bridge.patching import replaced, required
from medtasks.harness.task_index import benchmarks_in, configs_in
from medtasks.paths import tasks_path


def quiet_config(arguments: argparse.Namespace) -> Any:
    """With --config the harness prints its settings, and among them the model's key."""
    arguments.gen_kwargs = unprintable(arguments.gen_kwargs or {})
    with replaced(EvaluatorConfig, "__repr__", lambda _self: f"Config: {arguments.config}"):
        config = EvaluatorConfig.from_cli(arguments)
    config.gen_kwargs = config.gen_kwargs and unprintable(config.gen_kwargs)
    return config


def sharing_the_index() -> AbstractContextManager[None]:
    """The harness's index then takes the pack's files as the catalogue has read them."""
    stock = required(lm_eval.tasks._index, "load_yaml", "path", "resolve_func")
    read = {p: c for each in benchmarks_in(tasks_path()) for p, c in configs_in(each).items()}

    def load_yaml(path: Path, *, resolve_func: bool, **options: Any) -> Any:
        if path in read and not resolve_func:
            return dict(read[path])
        return stock(path, resolve_func=resolve_func, **options)

    return replaced(lm_eval.tasks._index, "load_yaml", load_yaml)


def without_progress_bars() -> AbstractContextManager[None]:
    """While tasks build their requests."""
    return replaced(lm_eval.api.task, "tqdm", lambda docs, **_bar: docs)


def naming_the_model(name: str) -> AbstractContextManager[None]:
    """In the results and their folder, where the harness would take one of its arguments."""
    return replaced(GeneralConfigTracker, "_get_model_name", staticmethod(lambda _arguments: name))


def expand_patterns(config: Any, manager: Any) -> None:
    with replaced(lm_eval.tasks, "TaskManager", lambda **_options: manager):
        config.process_tasks(config.metadata)


def load_ahead(manager: Any, ours: Sequence[Any], changes: ExitStack) -> Any:
    """The run then gets these very tasks. Each of `ours` is a name, or a file's contents."""
    stock = manager.load
    built = []
    for each in ours:
        loaded = stock([each])
        outermost = list(loaded["groups"].values())[:1]
        built.append(outermost or list(loaded["tasks"].values()))

    def load(asked: Sequence[Any]) -> Any:
        parts = [built[ours.index(each)] if each in ours else [each] for each in asked]
        return stock([each for part in parts for each in part])

    changes.enter_context(replaced(manager, "load", load))
    try:
        return load(ours)
    except ValueError as error:
        raise MedtasksError(f"{error}. Name only one of the two.") from None


def do_without_torch(changes: ExitStack) -> None:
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


def _commit_here() -> str | None:
    """As the harness finds it, less git's "fatal: not a git repository" on the screen."""
    try:
        described = subprocess.check_output(
            ["git", "describe", "--always"], stderr=subprocess.DEVNULL
        )
    except (OSError, subprocess.CalledProcessError):
        return cast(str | None, get_commit_from_path(Path.cwd()))
    return described.strip().decode()


def execute(
    arguments: argparse.Namespace, config: Any, manager: Any, lm: Any, changes: ExitStack
) -> tuple[Path | None, bool]:
    """The results file, on the first rank, and whether it holds a task of ours.

    `lm` is a model that is loaded already, or None.
    """
    stock = required(lm_eval.evaluator, "simple_evaluate")
    trackers = []
    metadata: list[dict[str, Any]] = []

    def simple_evaluate(**options: Any) -> Any:
        results = stock(**options if lm is None else options | {"model": lm})
        if results is not None:
            results["config"] = without_secrets(results["config"])
            if lm is not None:
                results["config"]["in_memory"] = True
            hide_generation_keys(results)
            trackers.append(options["evaluation_tracker"])
            metadata.extend(each.get("metadata") or {} for each in results["configs"].values())
        return results

    changes.enter_context(replaced(lm_eval.evaluator, "get_git_commit_hash", _commit_here))
    changes.enter_context(replaced(lm_eval, "simple_evaluate", simple_evaluate))
    changes.enter_context(replaced(EvaluatorConfig, "from_cli", lambda _arguments: config))
    changes.enter_context(replaced(EvaluatorConfig, "process_tasks", lambda *_given: manager))
    arguments.func(arguments)
    if not trackers:
        return None, False
    if not (path := results_file(trackers[0])).is_file():
        raise MedtasksError(
            f"The harness could not save the results in {path.parent}. See its log."
        )
    return path, any("medtasks" in each for each in metadata)

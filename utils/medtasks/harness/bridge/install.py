"""Stepping between the harness and its model, for the pack's requests alone.

docs/bridge.md lists the repairs. Requests of other tasks reach the model as they would
without the pack.
"""

import inspect
import os
import sys
from collections.abc import Callable, Iterator, Mapping
from contextlib import ExitStack
from dataclasses import replace
from functools import cache, partial, wraps
from itertools import product
from pathlib import Path
from traceback import walk_stack
from typing import Any

import lm_eval.evaluator
from lm_eval.api.model import CachingLM

from medtasks.base.redaction import without_secrets
from medtasks.base.settings import Settings
from medtasks.data.images import ImageFile
from medtasks.errors import JudgeDownError, ServiceError
from medtasks.harness.bridge.api_failures import discreet_log
from medtasks.harness.bridge.asking import Model
from medtasks.harness.bridge.backends import backend_for, identity
from medtasks.harness.bridge.backends.api import ApiBackend
from medtasks.harness.bridge.backends.base import Backend
from medtasks.harness.bridge.dispatch import Tasks, likelihoods, replies
from medtasks.harness.bridge.groups import Groups
from medtasks.harness.bridge.keeping.journal import current_journal, keeping_for_a_resume
from medtasks.harness.bridge.keeping.model_cache import ModelCache
from medtasks.harness.bridge.keeping.output import (
    add_reply_details,
    hide_generation_keys,
    output_folder,
    watch_saving,
)
from medtasks.harness.bridge.keeping.rescue import samples_of, save_unscored
from medtasks.harness.bridge.keeping.store import Store, keep_private
from medtasks.harness.bridge.patching import replaced, require_supported_harness, required
from medtasks.harness.bridge.weights_and_biases import repair_sample_tables
from medtasks.harness.catalogue import SAVED_GROUPS
from medtasks.harness.decoding import DEFAULT_SEED
from medtasks.harness.definition import refusal
from medtasks.harness.fitting import naming_what_would_run
from medtasks.harness.ranks import on_first_rank
from medtasks.harness.task.base import PackTask
from medtasks.harness.task.generation import GenerationTask
from medtasks.log import forget_warnings


def install() -> None:
    """Called whenever a pack task loads."""
    if bridge_is_on():
        require_supported_harness()
        _wrap_evaluate()


def bridge_is_on() -> bool:
    return os.environ.get("MEDTASKS_BRIDGE") != "0"


@cache
def _wrap_evaluate() -> None:
    stock = required(lm_eval.evaluator, "evaluate", "lm", "task_dict")

    @wraps(stock)
    def evaluate(*args: Any, **kwargs: Any) -> Any:
        given = inspect.signature(stock).bind(*args, **kwargs).arguments
        tasks = {task.task_name: task for task in _pack_tasks(given["task_dict"])}
        forget_warnings()
        if not (tasks and bridge_is_on()):
            return stock(*args, **kwargs)
        # Only the caller knows --output_path and --seed. It is `simple_evaluate`, which is already
        # running when the first task loads, and so cannot be wrapped.
        caller = sys._getframe(1).f_locals
        tracker, seed = caller.get("evaluation_tracker"), caller.get("torch_random_seed")
        groups = Groups(given["task_dict"].get("groups", {}))
        run = partial(stock, *args, **kwargs)
        seed = DEFAULT_SEED if seed is None else seed
        lm = given["lm"]
        backend = backend_for(lm.lm if isinstance(lm, CachingLM) else lm)
        with naming_what_would_run(given["task_dict"], backend):
            results = _bridged(run, lm, tasks, groups, tracker, seed)
        _hide_the_commands_keys()
        return results

    lm_eval.evaluator.evaluate = evaluate
    repair_sample_tables()


def _hide_the_commands_keys() -> None:
    """`lm_eval` goes on to print its --gen_kwargs and to log them. A program's own stay whole."""
    for frame, _line in walk_stack(None):
        if frame.f_globals.get("__name__") == "lm_eval._cli.run":
            settings = getattr(frame.f_locals.get("cfg"), "gen_kwargs", None) or {}
            settings.update(without_secrets(settings))


def _pack_tasks(tree: object) -> Iterator[PackTask]:
    """From the flat task dictionary, or the older nested one."""
    if isinstance(tree, PackTask):
        yield tree
    elif isinstance(tree, Mapping):
        for branch in tree.values():
            yield from _pack_tasks(branch)


def _bridged(
    evaluate: Callable[[], Any], lm: Any, tasks: Tasks, groups: Groups, tracker: Any, seed: int
) -> Any:
    groups.check()
    with ExitStack() as repairs:
        groups.repair(tasks, repairs)
        output = getattr(tracker, "output_path", None)
        if output and not current_journal.get() and _is_paid_and_uncached(lm):
            repairs.enter_context(keeping_for_a_resume(Path(output)))
        _connect(lm, tasks, seed, repairs)
        try:
            results = evaluate()
        except JudgeDownError as error:
            own = [{name: samples_of(task) for name, task in tasks.items()}]
            save = partial(save_unscored, tasks, groups, output_folder(tracker))
            raise JudgeDownError(f"{error} {on_first_rank(lm, own, save)}") from None
        except ServiceError as error:
            if isinstance(lm, CachingLM) or current_journal.get():
                raise
            raise ServiceError(
                f"{error} `medtasks run`, or --use_cache, keeps the responses between tries."
            ) from None
    if results is not None:  # on the first rank
        for name, task in tasks.items():
            if isinstance(task, GenerationTask):
                task.warn_of_invalid(results["results"].get(name, {}))
        hide_generation_keys(results)
        samples = results.get("samples") or {}
        for name in tasks.keys() & samples.keys():
            add_reply_details(samples[name])
            for sample in samples[name]:
                sample["doc"] = tasks[name].as_scored(sample["doc"])
        if users := groups.saved():
            results[SAVED_GROUPS] = users
        is_only_copy = samples and not current_journal.get()
        watch_saving(
            tracker,
            lambda: save_unscored(tasks, groups, None, [samples]) if is_only_copy else "",
            [name for name, task in tasks.items() if task.is_confidential],
        )
    return results


def _is_paid_and_uncached(lm: Any) -> bool:
    return not isinstance(lm, CachingLM) and isinstance(backend_for(lm), ApiBackend)


def _connect(lm: Any, tasks: Tasks, seed: int, repairs: ExitStack) -> None:
    bare = lm.lm if isinstance(lm, CachingLM) else lm
    _share_items_on_cpus(bare, repairs)
    backend = backend_for(bare)
    backend.settings, backend.seed = _settings_of_the_model(tasks), seed
    backend.is_confidential = any(task.is_confidential for task in tasks.values())
    if backend.is_confidential and isinstance(lm, CachingLM):
        keep_private(lm.cache_db)
    model = Model(backend, _stores(lm, backend), {n: _images(t) for n, t in tasks.items()})
    for task in tasks.values():
        task.check_backend(backend)
        task.check_judge()
        repairs.enter_context(replaced(task, "backend", backend))
    if isinstance(backend, ApiBackend):
        repairs.enter_context(discreet_log(backend.secrets(), withholds=backend.is_confidential))
    for method, route in (("generate_until", replies), ("loglikelihood", likelihoods)):
        stock = getattr(lm, method)
        repairs.enter_context(replaced(lm, method, partial(route, model, tasks, stock)))


def _images(task: PackTask) -> Mapping[str, ImageFile]:
    if not task.is_confidential:
        return task.data.images
    return {name: replace(each, is_confidential=True) for name, each in task.data.images.items()}


def _settings_of_the_model(tasks: Tasks) -> Settings:
    first, *others = tasks.values()
    keys = (
        *("max_retries", "num_concurrent", "enable_thinking", "chat_template_args"),
        "image_max_side",
    )
    for task, key in product(others, keys):
        if getattr(task.settings, key) != getattr(first.settings, key):
            raise refusal("One task alone", f"metadata.{key}", "Give it in --model_args")
    return first.settings


def _share_items_on_cpus(lm: Any, repairs: ExitStack) -> None:
    """The `hf` back ends share them only among GPUs; on CPUs every process would do them all."""
    accelerator = getattr(lm, "accelerator", None)
    if accelerator and accelerator.device.type == "cpu" and lm.world_size == 1:
        repairs.enter_context(replaced(lm, "_rank", accelerator.process_index))
        repairs.enter_context(replaced(lm, "_world_size", accelerator.num_processes))


def _stores(lm: Any, backend: Backend) -> list[Store]:
    journal, is_cached = current_journal.get(), isinstance(lm, CachingLM)
    if not (journal or is_cached):
        return []
    model = backend.identity()
    return [
        *([journal.of_model(identity.key(model))] if journal else []),
        *([ModelCache(lm.dbdict, model)] if is_cached else []),
    ]

"""Stepping between the harness and its model, for the pack's requests alone.

docs/bridge.md lists the repairs. Requests of other tasks reach the model as they would
without the pack.
"""

import inspect
import os
import sys
from collections.abc import Callable, Iterator, Mapping
from contextlib import ExitStack, nullcontext
from functools import cache, partial, wraps
from typing import Any

import lm_eval.evaluator
from lm_eval.api.group import Group
from lm_eval.api.instance import Instance
from lm_eval.api.model import CachingLM

from medtasks.completion import details_of
from medtasks.errors import JudgeDownError, ServiceError
from medtasks.harness.api_failures import discreet_log, explaining_failures
from medtasks.harness.asking import Model, require_some_reply
from medtasks.harness.backends import backend_for, identity
from medtasks.harness.backends.api import ApiBackend
from medtasks.harness.backends.base import Backend
from medtasks.harness.backends.routing import answered_apart
from medtasks.harness.fit import replaced, require_supported_harness, required
from medtasks.harness.groups import aggregate_with_repairs
from medtasks.harness.keeping.journal import current_journal
from medtasks.harness.keeping.model_cache import ModelCache
from medtasks.harness.keeping.output import add_reply_details, output_folder, watch_saving
from medtasks.harness.keeping.rescue import samples_of, save_unscored
from medtasks.harness.keeping.store import Store
from medtasks.harness.ranks import on_first_rank, share_items_on_cpus
from medtasks.harness.tally import served_models
from medtasks.harness.task import PackTask
from medtasks.log import forget_warnings, warn_once

Tasks = Mapping[str, PackTask]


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
        # Only the caller, `simple_evaluate`, knows --output_path.
        tracker = sys._getframe(1).f_locals.get("evaluation_tracker")
        groups = given["task_dict"].get("groups", {})
        return _bridged(partial(stock, *args, **kwargs), given["lm"], tasks, groups, tracker)

    lm_eval.evaluator.evaluate = evaluate


def _pack_tasks(tree: object) -> Iterator[PackTask]:
    """From the flat task dictionary, or the older nested one."""
    if isinstance(tree, PackTask):
        yield tree
    elif isinstance(tree, Mapping):
        for branch in tree.values():
            yield from _pack_tasks(branch)


def _bridged(
    evaluate: Callable[[], Any], lm: Any, tasks: Tasks, groups: Mapping[str, Any], tracker: Any
) -> Any:
    with ExitStack() as repairs:
        _connect(lm, tasks, repairs)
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
                f"{error} `medtasks run`, or --use_cache, keeps the replies between tries."
            ) from None
    if results is not None:  # on the first rank
        samples = results.get("samples") or {}
        for name in tasks.keys() & samples.keys():
            add_reply_details(samples[name])
        is_only_copy = samples and not current_journal.get()
        watch_saving(
            tracker, lambda: save_unscored(tasks, groups, None, [samples]) if is_only_copy else ""
        )
    return results


def _connect(lm: Any, tasks: Tasks, repairs: ExitStack) -> None:
    bare = lm.lm if isinstance(lm, CachingLM) else lm
    share_items_on_cpus(bare, repairs)
    backend = backend_for(bare)
    backend.settings = next(iter(tasks.values())).settings
    model = Model(backend, _stores(lm, backend))
    for task in tasks.values():
        task.check_backend(backend)
        repairs.enter_context(replaced(task, "backend", backend))
    if isinstance(backend, ApiBackend):
        repairs.enter_context(discreet_log(backend.secrets()))
    for method in ("generate_until", "loglikelihood"):
        stock = getattr(lm, method)
        repairs.enter_context(replaced(lm, method, partial(_route, model, tasks, stock)))
    aggregate: Callable[..., Any] = required(Group, "aggregate", "task_metrics")
    repairs.enter_context(replaced(Group, "aggregate", aggregate_with_repairs(aggregate)))


def _stores(lm: Any, backend: Backend) -> list[Store]:
    journal, is_cached = current_journal.get(), isinstance(lm, CachingLM)
    if not (journal or is_cached):
        return []
    model = backend.identity()
    return [
        *([journal.of_model(identity.key(model))] if journal else []),
        *([ModelCache(lm.dbdict, model)] if is_cached else []),
    ]


def _route(
    model: Model,
    tasks: Tasks,
    stock: Callable[[list[Instance]], list[Any]],
    requests: list[Instance],
) -> list[Any]:
    ours: list[Any] = []

    def answer(name: str | None, batch: list[Instance]) -> list[Any]:
        if name is None:
            is_api = isinstance(model.backend, ApiBackend)
            with explaining_failures(model.backend.lm.base_url) if is_api else nullcontext():
                return stock(batch)
        answers = tasks[name].ask(model, batch)
        ours.extend(answers)
        return answers

    answers = answered_apart(
        requests, lambda request: request.task_name if request.task_name in tasks else None, answer
    )
    require_some_reply(ours, "this run")
    if len(served := served_models(map(details_of, ours))) > 1:
        warn_once(
            f"The model that the service names changed during this run: {', '.join(served)}. "
            "The scores mix their replies; each sample says which gave it."
        )
    return answers

"""Answering all of a run's requests of one type: the pack's task by task, and others' as ever."""

from collections.abc import Callable, Mapping, Sequence
from contextlib import nullcontext
from typing import Any

from lm_eval.api.instance import Instance

from medtasks.completion import details_of
from medtasks.harness.bridge.allowance import Allowance
from medtasks.harness.bridge.api_failures import explaining_failures
from medtasks.harness.bridge.asking import Model, require_some_reply, require_some_reply_of_many
from medtasks.harness.bridge.backends.api import ApiBackend
from medtasks.harness.bridge.backends.routing import answered_apart
from medtasks.harness.task.base import PackTask
from medtasks.harness.task.generation import GenerationTask
from medtasks.harness.task.likelihood import LikelihoodTask
from medtasks.harness.task.tally import served_models
from medtasks.log import warn_once

Tasks = Mapping[str, PackTask]
Ask = Callable[[list[Instance]], Sequence[Any]]


def likelihoods(model: Model, tasks: Tasks, stock: Ask, requests: list[Instance]) -> list[Any]:
    ours = {name: task for name, task in tasks.items() if isinstance(task, LikelihoodTask)}

    def ask(name: str, batch: list[Instance]) -> Sequence[Any]:
        try:
            return model.loglikelihood(batch, ours[name].data.images)
        except NotImplementedError:
            raise ours[name].no_likelihoods(model.backend) from None

    return _by_task(model, ours, stock, requests, ask)


def replies(model: Model, tasks: Tasks, stock: Ask, requests: list[Instance]) -> list[Any]:
    ours = {name: task for name, task in tasks.items() if isinstance(task, GenerationTask)}
    allowance = Allowance(model)

    def ask(name: str, batch: list[Instance]) -> Sequence[Any]:
        given = allowance.ask(batch, ours[name].data.images, ours[name].reasoning_tokens)
        require_some_reply_of_many(given, name)
        return given

    answers = _by_task(model, ours, stock, requests, ask)
    allowance.agree_with_other_ranks()
    for name, task in ours.items():
        places = [place for place, request in enumerate(requests) if request.task_name == name]
        asked, given = ([each[place] for place in places] for each in (requests, answers))
        final = allowance.completed(asked, given, task.data.images, task.reasoning_tokens)
        for place, reply in zip(places, final, strict=True):
            answers[place] = reply
        task.note_reasoning(allowance.model_reasons)
    own = [answer for answer, each in zip(answers, requests, strict=True) if each.task_name in ours]
    require_some_reply(own, "this run")
    if len(served := served_models(map(details_of, own))) > 1:
        warn_once(
            f"The model that the service names changed during this run: {', '.join(served)}. "
            "The scores mix their replies; each sample says which gave it."
        )
    return answers


def _by_task(
    model: Model,
    ours: Tasks,
    stock: Ask,
    requests: list[Instance],
    ask: Callable[[str, list[Instance]], Sequence[Any]],
) -> list[Any]:
    def answer(name: str | None, batch: list[Instance]) -> Sequence[Any]:
        if name is not None:
            model.backend.settings = ours[name].settings  # a group may set them task by task
            return ask(name, batch)
        is_api = isinstance(model.backend, ApiBackend)
        with explaining_failures(model.backend.lm.base_url) if is_api else nullcontext():
            return stock(batch)

    return answered_apart(
        requests, lambda request: request.task_name if request.task_name in ours else None, answer
    )

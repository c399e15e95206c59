"""Answering all of a run's requests of one type: the pack's by its repairs, and others' as ever."""

from collections.abc import Callable, Mapping, Sequence
from contextlib import nullcontext
from typing import Any

from lm_eval.api.instance import Instance

from medtasks.base.completion import Completion, details_of
from medtasks.harness.bridge.allowance import Allowance
from medtasks.harness.bridge.api_failures import explaining_failures
from medtasks.harness.bridge.asking import Model
from medtasks.harness.bridge.backends.api import ApiBackend
from medtasks.harness.bridge.backends.routing import answered_apart
from medtasks.harness.bridge.rejections import require_some_reply
from medtasks.harness.ranks import is_first_rank
from medtasks.harness.task.base import PackTask
from medtasks.harness.task.generation import GenerationTask
from medtasks.harness.task.judged import JudgedTask
from medtasks.harness.task.likelihood import LikelihoodTask
from medtasks.judge.ahead import Ahead
from medtasks.log import release_warnings
from medtasks.scoring.losses import most_served

Tasks = Mapping[str, PackTask]
Ask = Callable[[list[Instance]], Sequence[Any]]


def likelihoods(model: Model, tasks: Tasks, stock: Ask, requests: list[Instance]) -> list[Any]:
    ours = {name: task for name, task in tasks.items() if isinstance(task, LikelihoodTask)}

    def ask(batch: list[Instance]) -> Sequence[Any]:
        try:
            return model.loglikelihood(batch)
        except NotImplementedError:
            raise ours[batch[0].task_name].no_likelihoods(model.backend) from None

    return _in_lots(model, ours, stock, requests, ask)


def replies(model: Model, tasks: Tasks, stock: Ask, requests: list[Instance]) -> list[Any]:
    ours = {name: task for name, task in tasks.items() if isinstance(task, GenerationTask)}
    places = [place for place, request in enumerate(requests) if request.task_name in ours]

    def hand_to_judge(request: Instance, reply: Completion) -> None:
        task = ours[request.task_name]
        if isinstance(task, JudgedTask) and not task.predicts_only and is_first_rank():
            judging.add(task.grade_ahead, (request.doc, reply))

    tokens = {name: task.reasoning_tokens for name, task in ours.items()}
    allowance = Allowance(model, tokens, hand_to_judge)
    with Ahead() as judging:
        answers = _in_lots(model, ours, stock, requests, allowance.ask)
        allowance.agree_with_other_ranks()
        own = allowance.completed(*([each[p] for p in places] for each in (requests, answers)))
    for place, reply in zip(places, own, strict=True):
        answers[place] = reply
    served = most_served(map(details_of, own))
    for task in ours.values():
        task.note_model(allowance.model_reasons, served)
    require_some_reply(own, "this run")
    return answers


def _in_lots(
    model: Model, ours: Tasks, stock: Ask, requests: list[Instance], ask: Ask
) -> list[Any]:
    """A lot for each of our tasks, or one for all where there is a queue, and one for the rest."""

    def lot(request: Instance) -> str | None:
        if request.task_name not in ours:
            return None
        return str(next(iter(ours)) if model.backend.has_queue else request.task_name)

    def answer(name: str | None, batch: list[Instance]) -> Sequence[Any]:
        if name is not None:
            model.backend.settings = ours[name].settings  # a group may set them task by task
            return ask(batch)
        is_api = isinstance(model.backend, ApiBackend)
        with explaining_failures(model.backend.lm.base_url) if is_api else nullcontext():
            return stock(batch)

    release_warnings()
    return answered_apart(requests, lot, answer)

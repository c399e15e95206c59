"""`medtasks score --reread`: the scores, had each invalid reply said plainly what it chose."""

from collections.abc import Callable, Sequence
from dataclasses import replace
from typing import TYPE_CHECKING

from medtasks.base.record import Record
from medtasks.choices import labelled, lettered
from medtasks.data.source import Item
from medtasks.errors import MedtasksError
from medtasks.log import logger
from medtasks.replies.answer import answer_of
from medtasks.runs.judging import checked_judge
from medtasks.runs.results import Result
from medtasks.runs.task_run import TaskRun
from medtasks.task_spec import TaskSpec

if TYPE_CHECKING:
    from medtasks.judge.client import Judge

SUFFIX = "_reread"


def with_rereading(
    tasks: Sequence[TaskRun], results_of: Callable[[Sequence[TaskRun]], list[Result]]
) -> list[Result]:
    """The figures by rule stay as they are."""
    with_options = list(filter(_has_options, tasks))
    if not with_options:
        raise MedtasksError("None of these tasks reads a choice from its responses. Drop --reread.")
    judge = checked_judge()
    again = [_reread(task, judge) if task in with_options else task for task in tasks]
    noted = [task.anew(noted=new.record) for task, new in zip(tasks, again, strict=True)]
    return [
        replace(by_rule, beside={m + SUFFIX: with_judge.estimates[m] for m in by_rule.metrics[:1]})
        if not set(with_judge.parts) <= set(tasks)
        else by_rule
        for by_rule, with_judge in zip(results_of(noted), results_of(again), strict=True)
    ]


def _has_options(task: TaskRun) -> bool:
    spec = task.spec
    if spec.uses_likelihoods or "invalid_rate" not in spec.metrics or spec.judge_decides:
        return False
    if not (
        spec.is_rotated
        or all(len(sample.filtered_resps) == spec.repeats for sample in task.samples)
    ):
        return False
    return any(_answers_to(spec, sample.doc) for sample in task.samples)


def _answers_to(spec: TaskSpec, item: Item) -> list[str]:
    """Each as a reply that the rules read."""
    options = spec.hooks.options(item)
    return spec.hooks.words(item) or [labelled(options, letter) for letter in lettered(options)]


def _reread(task: TaskRun, judge: "Judge") -> TaskRun:
    from medtasks.judge.rereading import Unread, reread

    spec = task.spec
    unread = {
        (place, turn): Unread(spec.hooks.stem(part.item), answers, reply)
        for place, answer in enumerate(task.answers)
        for turn, part in enumerate(answer.parts)
        if answer_of(reply := str(part.response)) and part.is_invalid
        if (answers := _answers_to(spec, part.item))
    }
    verdicts = dict(zip(unread, reread(judge, list(unread.values())), strict=True))
    replies = [[part.response for part in answer.parts] for answer in task.answers]
    for (place, turn), (position, _) in verdicts.items():
        if position is not None:
            replies[place][turn] = f"Answer: {unread[place, turn].answers[position]}"
    if failures := sum(verdict.failed for verdict in verdicts.values()):
        logger.warning(
            f"{spec.name}: the judge's reading of {failures:,} of {len(verdicts):,} invalid "
            "responses was itself unreadable, so those stay invalid."
        )
    said = {
        "judge": judge.endpoint.model,
        "asked": len(verdicts),
        "read": sum(verdict.position is not None for verdict in verdicts.values()),
        "failures": failures,
    }
    samples = [
        sample.model_copy(update={"filtered_resps": texts})
        for sample, texts in zip(task.samples, replies, strict=True)
    ]
    return task.anew(samples, Record(reread=said))

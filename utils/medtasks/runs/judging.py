"""Adding a judge's verdicts to replies that are already there."""

from collections.abc import Callable, Sequence
from dataclasses import replace
from typing import TYPE_CHECKING

from medtasks.answers import answer_to
from medtasks.base.record import Record
from medtasks.data.folder import DataFolder, data_root
from medtasks.errors import MedtasksError
from medtasks.log import warn_once
from medtasks.runs.task_run import TaskRun

if TYPE_CHECKING:
    from medtasks.judge.client import Judge


def checked_judge() -> "Judge":
    from medtasks.judge.client import Judge  # most commands never need the chat client
    from medtasks.judge.endpoint import Endpoint

    judge = Judge(Endpoint.from_environment())
    judge.check()
    return judge


def with_verdicts(
    tasks: Sequence[TaskRun], may_lack: Callable[[TaskRun], bool] = lambda _task: True
) -> list[TaskRun]:
    """For the judged tasks that have none yet."""
    return _with_new_verdicts(
        tasks,
        lambda task: may_lack(task) and any("verdict" not in each.doc for each in task.samples),
    )


def with_fresh_verdicts(tasks: Sequence[TaskRun]) -> list[TaskRun]:
    """For every task that has a protocol for a judge, whatever verdicts it holds."""
    tasks = [replace(task, spec=task.spec.with_judge()) for task in tasks]
    if not any(task.spec.is_judged for task in tasks):
        raise MedtasksError("None of these tasks has a protocol for a judge. Drop --judge.")
    return _with_new_verdicts(tasks, lambda task: bool(task.items))


def _with_new_verdicts(tasks: Sequence[TaskRun], wants: Callable[[TaskRun], bool]) -> list[TaskRun]:
    wanting = [task for task in tasks if task.spec.is_judged and wants(task)]
    if not wanting:
        return list(tasks)
    judge = checked_judge()
    return [_judged(task, judge) if task in wanting else task for task in tasks]


def _judged(task: TaskRun, judge: "Judge") -> TaskRun:
    from medtasks.judge.grading import grade, submitted

    spec = task.spec
    wording = spec.wording(DataFolder(data_root(task.data_dir), spec.benchmark))
    answers = [answer_to(spec, sample.doc, sample.response()) for sample in task.samples]
    verdicts, said = grade(judge, spec.name, spec.hooks, wording, submitted(answers))
    for warning in wording.warnings():
        warn_once(warning)
    samples = [
        sample.model_copy(update={"doc": sample.doc | {"verdict": verdicts[sample.doc["id"]]}})
        for sample in task.samples
    ]
    by = Record(judge=judge.endpoint.model, judge_wording=wording.origin, items_scored=len(samples))
    return task.anew(samples, said.joined(by))

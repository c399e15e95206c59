"""Reading a file of replies that were made without the harness."""

from collections import defaultdict
from collections.abc import Mapping, Sequence
from pathlib import Path

from medtasks.base.settings import Settings
from medtasks.data.fields import Identifier, OptionalIdentifier, TextOrEmpty
from medtasks.data.rows import Row, read_rows
from medtasks.errors import BadDataError, MedtasksError, first_few
from medtasks.log import logger, warn_once
from medtasks.runs.saved_run import Sample
from medtasks.runs.task_run import TaskRun
from medtasks.scoring.losses import counted_in
from medtasks.scoring.task_data import TaskData
from medtasks.task_spec import TaskSpec


class Prediction(Row):
    id: Identifier
    reply: TextOrEmpty
    task: OptionalIdentifier = None  # needed only where tasks of a group share an id

    def identity(self) -> str:
        return f"id {self.id}" + (f" in {self.task}" if self.task else "")


def read_predictions(
    name: str,
    specs: Sequence[TaskSpec],
    path: Path,
    data_dir: Path | None,
    *,
    allow_missing: bool,
    judge: bool,
) -> list[TaskRun]:
    data = {spec.name: TaskData(spec, Settings(data_dir=data_dir)) for spec in specs}
    replies = _replies_by_task(path, read_rows(path, Prediction), data)
    if not any(replies.values()):
        raise MedtasksError(f"{path}: no id belongs to {name}. Check the ids and --task.")
    missing = [
        f"{item['id']} ({task})"
        for task, task_data in data.items()
        for item in task_data.items
        if item["id"] not in replies[task]
    ]
    if missing and not allow_missing:
        raise MedtasksError(
            f"{path}: no response for {len(missing):,} item(s): {first_few(missing)}. "
            "Add their rows, or pass --allow-missing for a partial score over the rest."
        )
    tasks = []
    for spec in specs:
        task_data, given = data[spec.name], replies[spec.name]
        total = len(task_data.items)
        task_data.keep([item for item in task_data.items if item["id"] in given])
        for warning in task_data.warnings():
            warn_once(warning)
        if judge or spec.is_judged:
            task_data.wording()  # on first use, this downloads the judge's prompt
        pairs = [(item, given[item["id"]]) for item in task_data.items]
        samples = [
            Sample(doc_id=number, doc=item, filtered_resps=[reply])
            for number, (item, reply) in enumerate(pairs)
        ]
        record = task_data.record.joined(counted_in(spec, pairs))
        tasks.append(TaskRun(spec, record, len(pairs), total, data_dir=data_dir, given=samples))
    return tasks


def _replies_by_task(
    path: Path, rows: Sequence[Prediction], data: Mapping[str, TaskData]
) -> dict[str, dict[str, str]]:
    tasks_of_id: dict[str, list[str]] = defaultdict(list)
    for task, task_data in data.items():
        for item in task_data.items:
            tasks_of_id[item["id"]].append(task)
    replies: dict[str, dict[str, str]] = {task: {} for task in data}
    problems, unknown = [], []
    for row in rows:
        tasks = [task for task in tasks_of_id[row.id] if row.task in (None, task)]
        if not tasks:
            unknown.append(row.id)
        elif len(tasks) > 1:
            problems.append(
                f"{path}: the id {row.id} is in {first_few(tasks)}. "
                "Add a `task` column, or score one task at a time."
            )
        elif row.id in replies[tasks[0]]:
            problems.append(f"{path}: the id {row.id} of {tasks[0]} has two rows. Remove one.")
        else:
            replies[tasks[0]][row.id] = row.reply
    if problems:
        raise BadDataError(problems)
    if unknown:
        logger.warning(
            f"{path}: {len(unknown):,} row(s) belong to no item of these tasks, and are not "
            f"scored: {first_few(unknown)}."
        )
    return replies

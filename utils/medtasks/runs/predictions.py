"""Scoring a file of replies that were made without the harness."""

from collections import defaultdict
from collections.abc import Mapping, Sequence
from pathlib import Path

from medtasks.data.fields import Identifier, OptionalIdentifier, TextOrEmpty
from medtasks.data.rows import Row, read_rows
from medtasks.endings import counted_in
from medtasks.errors import BadDataError, MedtasksError, first_few
from medtasks.harness.catalogue import Catalogue
from medtasks.log import logger, warn_once
from medtasks.runs.judging import with_verdicts
from medtasks.runs.rereading import with_rereading
from medtasks.runs.scores import Answers, Score, score_all
from medtasks.settings import Settings
from medtasks.task_data import TaskData


class Prediction(Row):
    id: Identifier
    reply: TextOrEmpty
    task: OptionalIdentifier = None  # needed only where tasks of a group share an id

    def identity(self) -> str:
        return f"id {self.id}" + (f" in {self.task}" if self.task else "")


def score_predictions(
    name: str, path: Path, data_dir: Path | None, *, allow_missing: bool, judge: bool, reread: bool
) -> list[Score]:
    catalogue = Catalogue()
    specs = catalogue.leaves(name)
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
            f"{path}: no reply for {len(missing):,} item(s): {first_few(missing)}. "
            "Add their rows, or pass --allow-missing for a partial score over the rest."
        )
    answers = []
    for spec in specs:
        task_data, given = data[spec.name], replies[spec.name]
        total = len(task_data.items)
        task_data.keep([item for item in task_data.items if item["id"] in given])
        for warning in task_data.warnings():
            warn_once(warning)
        if judge or spec.is_judged:
            task_data.wording()  # on first use, this downloads the judge's prompt
        pairs = [(item, given[item["id"]]) for item in task_data.items]
        answers.append(Answers(spec, pairs, task_data.record | counted_in(spec, pairs), total))
    judged = with_verdicts(answers, data_dir, asked=judge)
    groups = catalogue.groups_within(name)
    scores = score_all(catalogue, groups, judged)
    return with_rereading(scores, catalogue, groups) if reread else scores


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

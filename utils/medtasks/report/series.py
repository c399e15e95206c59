"""A benchmark's results for one model in one setting: what the page gives a name and a colour."""

from collections import defaultdict
from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path

from medtasks.analysis.summary import reported_result, scored_result
from medtasks.runs.model_runs import ModelRuns, Result, TaskRun, distinct_names
from medtasks.summaries import TaskResult


@dataclass(frozen=True)
class Series:
    name: str
    folder: Path
    setting: str
    results: Sequence[Result]

    @property
    def tasks(self) -> list[TaskRun]:
        return [result.parts[0] for result in self.results if not result.group]

    def task_results(self) -> list[TaskResult]:
        return [
            scored_result(task.score) if task.has_samples else reported_result(task.run, task.spec)
            for task in self.tasks
        ]


def series_of(models: Sequence[ModelRuns]) -> list[Series]:
    found = []
    for name, model in zip(distinct_names(models), models, strict=True):
        by_setting: dict[tuple[Path, str], list[Result]] = defaultdict(list)
        for result in model.results:
            spec = result.parts[0].spec
            by_setting[spec.folder, result.run.setting(spec)].append(result)
        folders = [folder for folder, _ in by_setting]
        found += [
            Series(
                f"{name}, {setting}" if folders.count(folder) > 1 else name, folder, setting, its
            )
            for (folder, setting), its in sorted(by_setting.items())
        ]
    return found


def is_hidden(task: TaskRun) -> bool:
    return task.spec.hooks.source().credentialed or bool(task.record.get("confidential"))

"""A benchmark's results for one model in one setting: what the page gives a name and a colour."""

from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path

from medtasks.analysis.controls import control_tables
from medtasks.runs.model_runs import ModelRuns
from medtasks.runs.results import Result
from medtasks.runs.task_run import TaskRun
from medtasks.summaries import Table


@dataclass(frozen=True)
class Series:
    name: str
    folder: Path
    setting: str
    results: Sequence[Result]
    controls: Sequence[Table]

    @property
    def tasks(self) -> list[TaskRun]:
        return [result.parts[0] for result in self.results if not result.group]


def series_of(models: Sequence[ModelRuns]) -> list[Series]:
    found = []
    for model in models:
        sections = model.sections()
        folders = [section.folder for section in sections]
        for section, controls in zip(sections, control_tables(sections), strict=True):
            setting = f", {section.setting}" if folders.count(section.folder) > 1 else ""
            found.append(Series(model.label + setting, *section, controls))
    return found

"""A benchmark's results for one model in one setting: what the page gives a name and a colour."""

from collections.abc import Sequence
from typing import NamedTuple

from medtasks.analysis.controls import control_tables
from medtasks.runs.model_runs import ModelRuns, Section
from medtasks.summaries import Table


class Series(NamedTuple):
    label: str  # the model's
    name: str  # with the setting, where the model has several
    section: Section
    controls: Sequence[Table]


def series_of(models: Sequence[ModelRuns]) -> list[Series]:
    found = []
    for model in models:
        sections = model.sections()
        folders = [section.folder for section in sections]
        for section, controls in zip(sections, control_tables(sections), strict=True):
            setting = f", {section.setting}" if folders.count(section.folder) > 1 else ""
            found.append(Series(model.label, model.label + setting, section, controls))
    return found

"""A benchmark's results for one model in one setting: what the page gives a name and a colour."""

import re
from collections.abc import Sequence
from typing import NamedTuple

from medtasks.analysis.controls import control_tables
from medtasks.runs.model_runs import ModelRuns, Section
from medtasks.summaries import Table

_SHORT = 20  # letters, which a phone's menu shows
_PART = re.compile(r"[^\s/_-]*[\s/_-]*(?:\d+[\s/_-]+)*")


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


def short_names(names: Sequence[str]) -> list[str]:
    """For narrow places: a long name loses the start that it shares with another."""

    def short(name: str) -> str:
        kept, start = name, ""
        for part in _PART.findall(name):
            start += part
            is_shared = any(other != name and other.startswith(start) for other in names)
            if len(kept) <= _SHORT or not is_shared or start == name:
                break
            kept = "…" + name.removeprefix(start)
        return kept

    found = list(map(short, names))
    return [own if found.count(own) == 1 else name for name, own in zip(names, found, strict=True)]

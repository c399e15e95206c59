"""Naming and ordering the models of one table."""

import re
from collections import Counter, defaultdict
from collections.abc import Callable, Iterator, Mapping, Sequence
from itertools import combinations

from medtasks.base.same_model import distinguishing
from medtasks.errors import MedtasksError
from medtasks.runs.model_runs import ModelRuns
from medtasks.runs.setting import Setting, telling_apart

_PLAIN_VALUE = re.compile(r"[\w.-]{1,40}")  # no address, and no path


def give_labels(models: Sequence[ModelRuns], given: Mapping[ModelRuns, str]) -> None:
    """A model's name, with the least that tells it from others of that name."""
    labels = list(given.values())
    if repeated := [label for label in labels if labels.count(label) > 1]:
        raise MedtasksError(f"Two runs have the label {repeated[0]!r}. Give each its own.")
    for model, label in given.items():
        model.label = label
    for tell_apart in (_by_path, _by_setting, _by_arguments, _by_folder):
        for namesakes in _namesakes([model for model in models if model not in given]):
            for model, label in zip(namesakes, tell_apart(namesakes), strict=True):
                model.label = label
    while clashing := [m for each in _namesakes(models) for m in each if m not in given]:
        for model in clashing:
            model.label += f" (run {models.index(model) + 1})"


def in_order(models: Sequence[ModelRuns]) -> list[ModelRuns]:
    """Checkpoints by their series and step, after the other models."""
    series = list(dict.fromkeys(model.series for model in models))
    return sorted(
        models, key=lambda m: (-1, 0) if m.step is None else (series.index(m.series), m.step)
    )


def _namesakes(models: Sequence[ModelRuns]) -> Iterator[list[ModelRuns]]:
    by_label = defaultdict(list)
    for model in models:
        by_label[model.label].append(model)
    return (each for each in by_label.values() if len(each) > 1)


def _by_path(models: Sequence[ModelRuns]) -> list[str]:
    """Of local models, the nearest folder in which the paths differ."""
    folders = _nearest_difference([re.split(r"[\\/]+", m.full_name.rstrip("\\/")) for m in models])
    return _joined(models, folders, lambda label, folder: f"{folder}/{label}")


def _by_setting(models: Sequence[ModelRuns]) -> list[str]:
    """On the tasks that each has once, as rows already name the settings of the others."""
    counts = [Counter(task.spec.name for task in model.tasks) for model in models]
    once = {name for name in counts[0] if all(each[name] == 1 for each in counts)}
    shared = ([task for task in model.tasks if task.spec.name in once] for model in models)
    settings = [Setting.of(tasks).only("run", "task", "judge") for tasks in shared]
    keys = telling_apart(combinations(settings, 2))
    return _joined(models, [", ".join(setting.words(keys)) for setting in settings])


def _by_arguments(models: Sequence[ModelRuns]) -> list[str]:
    arguments = [distinguishing(model.runs[0].arguments) for model in models]
    for name in dict.fromkeys(name for each in arguments for name in each if name != "route"):
        values = [str(each.get(name, "")) for each in arguments]
        if len(set(values)) > 1 and all(map(_PLAIN_VALUE.fullmatch, filter(None, values))):
            return _joined(models, [value and f"{name}={value}" for value in values])
    return [model.label for model in models]


def _by_folder(models: Sequence[ModelRuns]) -> list[str]:
    folders = [model.runs[0].path.resolve().parent.parts for model in models]
    return _joined(models, _nearest_difference(folders))


def _nearest_difference(paths: Sequence[Sequence[str]]) -> list[str]:
    """The parts that tell the most paths apart, counted from their ends; none if all are equal."""
    wanted, chosen = len(set(map(tuple, paths))), [""] * len(paths)
    for depth in range(1, max(map(len, paths)) + 1):
        parts = [path[-depth] if depth <= len(path) else "" for path in paths]
        longer = ["/".join(filter(None, both)) for both in zip(parts, chosen, strict=True)]
        if len(set(chosen)) < min(wanted, len(set(zip(parts, chosen, strict=True)))):
            chosen = longer
    return chosen


def _joined(
    models: Sequence[ModelRuns],
    additions: Sequence[str],
    join: Callable[[str, str], str] = "{} ({})".format,
) -> list[str]:
    return [
        join(model.label, added) if added else model.label
        for model, added in zip(models, additions, strict=True)
    ]

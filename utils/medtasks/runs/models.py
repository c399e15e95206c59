"""From the RUN arguments of a command to the models that they stand for."""

from collections import defaultdict
from collections.abc import Sequence
from pathlib import Path

from medtasks.errors import MedtasksError, first_few
from medtasks.harness.catalogue import Catalogue
from medtasks.log import logger
from medtasks.runs.choosing import name_settings
from medtasks.runs.labels import give_labels, in_order
from medtasks.runs.model_runs import ModelRuns
from medtasks.runs.results import is_whole
from medtasks.runs.saved_run import SavedRun, results_files


def open_model(
    path: Path,
    data_dir: Path | None = None,
    *,
    asks_judge: bool = False,
    benchmarks: Sequence[Path] = (),
) -> ModelRuns:
    """The model of the newest run that scored a pack task, a whole one if there is any."""
    newest, *others = _by_model(files_of_one_model(path), Catalogue(also=benchmarks))
    _warn_of_other_models(others)
    return ModelRuns(path, newest, data_dir, asks_judge=asks_judge)


def open_models(
    arguments: Sequence[str | Path],
    data_dir: Path | None = None,
    benchmarks: Sequence[Path] = (),
    *,
    asks_judge: bool = True,
) -> list[ModelRuns]:
    """Each argument is a run, a folder of many models' runs, or LABEL=RUN."""
    catalogue = Catalogue(also=benchmarks)
    models, given = [], {}
    for label, path in map(_labelled, arguments):
        folders = [files_of_one_model(path)] if label else results_files(path)
        for files in folders:
            if len(folders) > 1 and not _has_pack_tasks(files, catalogue):
                logger.warning(f"{files[0].parent} is left out, as it holds no medtasks task.")
                continue
            found = _by_model(files, catalogue)
            # A folder alone may hold several revisions or settings of a model.
            if label or len(arguments) > 1:
                _warn_of_other_models(found[1:])
                del found[1:]
            folder = path if len(folders) == 1 else files[0].parent
            models += [ModelRuns(folder, runs, data_dir, asks_judge=asks_judge) for runs in found]
        if label:
            given[models[-1]] = label
    if not models:
        raise MedtasksError(f"{arguments[0]} holds no medtasks task. `medtasks list` shows them.")
    for model in models:
        model.warn_of_others()
    name_settings(model.results for model in models)
    give_labels(models, given)
    return models if len(models) == len(arguments) <= 2 else in_order(models)


def holds_many_models(path: Path) -> bool:
    return len(results_files(path)) > 1


def files_of_one_model(path: Path) -> list[Path]:
    """The newest first."""
    files, *others = results_files(path)
    if others:
        folders = [str(each[0].parent) for each in (files, *others)]
        raise MedtasksError(
            f"{path} holds several models' runs: {first_few(folders)}. "
            "Name one, or give the folder to `medtasks compare`."
        )
    return files


def _labelled(argument: str | Path) -> tuple[str | None, Path]:
    """A path that exists may have `=` in its name, as those of parameter sweeps do."""
    text = str(argument)
    if not Path(text).exists():
        for place in (place for place, letter in enumerate(text) if letter == "=" and place):
            if text[place + 1 :] and (path := Path(text[place + 1 :]).expanduser()).exists():
                return text[:place], path
    return None, Path(text)


def _has_pack_tasks(files: Sequence[Path], catalogue: Catalogue) -> bool:
    return any(SavedRun(file, catalogue).tasks for file in files)


def _by_model(files: Sequence[Path], catalogue: Catalogue) -> list[list[SavedRun]]:
    """Each model's runs, the newest first. A run without scores counts only where none has any."""
    runs = [SavedRun(file, catalogue) for file in files]
    scored = [run for run in runs if run.has_scores] or runs
    by_model: dict[str, list[SavedRun]] = defaultdict(list)
    for run in scored:
        by_model[run.model()].append(run)
    leaders = [run for run in scored if run.tasks]
    if not leaders:
        scored[0].require_tasks()
    if len(by_model) > 1:
        leaders.sort(key=lambda run: not any(is_whole(run, task) for task in run.tasks))
    return [by_model[model] for model in dict.fromkeys(run.model() for run in leaders)]


def _warn_of_other_models(others: Sequence[Sequence[SavedRun]]) -> None:
    for run in (run for runs in others for run in runs):
        logger.warning(f"{run.path.name} is left out: its model differs from the one shown.")

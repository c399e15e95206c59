"""Writing models' runs as the files that leaderboards, scorers and spreadsheets take."""

import re
from collections import defaultdict
from collections.abc import Callable, Mapping, Sequence
from functools import partial
from pathlib import Path

from medtasks.base.saving import save
from medtasks.errors import MedtasksError, first_few
from medtasks.exports import Answered, csv_bytes
from medtasks.log import logger
from medtasks.publish.export_contents import CONTENTS, Exported, contents_with
from medtasks.publish.leaderboard import Identity, leaderboard_file
from medtasks.runs.item_views import ItemView, item_views
from medtasks.runs.model_runs import ModelRuns
from medtasks.runs.models import holds_many_models, open_model, open_models
from medtasks.runs.results import Result
from medtasks.runs.task_run import TaskRun
from medtasks.summaries import Cell
from medtasks.task_spec import optional_hook


def export(
    path: Path,
    folder: Path,
    kinds: Sequence[str],
    identity: Identity,
    data_dir: Path | None,
    *,
    credentialed: bool,
) -> list[Path]:
    """Each kind of file in a folder of its own. Without `kinds`, all that the runs allow."""
    asks_judge = tuple(kinds) != ("leaderboard",)
    if is_many := holds_many_models(path):
        if identity.name or identity.revision:
            raise MedtasksError(
                f"{path} holds several models, and --name and --revision describe one. "
                "Name its folder, or drop them."
            )
        models = open_models([path], data_dir, asks_judge=asks_judge)
    else:
        models = [open_model(path, data_dir, asks_judge=asks_judge)]
        if kinds and "leaderboard" not in kinds:
            models[0].warn_of_others()
    files: dict[Path, bytes] = {}
    skipped: dict[Path, str] = {}
    exported: list[Exported] = []
    taken: list[str] = []
    for model in models:
        own = _folder_name(model.label, taken) if is_many else ""
        # A leaderboard would merge the files of two models that have one name.
        named = identity._replace(name=identity.name or model.label)
        for home, results in _by_folder(model, folder).items():
            tasks = [result for result in results if not result.group]
            asked = bool(kinds) and not files and model is models[-1]
            makers = {
                "leaderboard": partial(
                    leaderboard_file, model, results, named, with_others=home == folder
                ),
                "scorers": partial(_scorer_files, tasks, credentialed=credentialed, asked=asked),
                "items": partial(_item_files, model.label, tasks, credentialed=credentialed),
            }
            for kind in kinds or makers:
                target = home / kind / ("" if kind == "leaderboard" else own)
                try:
                    made = makers[kind]()
                except MedtasksError as error:
                    if kinds:
                        raise
                    skipped[home / kind / own] = str(error)
                    continue
                files |= {target / name: content for name, content in made.items()}
                if made and kind != "leaderboard":  # whose files are named by model and time
                    exported += [Exported.of(target.relative_to(folder), model, t) for t in tasks]
    if not files:
        raise MedtasksError(" ".join(dict.fromkeys(skipped.values())))
    if exported:
        save(folder / CONTENTS, contents_with(exported, folder))
    for target, cause in skipped.items():
        logger.warning(f"{target} is not written: {cause}")
    for target, content in files.items():
        save(target, content)
    return list(files)


def _folder_name(text: str, taken: list[str]) -> str:
    """Unlike those taken, even where case makes no difference. It is then taken too."""
    name = re.sub(r"^\.|[^\w.=-]+", "_", text)
    while name.casefold() in taken:
        name += "_"
    taken.append(name.casefold())
    return name


def _by_folder(model: ModelRuns, folder: Path) -> dict[Path, list[Result]]:
    """These readers would mix a task's settings, so each but the first gets a folder."""
    by_folder: dict[Path, list[Result]] = {folder: []}
    homes: dict[str, Path] = {}
    taken: list[str] = []
    for result in model.results:
        home = folder
        if result is not model.named(result.name)[0]:
            if result.setting not in homes:
                homes[result.setting] = folder / _folder_name(result.setting, taken)
            home = homes[result.setting]
        by_folder.setdefault(home, []).append(result)
    if homes:
        first = [f"{r.name} ({r.setting})" for r in by_folder[folder] if model.named(r.name)[1:]]
        logger.warning(f"{folder} has {first_few(first)}. Other settings have folders within it.")
    return by_folder


def _scorer_files(tasks: Sequence[Result], *, credentialed: bool, asked: bool) -> dict[str, bytes]:
    by_benchmark: dict[Path, list[Result]] = defaultdict(list)
    for result in tasks:
        spec = result.parts[0].spec
        if not spec.is_rotated and (credentialed or not result.parts[0].is_credentialed):
            by_benchmark[spec.folder].append(result)
    files: dict[str, bytes] = {}
    for folder, results in by_benchmark.items():
        if make := optional_hook(folder, "export", "files", None):
            files |= _by_repeat(make, [result.parts[0] for result in results])
            if marked := [result.label for result in results if result.label != result.name]:
                logger.warning(f"The scorers' files have no place to mark {first_few(marked)}.")
    if asked and not files:
        raise MedtasksError("The authors of these tasks publish no scorer that reads a file.")
    return files


def _by_repeat(
    make: Callable[[list[Answered]], dict[str, bytes]], tasks: Sequence[TaskRun]
) -> dict[str, bytes]:
    """The authors' scorers take one response for each item."""
    files: dict[str, bytes] = {}
    times = max(task.spec.repeats for task in tasks)
    for n in range(times):
        own = [t for t in tasks if n < t.spec.repeats]
        made = make([Answered(t.spec, [answer.each[n] for answer in t.answers]) for t in own])
        files |= {f"repeat_{n + 1}/" * (times > 1) + name: each for name, each in made.items()}
    return files


def _item_files(model: str, tasks: Sequence[Result], *, credentialed: bool) -> dict[str, bytes]:
    files = {}
    for result in tasks:
        (task,) = result.parts
        of_run = {
            "setting": ", ".join(result.made_in.description),
            "model": model,
            "marks": "; ".join(result.cautions),
        }
        with_text = credentialed or not task.is_credentialed
        if not with_text:
            logger.warning(
                f"{result.name}.csv has scores only, as its text is credentialed or confidential. "
                "--include-credentialed adds the text."
            )
        views = item_views(task)
        rows = [
            {"task": result.name, **_row(task, v, with_text=with_text), **of_run} for v in views
        ]
        if with_text:
            _add_facets(rows, [task.spec.hooks.facets(view.answer.item) for view in views])
        files[f"{result.name}.csv"] = csv_bytes(rows)
    return files


def _add_facets(
    rows: Sequence[dict[str, Cell]], facets: Sequence[Mapping[str, Sequence[str]]]
) -> None:
    for name in dict.fromkeys(name for own in facets for name in own):
        column = f"facet_{name}" if name in rows[0] else name
        for row, own in zip(rows, facets, strict=True):
            row[column] = "; ".join(own.get(name, ()))


def _row(task: TaskRun, view: ItemView, *, with_text: bool) -> dict[str, Cell]:
    item = view.answer.item
    text = {
        "prompt": view.prompt_text,
        "reply": view.reply,
        "reading": view.reading,
        "key": view.answer.gold,
        **(
            {"verdict": "\n".join(each.verdict or "" for each in view.answer.each)}
            if task.spec.is_judged
            else {}
        ),
    }
    right = None if view.answer.is_right is None else int(view.answer.is_right)
    return {"id": item["id"], **(text if with_text else {}), "right": right, **view.values}

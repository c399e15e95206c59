"""Putting the page together."""

import base64
import hashlib
from collections.abc import Sequence
from dataclasses import dataclass
from importlib.resources import files
from pathlib import Path

from jinja2 import Environment, PackageLoader, StrictUndefined

from medtasks import __version__
from medtasks.base.saving import save
from medtasks.log import logger
from medtasks.marks import SAMPLE_MARK
from medtasks.report import downloads
from medtasks.report.browser_data import BrowserData
from medtasks.report.chapters import chapters
from medtasks.report.overview import Overview
from medtasks.report.series import series_of
from medtasks.report.thumbnails import appending_images
from medtasks.runs.model_runs import ModelRuns
from medtasks.runs.models import open_models
from medtasks.summaries import brief, brief_range

_PACKAGE = "medtasks.report"
_SCRIPTS = ("items.js", "cards.js", "browser.js")


@dataclass(frozen=True)
class Options:
    items: bool = True
    credentialed: bool = False
    image_size: int = 320
    data_dir: Path | None = None


def write_report(paths: Sequence[str | Path], output: Path, options: Options) -> None:
    models = open_models(paths, options.data_dir)
    tasks = [task for model in models for task in model.tasks]
    if unlogged := {task.spec.name for task in tasks if not task.has_samples}:
        logger.warning(
            f"{len(unlogged):,} task(s) have no logged samples, so the page has only their scores. "
            "Run lm_eval with --log_samples, or use `medtasks run`."
        )
    shown_tasks = [
        task
        for task in tasks
        if options.items and task.has_samples and (options.credentialed or not task.is_credentialed)
    ]
    with appending_images(shown_tasks, options.image_size, output):
        save(output, _page(models, options).encode(errors="backslashreplace"))


def _page(models: Sequence[ModelRuns], options: Options) -> str:
    tasks = [task for model in models for task in model.tasks]
    series = series_of(models)
    overview = Overview(models, series)
    series.sort(key=lambda each: overview.labels.index(each.label))
    browser = None
    if options.items:
        browser = BrowserData(series, options.image_size, credentialed=options.credentialed)
    sources = (files(_PACKAGE) / "templates" / name for name in _SCRIPTS)
    script = "\n".join(['"use strict";', *(each.read_text(encoding="utf-8") for each in sources)])
    page = _environment().get_template("page.html")
    return page.render(
        version=__version__,
        sample_mark=any(task.record.data == "sample" for task in tasks) and SAMPLE_MARK,
        overview=overview,
        chapters=list(
            chapters(overview, series, items=options.items, credentialed=options.credentialed)
        ),
        browser=browser,
        script=script,
        script_hash=base64.b64encode(hashlib.sha256(script.encode()).digest()).decode(),
    )


def _environment() -> Environment:
    environment = Environment(
        loader=PackageLoader(_PACKAGE),
        autoescape=True,
        undefined=StrictUndefined,
        trim_blocks=True,
        lstrip_blocks=True,
    )
    environment.globals |= {"downloads": downloads, "brief": brief, "brief_range": brief_range}
    return environment

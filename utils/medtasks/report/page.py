"""Putting the page together."""

import base64
import hashlib
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, replace
from importlib.resources import files
from pathlib import Path

from jinja2 import Environment, PackageLoader, StrictUndefined

from medtasks import __version__
from medtasks.analysis.compare import Comparison, compare_models
from medtasks.analysis.summary import papers_tables
from medtasks.errors import MedtasksError
from medtasks.log import logger
from medtasks.marks import SAMPLE_MARK
from medtasks.plots import Plot
from medtasks.report.axes import Axis
from medtasks.report.browser_data import BrowserData
from medtasks.report.score_panels import Panel, score_panels
from medtasks.report.series import Series, series_of
from medtasks.report.thumbnails import Thumbnails
from medtasks.reviews import plots_of
from medtasks.runs.model_runs import ModelRuns, Section
from medtasks.runs.models import open_models
from medtasks.runs.saving import save
from medtasks.summaries import Table

_PACKAGE = "medtasks.report"
_SCRIPTS = ("items.js", "cards.js", "browser.js")
_COLOURS = 6  # in page.css


@dataclass(frozen=True)
class Options:
    items: bool = True
    credentialed: bool = False
    image_size: int = 320
    data_dir: Path | None = None


@dataclass(frozen=True)
class _Section:
    name: str
    title: str
    caveats: Sequence[str]
    panels: Sequence[Panel]
    plots: Sequence[Plot]
    tables: Mapping[str, Sequence[Table]]  # by run
    controls: Mapping[str, Sequence[Table]]


def write_report(runs: Sequence[str], output: Path, options: Options) -> None:
    models = open_models(runs, options.data_dir)
    series = series_of(models)
    tasks = [task for each in series for task in each.tasks]
    unlogged = list(dict.fromkeys(task.spec.name for task in tasks if not task.has_samples))
    if unlogged:
        logger.warning(
            f"{len(unlogged):,} task(s) have no logged samples, so the page has only their scores. "
            "Run lm_eval with --log_samples, or use `medtasks run`."
        )
    folders = sorted({each.folder for each in series})
    names = dict.fromkeys(each.name for each in series)
    sources = (files(_PACKAGE) / "templates" / name for name in _SCRIPTS)
    script = "\n".join(['"use strict";', *(each.read_text(encoding="utf-8") for each in sources)])
    browser = None
    if options.items:
        browser = BrowserData(series, options.image_size, credentialed=options.credentialed)
    page = _environment().get_template("page.html")
    html = page.render(
        version=__version__,
        models=[model.label for model in models],
        sample_mark=any(task.record["data"] == "sample" for task in tasks) and SAMPLE_MARK,
        colours={name: number % _COLOURS for number, name in enumerate(names)},
        sections=[_section(folder, series, options) for folder in folders],
        comparisons=_comparisons(models),
        browser=browser,
        script=script,
        script_hash=base64.b64encode(hashlib.sha256(script.encode()).digest()).decode(),
    )
    save(output, html.encode(errors="backslashreplace"))
    if browser:
        _append_images(output, browser.thumbnails)


def _environment() -> Environment:
    environment = Environment(
        loader=PackageLoader(_PACKAGE),
        autoescape=True,
        undefined=StrictUndefined,
        trim_blocks=True,
        lstrip_blocks=True,
    )
    environment.globals["axis_of"] = Axis.spanning
    return environment


def _section(folder: Path, series: Sequence[Series], options: Options) -> _Section:
    own = [each for each in series if each.folder == folder]
    review = own[0].results[0].parts[0].review
    results = {each.name: each.tasks for each in own}
    logged = {e.name: results[e.name] for e in own if all(task.has_samples for task in e.tasks)}
    caveats = [task.record.get("caveat") for each in own for task in each.tasks]
    hidden = () if options.items else review.quoting_columns
    return _Section(
        name=folder.name,
        title=review.title,
        caveats=list(dict.fromkeys(filter(None, caveats))),
        panels=score_panels(own),
        plots=plots_of(folder, logged) if logged else [],
        tables={
            each.name: [
                _without(hidden, table)
                for table in papers_tables(Section(folder, each.setting, each.results))
            ]
            for each in own
            if logged.get(each.name)
        },
        controls={e.name: e.controls for e in own},
    )


def _without(columns: Sequence[str], table: Table) -> Table:
    rows = [{name: cell for name, cell in row.items() if name not in columns} for row in table.rows]
    return replace(table, rows=rows)


def _comparisons(models: Sequence[ModelRuns]) -> list[tuple[str, str, Comparison | str]]:
    """Each later model against the first, or why they cannot be compared."""
    (first, *others), (first_name, *names) = models, [model.label for model in models]
    found: list[tuple[str, str, Comparison | str]] = []
    for name, other in zip(names, others, strict=True):
        try:
            found.append((first_name, name, compare_models(first, other)))
        except MedtasksError as error:  # its text has paths, which a shared page should not
            logger.warning(f"{name} is not compared with {first_name}: {error}")
            found.append((first_name, name, "Not comparable. `medtasks compare` says why."))
    return found


def _append_images(output: Path, thumbnails: Thumbnails) -> None:
    """A few at a time, so that memory stays flat. The page is whole without them."""
    with output.open("a", encoding="ascii") as page:
        for checksum, image in thumbnails.encoded():
            # Chromium reads attributes faster than it does an element's text.
            page.write(f'<data hidden id="image-{checksum}" value="{image}"></data>\n')

"""`medtasks summary` and `compare`."""

from __future__ import annotations

import shutil
from collections.abc import Sequence
from dataclasses import asdict
from pathlib import Path
from typing import TYPE_CHECKING

import click

from medtasks.base.price import Price
from medtasks.cli import printing
from medtasks.cli.options import data_dir_option, json_option, price_option

if TYPE_CHECKING:
    from medtasks.analysis.compare import Comparison
    from medtasks.analysis.ranking import Ranking

_format_option = click.option(
    "--format",
    "form",
    type=click.Choice(["text", "markdown", "csv", "latex", "json"]),
    default="text",
    show_default=True,
)
_COLUMN_WIDTH = 34  # of a task in the ranking, and of the labels


@click.command()
@click.argument("run", type=click.Path(path_type=Path))
@click.option(
    "--methods", is_flag=True, help="Print a paragraph for a paper, and the command to repeat it."
)
@price_option
@_format_option
@json_option
def summary(run: Path, methods: bool, price: Price | None, form: str, as_json: bool) -> None:
    """Print the scorecard of a finished RUN, and each paper's own tables."""
    from medtasks.analysis.cost import cost_table
    from medtasks.analysis.formats import FORMATS
    from medtasks.analysis.summary import summarise
    from medtasks.runs.models import open_model

    if methods and form not in ("text", "json"):
        raise click.UsageError("--methods prints text or JSON. Drop --format.")
    model = open_model(run)
    model.warn_of_others()
    if not methods:
        costs = [cost_table(model, price)] if price else []
        printing.show(FORMATS["json" if as_json else form]([*summarise(model), *costs]))
        return
    from medtasks.publish.methods import methods_of

    if as_json or form == "json":
        printing.show_json({"methods": [each._asdict() for each in methods_of(model)]})
    else:
        printing.show("\n\n".join(each.as_text() for each in methods_of(model)))


@click.command()
@click.argument("runs", nargs=-1, required=True, metavar="[LABEL=]RUN...")
@click.option(
    "--metric",
    "metrics",
    multiple=True,
    metavar="NAME",
    help="Compare this metric, or `all`, in place of each task's usual ones. Repeatable.",
)
@click.option("--force", is_flag=True, help="Compare even where the data or the judge differ.")
@click.option(
    "--tables", "in_full", is_flag=True, help="Add each group's tasks, and all further tables."
)
@click.option(
    "--fail-if-worse",
    "is_gate",
    is_flag=True,
    help="Given BASE and NEW, exit 1 if NEW is clearly worse on any task, or lacks one.",
)
@_format_option
@data_dir_option
@json_option
def compare(
    runs: Sequence[str],
    metrics: Sequence[str],
    force: bool,
    in_full: bool,
    is_gate: bool,
    form: str,
    data_dir: Path | None,
    as_json: bool,
) -> None:
    """Rank models task by task. A RUN may be a folder of many models."""
    from medtasks.analysis import ranking_tables as tables
    from medtasks.analysis.compare import NothingInCommonError
    from medtasks.analysis.contest import contest
    from medtasks.analysis.formats import FORMATS
    from medtasks.analysis.gate import failures
    from medtasks.runs.models import open_models

    models = open_models(runs, data_dir)
    if is_gate and not len(runs) == len(models) == 2:
        raise click.UsageError("--fail-if-worse takes two runs of one model each: BASE, then NEW.")
    try:
        ranking, paired = contest(models, metrics, force=force)
    except NothingInCommonError:
        if is_gate:
            _close_gate(failures(models[0], models[1], None, metrics))
        raise
    if as_json or form == "json":
        printing.show_json(tables.ranking_document(ranking) | (asdict(paired) if paired else {}))
    elif form == "csv":
        printing.show(FORMATS[form]([tables.long_table(ranking)]))
    else:
        printing.show(_for_people(ranking, paired, form, in_full=in_full))
    if is_gate:
        _close_gate(failures(models[0], models[1], paired, metrics))


def _for_people(ranking: Ranking, paired: Comparison | None, form: str, *, in_full: bool) -> str:
    from medtasks.analysis import ranking_tables as tables
    from medtasks.analysis.formats import as_line, as_markdown, as_text
    from medtasks.analysis.latex import as_latex
    from medtasks.analysis.paper_table import paper_tables
    from medtasks.analysis.verdict import verdict

    differences = [tables.differences_table(paired, ranking)] if paired else []
    others = [*differences, *tables.curve_tables(ranking), *tables.cost_tables(ranking)]
    if form == "text":
        across = max(shutil.get_terminal_size((140, 0)).columns // _COLUMN_WIDTH - 1, 1)
        text = as_text([*tables.ranking_tables(ranking, across, members=in_full), *others])
    elif form == "markdown":
        text = as_markdown([*paper_tables(ranking, members=in_full), *others * in_full])
    else:
        return as_latex([*paper_tables(ranking, members=in_full), *differences * in_full])
    return f"{as_line(verdict(ranking), form)}\n\n{text}"


def _close_gate(failures: Sequence[str]) -> None:
    """On standard error, so that a table or JSON stays whole."""
    for failure in failures:
        click.echo(f"failed: {failure}", err=True)
    if failures:
        raise click.exceptions.Exit(1)

"""`medtasks run`."""

import io
import sys
from collections.abc import Sequence
from contextlib import redirect_stdout
from pathlib import Path
from typing import TYPE_CHECKING

import click

from medtasks.base.price import Price
from medtasks.cli import printing
from medtasks.cli.options import data_dir_option, json_option, price_option
from medtasks.errors import MedtasksError
from medtasks.log import logger

if TYPE_CHECKING:
    from medtasks.harness.launch import Finished


@click.command(add_help_option=False, context_settings={"ignore_unknown_options": True})
@click.argument("flags", nargs=-1, type=click.UNPROCESSED)
@click.option("--no-prefix-reuse", is_flag=True)
@click.option("--fresh", is_flag=True)
@click.option("--repeats", type=click.IntRange(1))
@click.option("--tables", is_flag=True)
@click.option("--dry-run", "is_dry", is_flag=True)
@click.option("--like", type=click.Path(path_type=Path))
@price_option
@data_dir_option
@json_option
def run(
    flags: Sequence[str],
    no_prefix_reuse: bool,
    fresh: bool,
    repeats: int | None,
    tables: bool,
    is_dry: bool,
    like: Path | None,
    price: Price | None,
    data_dir: Path | None,
    as_json: bool,
) -> None:
    """Run lm_eval with its own flags, checked before the model loads."""
    from medtasks.harness import launch

    if like and not is_dry:
        raise MedtasksError("--like goes with --dry-run, which sends nothing. Add it.")
    reuses = False if no_prefix_reuse else None
    settings = {"data_dir": data_dir, "repeats": repeats, "reuse_prefixes": reuses}
    with redirect_stdout(sys.stderr if as_json else sys.stdout):
        order = launch.configured(flags, settings)
    if is_dry:
        from medtasks.cli.dry_run import dry_run

        dry_run(order, like, price, as_json)
        return
    launch.show_only_warnings(order)
    harness_output = io.StringIO()  # its table of every metric
    try:
        with redirect_stdout(harness_output):
            finished = launch.launch(order, fresh=fresh)
    except BaseException:
        click.echo(harness_output.getvalue(), nl=False, err=as_json)
        raise
    if path := finished.results_file:
        _show(path, finished, harness_output.getvalue(), price, tables, as_json)


def _show(
    path: Path,
    finished: "Finished",
    harness_table: str,
    price: Price | None,
    in_full: bool,
    as_json: bool,
) -> None:
    from medtasks.analysis.cost import cost_table
    from medtasks.analysis.formats import as_text
    from medtasks.analysis.scorecard import scorecard
    from medtasks.analysis.summary import detailed_tables
    from medtasks.runs.models import open_model
    from medtasks.summaries import Table, as_document

    tables: list[Table] = []
    try:
        if finished.has_pack_scores:
            model = open_model(path, benchmarks=finished.benchmarks)
            details = detailed_tables(model.sections()) if in_full or as_json else []
            tables = [*details, scorecard(model)]
            tables += [cost_table(model, price)] if price else []
            in_full |= bool(model.runs[0].others)  # which have no other table
    except MedtasksError as error:  # the run itself is whole, and saved
        logger.warning(f"There is no scorecard: {error}")
    if in_full or not tables:
        click.echo(harness_table, file=sys.stderr if as_json else None)
    if as_json:
        printing.show_json({"results_file": str(path), **as_document(tables)})
    else:
        more = "\n`medtasks summary` has every table, and `medtasks report` a page." * bool(tables)
        printing.show(f"{as_text(tables)}\n\nSaved: {path}{more}".lstrip())

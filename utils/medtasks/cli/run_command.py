"""`medtasks run`."""

import io
import sys
from collections.abc import Sequence
from contextlib import redirect_stdout
from pathlib import Path

import click

from medtasks.cli import printing
from medtasks.cli.options import data_dir_option, json_option
from medtasks.errors import MedtasksError
from medtasks.log import logger


@click.command(add_help_option=False, context_settings={"ignore_unknown_options": True})
@click.argument("flags", nargs=-1, type=click.UNPROCESSED)
@click.option("--no-prefix-reuse", is_flag=True)
@click.option("--fresh", is_flag=True)
@click.option("--tables", is_flag=True)
@click.option("--dry-run", "is_dry", is_flag=True)
@click.option("--like", type=click.Path(path_type=Path))
@click.option("--price")
@data_dir_option
@json_option
def run(
    flags: Sequence[str],
    no_prefix_reuse: bool,
    fresh: bool,
    tables: bool,
    is_dry: bool,
    like: Path | None,
    price: str | None,
    data_dir: Path | None,
    as_json: bool,
) -> None:
    """Run lm_eval with its own flags, checked before the model loads."""
    if is_dry:
        from medtasks.cli.dry_run import dry_run

        dry_run(flags, data_dir, like, price, as_json)
        return
    if like or price is not None:
        raise MedtasksError("--like and --price go with --dry-run, which sends nothing. Add it.")
    from medtasks.harness.launch import launch

    harness_output = io.StringIO()  # its table of every metric, or its help
    try:
        with redirect_stdout(harness_output):
            results_file, has_pack_scores, benchmarks = launch(
                flags, data_dir, reuse_prefixes=not no_prefix_reuse, fresh=fresh
            )
    except BaseException:
        click.echo(harness_output.getvalue(), nl=False, err=as_json)
        raise
    if results_file:
        _show(results_file, harness_output.getvalue(), has_pack_scores, benchmarks, tables, as_json)


def _show(
    path: Path,
    harness_table: str,
    has_scores: bool,
    benchmarks: Sequence[Path],
    in_full: bool,
    as_json: bool,
) -> None:
    from medtasks.analysis.formats import as_text
    from medtasks.analysis.scorecard import scorecard
    from medtasks.analysis.summary import detailed_tables
    from medtasks.runs.models import open_model
    from medtasks.summaries import Table, as_document

    tables: list[Table] = []
    try:
        if has_scores:
            model = open_model(path, benchmarks=benchmarks)
            details = detailed_tables(model.sections()) if in_full or as_json else []
            tables = [*details, scorecard(model)]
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

"""`medtasks run`."""

import sys
from collections.abc import Sequence
from contextlib import redirect_stdout
from pathlib import Path

import click

from medtasks.cli import printing
from medtasks.cli.options import data_dir_option, json_option
from medtasks.cli.summary_formats import FORMATS
from medtasks.errors import MedtasksError
from medtasks.log import logger


@click.command(add_help_option=False, context_settings={"ignore_unknown_options": True})
@click.argument("flags", nargs=-1, type=click.UNPROCESSED)
@click.option("--no-prefix-reuse", is_flag=True)
@click.option("--fresh", is_flag=True)
@data_dir_option
@json_option
def run(
    flags: Sequence[str], no_prefix_reuse: bool, fresh: bool, data_dir: Path | None, as_json: bool
) -> None:
    """Run lm_eval with its own flags, checked before the model loads."""
    from medtasks.analysis.summary import summarise
    from medtasks.harness.launch import launch
    from medtasks.summaries import as_document

    with redirect_stdout(sys.stderr if as_json else sys.stdout):
        results_file, has_pack_scores = launch(
            flags, data_dir, reuse_prefixes=not no_prefix_reuse, fresh=fresh
        )
    if results_file is None:
        return
    tables = []
    try:
        tables = summarise(results_file) if has_pack_scores else []
    except MedtasksError as error:  # the run itself is whole, and saved
        logger.warning(f"There is no summary: {error}")
    if as_json:
        document = {"results_file": str(results_file), **as_document(tables)}
        click.echo(printing.as_json(document))
    else:
        click.echo(f"{FORMATS['text'](tables)}\n\nSaved: {results_file}".lstrip())

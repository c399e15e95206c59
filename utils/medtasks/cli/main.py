"""The commands. Each imports its work when it runs, so that `path` and `--help` are instant."""

import atexit
import gc
import io
import logging
import sys
from collections.abc import Sequence

import click

from medtasks import MedtasksError, __version__, sample_path, tasks_path
from medtasks.cli import printing
from medtasks.cli.contamination_command import contamination
from medtasks.cli.data_commands import data
from medtasks.cli.list_command import list_command
from medtasks.cli.options import json_option
from medtasks.cli.result_commands import card, export, report
from medtasks.cli.run_command import run as run_command
from medtasks.cli.score_command import score
from medtasks.cli.table_commands import compare, summary
from medtasks.log import forget_warnings, grouping_warnings, logger

_ERROR_STATUS = 2
_HOLD_NO_MODEL = {"list", "score", "summary", "compare", "report", "card", "export"}


@click.group(context_settings={"help_option_names": ["-h", "--help"]})
@click.version_option(__version__)
def cli() -> None:
    """Medical benchmarks for lm-evaluation-harness."""


for command in (data, run_command, score, summary, compare, report, card, export, contamination):
    cli.add_command(command)
cli.add_command(list_command)


@cli.command()
@click.option("--sample", is_flag=True, help="Print the sample's data root instead.")
@json_option
def path(sample: bool, as_json: bool) -> None:
    """Print the folder for lm_eval's --include_path."""
    folder = str(sample_path() if sample else tasks_path())
    click.echo(printing.as_json({"path": folder}) if as_json else folder)


def main(arguments: Sequence[str] | None = None) -> int:
    if isinstance(sys.stdout, io.TextIOWrapper):
        sys.stdout.reconfigure(errors="backslashreplace")  # Japanese on a legacy console
    if arguments is None and _HOLD_NO_MODEL.intersection(sys.argv[1:2]):
        _collect_seldom()
    handler = logging.StreamHandler(sys.stderr)
    handler.setFormatter(logging.Formatter("warning: %(message)s"))
    logger.addHandler(handler)
    logger.propagate = False  # rouge-score installs a root handler, which would repeat them
    forget_warnings()
    try:
        with grouping_warnings():
            status = cli.main(arguments, prog_name="medtasks", standalone_mode=False)
    except click.exceptions.NoArgsIsHelpError as error:
        return _fail(error.format_message())
    except click.ClickException as error:
        return _fail(f"error: {error.format_message()} See --help.")
    except (MedtasksError, OSError) as error:
        return _fail(f"error: {error}")
    except ModuleNotFoundError as error:
        return _fail(f"error: {error}. Run `pip install .` in the medtasks folder.")
    except click.Abort:
        return _fail("error: interrupted.")
    finally:
        logger.removeHandler(handler)
        logger.propagate = True
    return int(status or 0)


def _collect_seldom() -> None:
    """Saved runs are millions of objects that stay, and searching them for garbage is slow."""
    gc.set_threshold(100_000, 50)
    atexit.register(gc.freeze)


def _fail(message: str) -> int:
    click.echo(message, err=True)
    return _ERROR_STATUS

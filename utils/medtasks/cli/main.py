"""The commands. Each imports its work when it runs, so that `path` and `--help` are instant."""

import io
import logging
import sys
from collections.abc import Sequence
from dataclasses import asdict
from pathlib import Path

import click

from medtasks import MedtasksError, __version__, sample_path, tasks_path
from medtasks.cli import printing
from medtasks.cli.contamination_command import contamination
from medtasks.cli.data_commands import data
from medtasks.cli.options import data_dir_option, json_option
from medtasks.cli.result_commands import card, compare, export, report
from medtasks.cli.run_command import run as run_command
from medtasks.cli.summary_formats import FORMATS
from medtasks.log import forget_warnings, logger

_ERROR_STATUS = 2


@click.group(context_settings={"help_option_names": ["-h", "--help"]})
@click.version_option(__version__)
def cli() -> None:
    """Medical benchmarks for lm-evaluation-harness."""


for command in (data, run_command, compare, report, card, export, contamination):
    cli.add_command(command)


@cli.command()
@click.option("--sample", is_flag=True, help="Print the sample's data root instead.")
@json_option
def path(sample: bool, as_json: bool) -> None:
    """Print the folder for lm_eval's --include_path."""
    folder = str(sample_path() if sample else tasks_path())
    click.echo(printing.as_json({"path": folder}) if as_json else folder)


@cli.command("list")
@data_dir_option
@json_option
def list_command(data_dir: Path | None, as_json: bool) -> None:
    """List the tasks, what each needs, and whether its data is here."""
    from medtasks.inventory.listing import list_tasks

    listings = list_tasks(data_dir)
    if as_json:
        click.echo(printing.as_json([asdict(listing) for listing in listings]))
    else:
        click.echo(printing.task_table(listings))


@cli.command()
@click.argument("run", required=False, type=click.Path(path_type=Path))
@click.option("--task", help="The task or group that the predictions answer.")
@click.option("--predictions", type=click.Path(path_type=Path), help="Rows of `id` and `reply`.")
@click.option("--allow-missing", is_flag=True, help="Give a partial score where ids are missing.")
@click.option("--judge", is_flag=True, help="Add, or renew, the grades of MEDTASKS_JUDGE_MODEL.")
@click.option("--reread", is_flag=True, help="Have that judge say what each invalid reply chose.")
@click.option("--tables", is_flag=True, help="Print the papers' tables of these scores too.")
@data_dir_option
@json_option
def score(
    run: Path | None,
    task: str | None,
    predictions: Path | None,
    allow_missing: bool,
    judge: bool,
    reread: bool,
    tables: bool,
    data_dir: Path | None,
    as_json: bool,
) -> None:
    """Score a finished RUN again, or a file of predictions, with no model."""
    from medtasks.analysis.summary import summarise_scores
    from medtasks.runs.predictions import score_predictions
    from medtasks.runs.rescore import score_run
    from medtasks.runs.scores import as_results, reply_warnings
    from medtasks.summaries import as_document

    if run and not (task or predictions or allow_missing):
        scores = score_run(run, data_dir, judge=judge, reread=reread)
    elif task and predictions and not run:
        scores = score_predictions(
            task, predictions, data_dir, allow_missing=allow_missing, judge=judge, reread=reread
        )
    else:
        raise click.UsageError("Give either RUN alone, or --task and --predictions.")
    for warning in (text for each in scores if not each.is_group for text in reply_warnings(each)):
        logger.warning(warning)
    if as_json:
        click.echo(printing.as_json(as_results(scores) | as_document(summarise_scores(scores))))
    else:
        click.echo(printing.score_table(scores))
        if tables:
            click.echo("\n" + FORMATS["text"](summarise_scores(scores)))


@cli.command()
@click.argument("run", type=click.Path(path_type=Path))
@click.option("--format", "form", type=click.Choice(list(FORMATS)), default="text")
@json_option
def summary(run: Path, form: str, as_json: bool) -> None:
    """Print each paper's own tables for a finished RUN."""
    from medtasks.analysis.summary import summarise

    click.echo(FORMATS["json" if as_json else form](summarise(run)))


def main(arguments: Sequence[str] | None = None) -> int:
    if isinstance(sys.stdout, io.TextIOWrapper):
        sys.stdout.reconfigure(errors="backslashreplace")  # Japanese on a legacy console
    handler = logging.StreamHandler(sys.stderr)
    handler.setFormatter(logging.Formatter("warning: %(message)s"))
    logger.addHandler(handler)
    logger.propagate = False  # rouge-score installs a root handler, which would repeat them
    forget_warnings()
    try:
        cli.main(arguments, prog_name="medtasks", standalone_mode=False)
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
    return 0


def _fail(message: str) -> int:
    click.echo(message, err=True)
    return _ERROR_STATUS

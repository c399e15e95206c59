"""`medtasks score`."""

from __future__ import annotations

from collections.abc import Sequence
from pathlib import Path
from typing import TYPE_CHECKING

import click

from medtasks.cli import printing
from medtasks.cli.options import data_dir_option, json_option
from medtasks.log import logger

if TYPE_CHECKING:
    from medtasks.runs.results import Result
    from medtasks.summaries import Cell, Table


@click.command()
@click.argument("run", required=False, type=click.Path(path_type=Path))
@click.option("--task", help="The task or group that the predictions answer.")
@click.option("--predictions", type=click.Path(path_type=Path), help="Rows of `id` and `reply`.")
@click.option("--allow-missing", is_flag=True, help="Give a partial score where ids are missing.")
@click.option("--judge", is_flag=True, help="Add, or renew, the grades of MEDTASKS_JUDGE_MODEL.")
@click.option("--reread", is_flag=True, help="Have that judge say what each invalid reply chose.")
@click.option("--tables", is_flag=True, help="Print the papers' tables of these scores too.")
@click.option(
    "-o",
    "--output",
    type=click.Path(path_type=Path, file_okay=False),
    metavar="FOLDER",
    help="Save the scores as a run, which every other command takes.",
)
@click.option(
    "--name", metavar="MODEL", help="The saved run's model. Default: RUN's, or the file's."
)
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
    output: Path | None,
    name: str | None,
    data_dir: Path | None,
    as_json: bool,
) -> None:
    """Score a finished RUN again, or a file of predictions, with no model."""
    from medtasks.analysis.formats import as_text
    from medtasks.analysis.summary import detailed_tables
    from medtasks.runs.model_runs import sections_of
    from medtasks.runs.scoring import Unscored, as_results
    from medtasks.runs.writing import save_scored
    from medtasks.summaries import as_document

    if name and not output:
        raise click.UsageError("--name names the run that -o FOLDER saves.")
    if run and not (task or predictions or allow_missing):
        unscored, default_name = Unscored.of_run(run, data_dir), run.resolve().stem
    elif task and predictions and not run:
        default_name = predictions.stem
        unscored = Unscored.of_predictions(
            task, predictions, data_dir, allow_missing=allow_missing, judge=judge
        )
    else:
        raise click.UsageError("Give either RUN alone, or --task and --predictions.")
    results = unscored.score(judge=judge, reread=reread)
    for warning in (
        w for each in results if not each.group for w in each.parts[0].reply_warnings()
    ):
        logger.warning(warning)
    saved = output and save_scored(results, output, name, default_name)
    details = detailed_tables(sections_of(results)) if tables or as_json else []
    if as_json:
        where = {"results_file": str(saved)} if saved else {}
        printing.show_json(as_results(results) | as_document(details) | where)
    else:
        printing.show(
            as_text([_table(results), *details]) + (f"\n\nSaved: {saved}" if saved else "")
        )


def _table(results: Sequence[Result]) -> Table:
    from medtasks.analysis.leading import judge_leads
    from medtasks.summaries import ShownScore, Table, shown, undecided_notes

    rows: list[dict[str, Cell]] = []
    results = [result for result in results if result.metrics]
    by_judge = judge_leads(results)
    for result in results:
        task = {"Task": result.label, "Items": f"{result.items:,}"}
        leading = [result.with_judge] if by_judge and result.with_judge else []
        for metric in dict.fromkeys([*leading, *result.estimates]):
            value, stderr, reason = result.estimates[metric]
            scale = result.scale(metric)
            rows.append(
                {
                    **task,
                    "Metric": metric + " (%)" * (scale == 100),
                    "Value": f"undefined: {reason}" if value is None else shown(value, scale),
                    "Stderr": shown(stderr, scale),
                }
            )
            task = dict.fromkeys(task, "")
    scores = (ShownScore(each.name, each.metrics[0], each.parts) for each in results)
    return Table("Scores", rows, undecided_notes(scores))

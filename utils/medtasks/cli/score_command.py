"""`medtasks score`."""

from __future__ import annotations

from collections.abc import Sequence
from pathlib import Path
from typing import TYPE_CHECKING, Any, NamedTuple

import click

from medtasks.cli import printing
from medtasks.cli.options import data_dir_option, json_option
from medtasks.log import logger

if TYPE_CHECKING:
    from medtasks.runs.results import Result
    from medtasks.runs.scoring import Unscored
    from medtasks.summaries import Cell, Table


@click.command()
@click.argument("run", required=False, type=click.Path(path_type=Path))
@click.option("--task", help="The task or group that the predictions answer.")
@click.option("--predictions", type=click.Path(path_type=Path), help="Rows of `id` and `reply`.")
@click.option("--allow-missing", is_flag=True, help="Give a partial score where ids are missing.")
@click.option("--judge", is_flag=True, help="Add, or renew, the grades of MEDTASKS_JUDGE_MODEL.")
@click.option(
    "--reread", is_flag=True, help="Have that judge say what each invalid response chose."
)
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
    """Score a finished RUN again, a folder of models, or a file of predictions, with no model."""
    from medtasks.runs.models import holds_many_models
    from medtasks.runs.scoring import Unscored
    from medtasks.runs.writing import save_scored

    if name and not output:
        raise click.UsageError("--name names the run that -o FOLDER saves.")
    if run and not (task or predictions or allow_missing):
        if holds_many_models(run):
            if name:
                raise click.UsageError(f"{run} holds several models, and --name names one.")
            runs = _score_models(run, output, data_dir, judge=judge, reread=reread)
            if as_json:
                printing.show_json({"runs": [{"model": e.model, **e.as_document()} for e in runs]})
            else:
                printing.show("\n\n".join(each.as_text(tables=tables) for each in runs))
            return
        unscored, default_name = Unscored.of_run(run, data_dir), run.resolve().stem
    elif task and predictions and not run:
        default_name = predictions.stem
        unscored = Unscored.of_predictions(
            task, predictions, data_dir, allow_missing=allow_missing, judge=judge
        )
    else:
        raise click.UsageError("Give either RUN alone, or --task and --predictions.")
    results = _scored(unscored, judge=judge, reread=reread)
    scored = _Scored(results, output and save_scored(results, output, name, default_name))
    printing.show(
        printing.as_json(scored.as_document()) if as_json else scored.as_text(tables=tables)
    )


class _Scored(NamedTuple):
    results: Sequence[Result]
    saved: Path | None
    model: str = ""  # where there are several

    def as_document(self) -> dict[str, Any]:
        from medtasks.runs.scoring import as_results
        from medtasks.summaries import as_document

        where = {"results_file": str(self.saved)} if self.saved else {}
        return as_results(self.results) | as_document(self._details()) | where

    def as_text(self, *, tables: bool) -> str:
        from medtasks.analysis.formats import as_text

        scores = _table(f"Scores of {self.model}" if self.model else "Scores", self.results)
        text = as_text([scores, *(self._details() if tables else ())])
        return text + (f"\n\nSaved: {self.saved}" if self.saved else "")

    def _details(self) -> list[Table]:
        from medtasks.analysis.summary import detailed_tables
        from medtasks.runs.model_runs import sections_of

        return detailed_tables(sections_of(self.results))


def _scored(unscored: Unscored, *, judge: bool, reread: bool) -> list[Result]:
    results = unscored.score(judge=judge, reread=reread)
    for task in (result.parts[0] for result in results if not result.group):
        for warning in task.reply_warnings():
            logger.warning(warning)
    return results


def _score_models(
    path: Path, output: Path | None, data_dir: Path | None, *, judge: bool, reread: bool
) -> list[_Scored]:
    """A run that no judge grades is saved too, so that the output stands for the whole folder."""
    from medtasks.runs.public import public_name
    from medtasks.runs.scoring import Unscored
    from medtasks.runs.writing import save_scored

    every = Unscored.of_models(path, data_dir)
    runs = [unscored.tasks[0].saved for unscored in every]
    names = [run.file.name_of_model or run.path.resolve().parent.stem for run in runs]
    homes = {(name, run.path.parent) for name, run in zip(names, runs, strict=True)}
    has_namesakes = len({public_name(name).casefold() for name in names}) < len(homes)
    is_refused = not any(unscored.can_be_judged for unscored in every)  # as one such run is
    scored = []
    for unscored, run, name in zip(every, runs, names, strict=True):
        by_judge = judge and (unscored.can_be_judged or is_refused)
        results = _scored(unscored, judge=by_judge, reread=reread)
        within = run.path.parent.relative_to(path) if has_namesakes else Path()
        saved = output and save_scored(results, output / within, None, name)
        scored.append(_Scored(results, saved, public_name(name) + f" ({within})" * has_namesakes))
    return scored


def _table(title: str, results: Sequence[Result]) -> Table:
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
    return Table(title, rows, undecided_notes(scores))

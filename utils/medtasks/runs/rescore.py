"""Scoring a finished run again, from the harness's output alone."""

from pathlib import Path

from medtasks.harness.catalogue import Catalogue
from medtasks.log import logger
from medtasks.runs.judging import with_verdicts
from medtasks.runs.rereading import with_rereading
from medtasks.runs.saved_run import SavedRun, results_files
from medtasks.runs.scores import Answers, Score, score_all


def score_run(path: Path, data_dir: Path | None, *, judge: bool, reread: bool) -> list[Score]:
    newest, *older = results_files(path)
    if older:
        logger.warning(f"{path} holds {len(older) + 1} runs; this is the newest, {newest.name}.")
    catalogue = Catalogue()
    run = SavedRun(newest, catalogue)
    run.require_tasks()
    run.warn_of_others()
    answers = [
        Answers(
            spec,
            [(sample.doc, sample.response()) for sample in run.samples(spec)],
            run.record(spec),
            run.file.counts[spec.name].original,
            run.file.shots[spec.name],
        )
        for spec in run.tasks
    ]
    scores = score_all(catalogue, run.groups(), with_verdicts(answers, data_dir, asked=judge))
    return with_rereading(scores, catalogue, run.groups()) if reread else scores

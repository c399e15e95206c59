"""What `compare` finds, for the command and for programs."""

from collections.abc import Sequence

from medtasks.analysis.compare import Comparison, compare_models
from medtasks.analysis.ranking import Ranking, rank_models
from medtasks.log import logger
from medtasks.runs.model_runs import ModelRuns


def contest(
    models: Sequence[ModelRuns], metrics: Sequence[str], *, force: bool
) -> tuple[Ranking, Comparison | None]:
    """The ranking, and for two models their paired differences."""
    paired = (
        compare_models(models[0], models[1], metrics, force=force) if len(models) == 2 else None
    )
    ranking = rank_models(
        models, metrics, on_mismatch="force" if force else "refuse", paired=paired
    )
    for warning in (paired or ranking).warnings:
        logger.warning(warning)
    return ranking, paired

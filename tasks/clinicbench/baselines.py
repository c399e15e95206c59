"""What a score can be set beside: the best constant answer, as no published one is confirmed."""

from collections.abc import Sequence

from medtasks.data.source import Item
from medtasks.errors import MedtasksError
from medtasks.summaries import TaskResult
from medtasks.task_spec import TaskSpec

from .answers.common import ClinicHooks, Constant

WHY_NONE_IS_PUBLISHED = (
    "No published figure has been confirmed, and the paper's prompts and parsers are unreleased, "
    "so these scores do not reproduce the paper's."
)


def best_constants(spec: TaskSpec, items: Sequence[Item]) -> dict[str, Constant]:
    """By metric, the primary one first: the best single reply to all of `items`."""
    assert isinstance(spec.hooks, ClinicHooks)
    return spec.hooks.best_constants(items)


def best_constants_of(result: TaskResult) -> dict[str, Constant]:
    """Over the items that were scored. Empty for part of a data set run without --log_samples."""
    whole = result.items == result.total and not result.record.items_left_out
    if whole and (recorded := result.record.own.get("best_constant")):
        return {name: Constant(**best) for name, best in recorded.items()}
    try:
        return best_constants(result.spec, [item for item, _ in result.scored_items()])
    except MedtasksError:
        return {}

"""Letting the harness log samples to Weights & Biases beside a group that has no score."""

from functools import wraps
from typing import Any

from lm_eval.loggers import WandbLogger

from medtasks.harness.bridge.patching import required


def tell_groups_from_tasks() -> None:
    """It takes such a group for a task, finds no samples, and then logs those of no task."""
    stock = required(WandbLogger, "post_init", "results")

    @wraps(stock)
    def post_init(logger: Any, results: dict[str, Any]) -> None:
        stock(logger, results)
        logger.group_names = list({*logger.group_names, *results.get("group_subtasks", ())})

    WandbLogger.post_init = post_init

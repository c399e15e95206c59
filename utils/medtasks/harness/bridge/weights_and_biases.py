"""Letting the harness log samples to Weights & Biases, where one fault loses all later tables."""

import json
from functools import wraps
from typing import Any

from lm_eval.loggers import WandbLogger

from medtasks.harness.bridge.patching import required


def repair_sample_tables() -> None:
    """For good, as the harness logs after the run has returned."""
    stock_start = required(WandbLogger, "post_init", "results")
    stock_table = required(WandbLogger, "_generate_dataset", "data", "config")

    @wraps(stock_start)
    def post_init(logger: Any, results: dict[str, Any]) -> None:
        """It would take a group with no score of its own for a task, and look for its samples."""
        stock_start(logger, results)
        logger.group_names = list({*logger.group_names, *results.get("group_subtasks", ())})

    @wraps(stock_table)
    def table(logger: Any, data: list[dict[str, Any]], config: dict[str, Any]) -> Any:
        if "medtasks" in (config.get("metadata") or {}):
            data = [row | {name: _as_cell(row[name]) for name in row["metrics"]} for row in data]
        return stock_table(logger, data, config)

    WandbLogger.post_init, WandbLogger._generate_dataset = post_init, table


def _as_cell(value: Any) -> Any:
    """A list in a table must be of one type, which a pair's id and its value are not."""
    is_mixed = isinstance(value, list | tuple) and any(isinstance(each, str) for each in value)
    return json.dumps(value, ensure_ascii=False) if is_mixed else value

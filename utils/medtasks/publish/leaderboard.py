"""The results file that a leaderboard built on Hugging Face's template reads."""

import re
from collections.abc import Mapping, Sequence
from typing import Any, NamedTuple

from medtasks.errors import MedtasksError, first_few
from medtasks.exports import json_bytes
from medtasks.log import logger
from medtasks.marks import LOSSES
from medtasks.publish.origin import origin_of
from medtasks.runs.model_runs import ModelRuns
from medtasks.runs.public import public_name
from medtasks.runs.results import Result
from medtasks.runs.saved_run import SavedRun
from medtasks.runs.task_run import finite, reported_scores

# The rest of a record may quote the benchmark.
_ORIGIN = (
    *(
        "format",
        "pack_version",
        "data",
        "checksum",
        "items",
        "wording",
        "judge",
        "judge_exam",
        "caveat",
    ),
    *(loss.key for loss in LOSSES),
)


class Identity(NamedTuple):
    """What the user says of the model, over what the run recorded."""

    name: str | None = None
    dtype: str | None = None
    revision: str | None = None


def leaderboard_file(
    model: ModelRuns, results: Sequence[Result], given: Identity, *, with_others: bool
) -> dict[str, bytes]:
    """Built key by key, so that none of the model's arguments can come along."""
    document: dict[str, Any] = {"config": _config(model, given)}
    document |= {key: {} for key in ("results", "n-shot", "undefined", "medtasks")}
    for result in results:
        _add(document, result)
    for run in model.runs if with_others else ():
        _add_other_tasks(document, run)
    if not document["results"]:
        raise MedtasksError(
            f"{model.path} has no scores, as after --predict_only or a failed judge."
        )
    model.warn_of_other_versions()
    if marked := [result.label for result in results if result.flaws]:
        logger.warning(
            "A leaderboard would take any score for a whole run's, so these are filed under names "
            f"that it does not read: {first_few(marked)}."
        )
    if custom := [r.label for r in results if not r.flaws and r.label != r.name]:
        logger.warning(f"A leaderboard will not show the marks of {first_few(custom)}.")
    name = document["config"]["model_name"]
    folder = "/".join(re.sub(r"^\.|[^\w.-]", "_", part) or "_" for part in name.split("/"))
    # With the run's own name, it would be taken for a run where it lies in that run's folder.
    return {f"{folder}/results_{model.runs[0].stamp or 'run'}_export.json": json_bytes(document)}


def _config(model: ModelRuns, given: Identity) -> dict[str, str]:
    config = model.runs[0].file.config
    arguments = config["model_args"] if isinstance(config.get("model_args"), dict) else {}
    name = given.name or model.name
    dtype = str(given.dtype or config.get("model_dtype") or arguments.get("dtype") or "auto")
    if "/" not in name or dtype == "auto":
        logger.warning(
            "A leaderboard finds a model by `org/model` and its precision. This file says "
            f"{name} and {'no precision' if dtype == 'auto' else dtype}; see --name and --dtype."
        )
    is_torchs = re.fullmatch(r"b?float\d+", dtype)
    revision = given.revision or config.get("model_sha") or arguments.get("revision")
    return {
        "model_name": name,
        "model_dtype": "Unknown" if dtype == "auto" else f"torch.{dtype}" if is_torchs else dtype,
        "model_sha": str(revision or config.get("model_revision") or ""),
    }


def _add(document: dict[str, Any], result: Result) -> None:
    name = result.label if result.flaws else result.name
    row: dict[str, float] = {}
    for metric, (value, stderr, _) in reported_scores(result.run, result.name).items():
        if value is None:
            reason = result.parts[0].record.undefined.get(metric)
            document["undefined"].setdefault(name, {})[f"{metric},none"] = (
                "it is undefined for one of the group's tasks" if result.group else reason
            )
            continue
        scales = {part.spec.metrics[metric].scale for part in result.having(metric)}
        scale = 100 if "points" in scales else 1  # the reader multiplies by 100
        row[f"{metric},none"] = value / scale
        if stderr is not None:
            row[f"{metric}_stderr,none"] = stderr / scale
    if row:
        document["results"][name] = row
        document["n-shot"][name] = result.shots
        if not result.group:
            record = result.parts[0].record.as_saved()
            if judge := record.get("judge"):
                record["judge"] = public_name(judge)
            document["medtasks"][name] = {
                **{key: record[key] for key in _ORIGIN if key in record},
                **origin_of(result.parts),
                "setting": ", ".join(result.made_in.description),
            }


def _add_other_tasks(document: dict[str, Any], run: SavedRun) -> None:
    """The harness's own tasks and groups, whose numbers stay as they are."""
    limited = any(
        run.file.counts[name].effective < run.file.counts[name].original for name in run.others
    )
    for name, row in run.file.results.items():
        if name not in run.catalogue and (numbers := _numbers(row)):
            filed = f"{name} (partial)" if limited else name
            if document["results"].setdefault(filed, numbers) is numbers and name in run.file.shots:
                document["n-shot"][filed] = run.file.shots[name]


def _numbers(row: Mapping[str, Any]) -> dict[str, float]:
    return {
        key: number
        for key, value in row.items()
        if "," in key and not key.startswith("bypass") and (number := finite(value)) is not None
    }

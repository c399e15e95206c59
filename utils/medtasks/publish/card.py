"""A model's results as entries of its card's `model-index`."""

import codecs
import json
from collections.abc import Iterator, Sequence
from pathlib import Path
from typing import Any, NamedTuple

from huggingface_hub import EvalResult
from huggingface_hub.repocard_data import eval_results_to_model_index

from medtasks.base.saving import save
from medtasks.errors import MedtasksError, first_few
from medtasks.log import logger
from medtasks.marks import LOSSES
from medtasks.publish.card_scores import BETWEEN_WORDS
from medtasks.publish.card_text import with_results
from medtasks.publish.origin import origin_of
from medtasks.runs.models import open_model
from medtasks.runs.results import OTHER_VERSION, Result
from medtasks.runs.task_run import reported_scores
from medtasks.summaries import UNDECIDED


class CardUpdate(NamedTuple):
    text: str
    changed: bool
    results: list[dict[str, Any]]  # those of these runs


def update_card(
    path: Path,
    readme: Path,
    *,
    name: str | None,
    metrics: Sequence[str],
    dry_run: bool,
    force: bool = False,
) -> CardUpdate:
    model = open_model(path)
    model.warn_of_others()
    results = [result for result in model.results if result.is_whole] or model.results
    for result in sorted(results, key=lambda each: bool(each.group)):  # name the task
        _require_publishable(result, force=force)
    if trials := [result.label for result in model.results if result not in results]:
        logger.warning(f"Left off the card, as they are not whole runs: {first_few(trials)}.")
    model.warn_of_other_versions()
    entries = [entry for result in results for entry in _entries(result)]
    known = {entry.metric_type for entry in entries}
    if unknown := [metric for metric in metrics if metric not in known]:
        raise MedtasksError(
            f"No task has the metric {unknown[0]!r}. Name one of {first_few(sorted(known), 20)}."
        )
    entries = [entry for entry in entries if not metrics or entry.metric_type in metrics]
    name = name or model.name
    (index,) = eval_results_to_model_index(name, entries)

    stored = readme.read_bytes() if readme.exists() else b""
    try:
        before = stored.decode("utf-8-sig")
        text = with_results(before, name, index["results"])
    except UnicodeDecodeError:
        raise MedtasksError(f"{readme} is not UTF-8, as the Hub needs. Save it so.") from None
    except MedtasksError as error:
        raise MedtasksError(f"{readme}: {error} The file is unchanged.") from None
    if text != before and not dry_run:
        mark = codecs.BOM_UTF8 if stored.startswith(codecs.BOM_UTF8) else b""
        save(readme, mark + text.encode())
    return CardUpdate(text, text != before, index["results"])


def _require_publishable(result: Result, *, force: bool) -> None:
    for mark in result.flaws:
        if not (force and mark.can_be_forced):
            remedy = mark.remedy or "Name the results file of a run over the whole benchmark."
            raise MedtasksError(
                f"{result.run.path}: {result.name} {mark.flaw}, so its score does not "
                f"belong on a card. {remedy}"
            )
    if not reported_scores(result.run, result.name) and not result.group:
        raise MedtasksError(
            f"{result.run.path} has no scores for {result.name}, as after --predict_only or a "
            "failed judge. `medtasks score RUN -o FOLDER` scores it and saves a run that has them."
        )


def _undecided(result: Result, metric: str) -> list[str]:
    """As the run reported it, like the score that it qualifies."""
    parts = result.having(metric) if metric == result.metrics[0] else []
    rated = [part for part in parts if UNDECIDED in part.reported]
    count = sum((part.reported[UNDECIDED].value or 0) * part.items for part in rated)
    share = count and count / sum(part.items for part in parts)
    return [f"{share:.1%} undecided by rule, which a judge would decide"] if share else []


def _entries(result: Result) -> Iterator[EvalResult]:
    """What varies between runs goes in the metric: the Hub's library merges data sets' `args`."""
    about, reported = result.parts[0].spec.about, reported_scores(result.run, result.name)
    records = [part.record for part in result.parts]
    statuses = {record.data for record in records}
    data = next(status for status in ("custom", "unverified", "official") if status in statuses)
    variant, origin = result.made_in.description, origin_of(result.parts)
    # Not part of the variant, so that a sound run's score replaces a forced one.
    labels = [mark.label for mark in result.flaws] + [OTHER_VERSION] * result.reports_other_version
    shown = [*variant, *(["unverified data"] if data == "unverified" else []), *labels]
    changed = sorted({key for record in records for key in record.changed})
    for metric in sorted(result.metrics, key=lambda each: each != result.with_judge):
        if metric not in reported:
            continue
        parts = result.having(metric)
        yield EvalResult(
            task_type=about.hub_task,
            dataset_type=about.hub_id,
            dataset_name=f"{about.card_title} ({result.name})",
            dataset_config=result.name,
            dataset_split="test",
            metric_type=metric,
            metric_value=reported[metric].value,  # None takes an older value off the card
            metric_name=f"{metric} ({', '.join([*shown, *_undecided(result, metric)])})",
            metric_config=", ".join(variant),
            metric_args={
                "num_few_shot": result.shots,
                "stderr": reported[metric].stderr,
                "items": sum(part.items for part in parts),
                "data": data,
                "checksum": None if result.group else records[0].checksum,
                "wording": "/".join(sorted({r.wording for r in records if r.wording})) or None,
                "changed": ", ".join(changed) or None,
                **{loss.key: sum(getattr(r, loss.key) for r in records) or None for loss in LOSSES},
                "caveat": records[0].caveat,
                "medtasks": records[0].pack_version,
                **origin,
                "decoding": origin["decoding"] and json.dumps(origin["decoding"]),
                "setting": BETWEEN_WORDS.join(result.made_in.words()),
            },
        )

"""The paper's table of 17 data sets, and the pharmacology slice apart from it."""

import textwrap
from collections.abc import Iterator, Sequence

from medtasks.errors import MedtasksError
from medtasks.marks import marks_of
from medtasks.summaries import Cell, Table, TaskResult, titled

from .answers.common import ClinicHooks, Constant
from .sets import DATA_SETS, SCENARIOS, SLICE

_TABLE_METRICS = ("acc", "f1", "rougeL", "rougeL_authors", "findings_f1")
_SLICE_METRICS = ("acc", "acc_judged", "acc_authors", "acc_judged_authors", "acc_rule")
_SHARES = ("score", "constant")
_LONGEST_REPLY = 60
_CONSTANT = "`constant` is the score of giving `constant_reply` to every item that was scored."
_NO_MEAN = "There is no overall score: the paper defines none, and the metrics differ."
_WHY_NONE_IS_PUBLISHED = (
    "No published figure has been confirmed, and the paper's prompts and parsers are unreleased, "
    "so these scores do not reproduce the paper's."
)


def tables(results: Sequence[TaskResult], setting: str) -> Iterator[Table]:
    in_suite = {r.spec.hooks.dataset_name: r for r in results if not r.spec.options.get("judged")}
    sliced = [result for result in results if result.spec.hooks.dataset_name == "pharmacology_qa"]
    if sliced:
        yield Table(
            titled(f"clinicbench: {SLICE}, not the suite, {setting}", sliced),
            [row for result in sliced for row in _slice_rows(result)],
            [_CONSTANT, *_notes(sliced)],
            _SHARES,
        )
    rows = [
        {"scenario": scenario, "task": task, "data_set": name, **cells}
        for scenario, tasks in SCENARIOS.items()
        for task, names in tasks.items()
        for name in names
        for cells in _suite_cells(name, in_suite.get(name))
    ]
    ran = list(in_suite.values())
    title = f"clinicbench: the paper's table, {len(ran)} of {len(DATA_SETS)} data sets, {setting}"
    notes = [_CONSTANT, _NO_MEAN, _WHY_NONE_IS_PUBLISHED, *_notes(ran)]
    yield Table(titled(title, ran), rows, notes, _SHARES)


def _slice_rows(result: TaskResult) -> Iterator[dict[str, Cell]]:
    best = _best_constants(result).get("acc")
    for metric in (*_SLICE_METRICS, "judge_disagreement", "judge_failure_rate", "invalid_rate"):
        if metric in result.values:
            constant = best if metric in _SLICE_METRICS else None
            yield {"task": result.spec.name, **_cells(result, metric, constant)}


def _suite_cells(name: str, result: TaskResult | None) -> list[dict[str, Cell]]:
    if result is None:
        columns = ("items", "metric", "score", "constant", "constant_reply")
        needs = ", needs MIMIC" if DATA_SETS[name].source.credentialed else ""
        return [{**dict.fromkeys(columns), "status": f"not run{needs}"}]
    constants = _best_constants(result)
    metrics = [metric for metric in result.spec.metrics if metric in _TABLE_METRICS]
    shown = [m for m in metrics if m in constants or m == "findings_f1"] if constants else metrics
    return [_cells(result, metric, constants.get(metric)) for metric in shown]


def _cells(result: TaskResult, metric: str, constant: Constant | None) -> dict[str, Cell]:
    reply = constant and textwrap.shorten(
        constant.reply.replace("\n", "; "), _LONGEST_REPLY, placeholder=" ..."
    )
    return {
        "items": result.items,
        "metric": metric,
        "score": result.values[metric],
        "constant": constant.value if constant else None,
        "constant_reply": reply,
        "status": _status(result),
    }


def _status(result: TaskResult) -> str:
    """What its data is, then its other marks: of lost items, and of its judge."""
    limited = result.items < result.total and result.record.data != "sample"
    marks = marks_of([result.record.model_copy(update={"data": "official"})], limited=False)
    data = "partial" if limited else result.record.data
    return "; ".join([data, *(mark.label for mark in marks)])


def _notes(results: Sequence[TaskResult]) -> Iterator[str]:
    for result in results:
        name, record = result.spec.name, result.record
        if result.items < result.total:
            yield (
                f"{name}: {result.items:,} of {result.total:,} items were scored. Several files "
                "are sorted by label or source, so --limit is no sample; `subset` takes one."
            )
        if not _best_constants(result):
            yield f"{name}: the constant answer needs a run with --log_samples."
        if cut := record.prompts_cut:
            yield f"{name}: {cut:,} prompt(s) were cut to fit the model's window."
        for key in ("split", "file_format"):
            if key in record.own:
                yield f"{name}: the {key.replace('_', ' ')} is {record.own[key]}."
        if result.shots and record.own.get("demonstrations") == "other test items":
            yield f"{name}: the demonstrations are other test items, as it has no other split."
        primary, metric = next(iter(result.spec.metrics.items()))
        if result.values[primary] is None:
            yield f"{name}: {primary} is undefined, as {metric.undefined_when}."


def _best_constants(result: TaskResult) -> dict[str, Constant]:
    """Over the items that were scored. Empty for part of a data set run without --log_samples."""
    whole = result.items == result.total and not result.record.items_left_out
    if whole and (recorded := result.record.own.get("best_constant")):
        return {name: Constant(**best) for name, best in recorded.items()}
    assert isinstance(result.spec.hooks, ClinicHooks)
    try:
        return result.spec.hooks.best_constants([item for item, _ in result.scored_items()])
    except MedtasksError:
        return {}

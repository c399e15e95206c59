"""The paper's tables: accuracy by specialty and by capacity, and the run beside its figures."""

import math
import statistics
from collections import defaultdict
from collections.abc import Iterator, Mapping, Sequence
from typing import Any, NamedTuple

from medtasks.data.source import Item
from medtasks.metrics.estimates import AGGREGATIONS
from medtasks.published import is_comparable, left_out_note, published_tables
from medtasks.reviews import review_of
from medtasks.summaries import Cell, ShownScore, Table, TaskResult, titled, undecided_notes

UNCLASSIFIED = "(unclassified)"
_ALL = "all items"
_QUESTION_KINDS = {"mc", "yesno", "severity", "open"}
_TASKS = len(_QUESTION_KINDS) + 1
_WHY_NO_CAPACITIES = (
    "The paper's figures by capacity do not compare: it counts other questions in each capacity "
    "than the released data does, such as 208 in Prognosis, where the data has 8."
)
_AS_THE_PAPER = (
    "`this run` is acc_paper: choices by rule and open questions by a judge, without the reports. "
    "The paper's judge was a GPT model, and its rule for reading choices is unpublished."
)
_NEEDS_A_JUDGE = (
    "`this run` is empty, as the paper has a judge grade the open questions. "
    "`medtasks score RUN --judge --tables` fills it with acc_paper."
)
_DOCTORS = (
    "Meta Doctor pools specialists. The single doctors appear to have answered far fewer "
    "questions than the models."
)


class _Scored(NamedTuple):
    item: Item
    values: Mapping[str, Any]
    unit: str


def tables(results: Sequence[TaskResult], setting: str) -> Iterator[Table]:
    runs: dict[str, list[TaskResult]] = defaultdict(list)
    for result in results:
        judged = "_judged" if result.spec.hooks.dataset_name == "judged" else ""
        runs[f"asclepius{judged}{'' if result.spec.has_images else '_blind'}"].append(result)
    for name, tasks in sorted(runs.items()):
        pairs = [pair for task in tasks for pair in task.scored_items()]
        units = review_of(tasks[0].spec).units(item for item, _ in pairs)
        scored = [_Scored(*pair, unit) for pair, unit in zip(pairs, units, strict=True)]
        if "_judged" in name:
            part, note = "", "Accuracy is the judge's, over questions and reports alike."
        else:
            part = "" if len(tasks) == _TASKS else f", {len(tasks)} of its {_TASKS} tasks"
            note = "Accuracy is over the questions, and ROUGE-L and findings F1 over the reports."
        notes = [f"{note} Setting: {setting}.", *undecided_notes([ShownScore(name, "acc", tasks)])]
        leading = leading_accuracy(tasks)
        specialties = _rows(scored, "specialty", leading)
        questions = _all_questions(tasks)
        is_left_out = questions and not is_comparable(questions)
        why = [left_out_note(titled(name, questions))] if is_left_out else []
        yield Table(titled(f"{name} by specialty{part}", tasks), specialties, notes + why)
        yield Table(
            titled(f"{name} by capacity{part}", tasks),
            _rows(scored, "capacity", leading),
            [*notes, _WHY_NO_CAPACITIES],
        )
        if questions and not is_left_out:
            yield from _beside_the_paper(name, questions[0], specialties)
        yield from _reports_beside_the_paper(tasks)


def leading_accuracy(tasks: Sequence[TaskResult]) -> str:
    """The paper's, where a judge has graded all the open questions that a rule scored."""
    specs = [task.spec for task in tasks if "acc" in task.spec.metrics]
    is_graded = specs and all(spec.is_judged and not spec.judge_decides for spec in specs)
    return "acc_paper" if is_graded else "acc"


def _all_questions(tasks: Sequence[TaskResult]) -> list[TaskResult]:
    """The tasks that together ask the paper's questions with their images, if these have them."""
    by_kind = {task.spec.hooks.dataset_name: task for task in tasks if task.spec.has_images}
    kinds = {"judged"} if "judged" in by_kind else _QUESTION_KINDS
    return [by_kind[kind] for kind in sorted(kinds)] if kinds <= by_kind.keys() else []


def _beside_the_paper(
    name: str, task: TaskResult, specialties: Sequence[Mapping[str, Cell]]
) -> Iterator[Table]:
    ours = {row["specialty"]: row.get("acc_paper") for row in specialties}
    note = _NEEDS_A_JUDGE if ours[_ALL] is None else _AS_THE_PAPER
    for who, cautions in (("models", []), ("doctors", [_DOCTORS])):
        theirs = published_tables(task.spec.folder)[who]
        rows: list[dict[str, Cell]] = [
            {"specialty": specialty, "this run": ours.get(specialty), **theirs.column(specialty)}
            for specialty in theirs.columns
        ]
        yield Table(f"{name} beside the paper's {who}", rows, [note, *cautions, theirs.credit])


def _reports_beside_the_paper(tasks: Sequence[TaskResult]) -> Iterator[Table]:
    for task in tasks:
        if task.spec.name == "asclepius_report" and is_comparable([task]):
            theirs = published_tables(task.spec.folder)["reports"]
            rows = theirs.ranked({"this run": {"rougeL_authors": task.values["rougeL_authors"]}})
            note = "The paper counts 204 reports, and the released data has 200."
            yield Table("asclepius_report beside the paper's models", rows, [note, theirs.credit])


def _rows(scored: Sequence[_Scored], field: str, leading: str) -> list[dict[str, Cell]]:
    groups: dict[str, list[_Scored]] = defaultdict(list)
    labels = {value: label(value) for value in {each.item[field] for each in scored}}
    for each in scored:
        groups[labels[each.item[field]]].append(each)
    names = sorted(groups, key=lambda name: (name == UNCLASSIFIED, name))
    judged = [m for m in ("acc_judged", "acc_paper") if any(m in each.values for each in scored)]
    rows = [{field: name, **_cells(groups[name], judged)} for name in names]
    mean: dict[str, Cell] = {**dict.fromkeys(rows[0]), field: "plain mean of the classified rows"}
    for metric in {"acc", leading}:
        cells = [row[metric] for row in rows if row[field] != UNCLASSIFIED]
        accuracies = [cell for cell in cells if isinstance(cell, float)]
        mean[metric] = statistics.fmean(accuracies) if accuracies else None
    first = dict.fromkeys((field, "questions", leading))
    return [first | row for row in (*rows, {field: _ALL, **_cells(scored, judged)}, mean)]


def label(value: str | None) -> str:
    """The data has both `General Surgery` and `General surgery`."""
    words = (value or "").lower().split()
    if words in ([], ["none"], ["unknown"]):
        return UNCLASSIFIED
    return " ".join(word if word == "and" else word.capitalize() for word in words)


def _cells(scored: Sequence[_Scored], judged: Sequence[str]) -> dict[str, Cell]:
    def column(metric: str) -> list[Any]:
        values = [each.values[metric] for each in scored if metric in each.values]
        return [value for value, counts in values if counts] if metric == "acc_paper" else values

    def mean(metric: str) -> float | None:
        values = column(metric)
        return statistics.fmean(values) if values else None

    findings_f1 = AGGREGATIONS["pooled"].value(column("findings_f1"))
    units = [each.unit for each in scored if "acc" in each.values]
    return {
        "questions": len(units),
        "acc": mean("acc"),
        "acc_stderr": AGGREGATIONS["mean"].stderr(column("acc"), units),
        "reports": len(column("rougeL")),
        **{metric: mean(metric) for metric in ("rougeL", "rougeL_authors")},
        "findings_f1": None if math.isnan(findings_f1) else findings_f1,
        **{metric: mean(metric) for metric in judged},
    }

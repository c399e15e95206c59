"""The paper's tables: accuracy by specialty and by capacity, and the run beside its figures."""

import statistics
from collections import defaultdict
from collections.abc import Iterator, Mapping, Sequence

from medtasks.facets import UNCLASSIFIED, Slice, by_facet, facet_rows
from medtasks.metrics.resampling import Interval
from medtasks.plots import DotPlot
from medtasks.published import is_comparable, left_out_note, published_tables
from medtasks.summaries import Cell, ShownScore, Table, TaskResult, titled, undecided_notes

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


def tables(results: Sequence[TaskResult], setting: str) -> Iterator[Table]:
    runs: dict[str, list[TaskResult]] = defaultdict(list)
    for result in results:
        judged = "_judged" if result.spec.hooks.dataset_name == "judged" else ""
        runs[f"asclepius{judged}{'' if result.spec.has_images else '_blind'}"].append(result)
    for name, tasks in sorted(runs.items()):
        if "_judged" in name:
            part, note = "", "Accuracy is the judge's, over questions and reports alike."
        else:
            part = "" if len(tasks) == _TASKS else f", {len(tasks)} of its {_TASKS} tasks"
            note = "Accuracy is over the questions, and ROUGE-L and findings F1 over the reports."
        notes = [f"{note} Setting: {setting}.", *undecided_notes([ShownScore(name, "acc", tasks)])]
        leading = _leading_accuracy(tasks)
        specialties = _rows(tasks, "specialty", leading)
        questions = _all_questions(tasks)
        is_left_out = questions and not is_comparable(questions)
        why = [left_out_note(titled(name, questions))] if is_left_out else []
        yield _table(titled(f"{name} by specialty{part}", tasks), specialties, notes + why)
        yield _table(
            titled(f"{name} by capacity{part}", tasks),
            _rows(tasks, "capacity", leading),
            [*notes, _WHY_NO_CAPACITIES],
        )
        if questions and not is_left_out:
            yield from _beside_the_paper(name, questions[0], specialties)
        yield from _reports_beside_the_paper(tasks)


def _table(title: str, rows: Sequence[Mapping[str, Cell]], notes: Sequence[str]) -> Table:
    """Every figure but a count is a share."""
    return Table(title, rows, notes, percent=list(rows[0]))


def _leading_accuracy(tasks: Sequence[TaskResult]) -> str:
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
        yield _table(f"{name} beside the paper's {who}", rows, [note, *cautions, theirs.credit])


def _reports_beside_the_paper(tasks: Sequence[TaskResult]) -> Iterator[Table]:
    for task in tasks:
        if task.spec.name == "asclepius_report" and is_comparable([task]):
            theirs = published_tables(task.spec.folder)["reports"]
            rows = theirs.ranked({"this run": {"rougeL_authors": task.values["rougeL_authors"]}})
            note = "The paper counts 204 reports, and the released data has 200."
            yield _table("asclepius_report beside the paper's models", rows, [note, theirs.credit])


def _rows(tasks: Sequence[TaskResult], facet: str, leading: str) -> list[dict[str, Cell]]:
    slices, whole = by_facet(tasks, facet)
    judged = [metric for metric in ("acc_judged", "acc_paper") if whole.count(metric)]

    def cells(own: Slice) -> dict[str, Cell]:
        return {
            "questions": own.count("acc"),
            **{metric: own.value(metric) for metric in (leading, "acc")},
            "acc_stderr": own.stderr("acc"),
            "reports": own.count("rougeL"),
            **{m: own.value(m) for m in ("rougeL", "rougeL_authors", "findings_f1", *judged)},
        }

    rows = facet_rows(facet, slices | {_ALL: whole}, cells)
    mean: dict[str, Cell] = {**dict.fromkeys(rows[0]), facet: "plain mean of the classified rows"}
    for metric in {"acc", leading}:
        values = [row[metric] for row in rows[:-1] if row[facet] != UNCLASSIFIED]
        accuracies = [value for value in values if isinstance(value, float)]
        mean[metric] = statistics.fmean(accuracies) if accuracies else None
    return [*rows, mean]


def plots(runs: Mapping[str, Sequence[TaskResult]]) -> Iterator[DotPlot]:
    for name, judged in (("asclepius", False), ("asclepius_judged", True)):
        rows: dict[str, dict[str, Interval]] = defaultdict(dict)
        by_run = {
            run: [
                result
                for result in results
                if result.spec.has_images and result.spec.judge_decides == judged
                if "acc" in result.values
            ]
            for run, results in runs.items()
        }
        used = [task for tasks in by_run.values() for task in tasks]
        metric = _leading_accuracy(used)
        items: dict[str, int] = defaultdict(int)
        for run, tasks in by_run.items():
            for specialty, own in by_facet(tasks, "specialty")[0].items():
                rows[specialty][run] = own.interval(metric)
                items[specialty] = max(items[specialty], own.count(metric))
        if rows:
            order = sorted(rows, key=lambda specialty: (specialty == UNCLASSIFIED, specialty))
            note = f"{metric} over {', '.join(dict.fromkeys(task.spec.name for task in used))}."
            title = titled(f"{name}: accuracy by specialty", used)
            yield DotPlot(title, {name: rows[name] for name in order}, note, 100, items)

"""Asclepius after a run: questions on one image go together, and accuracy by specialty."""

import statistics
from collections import Counter, defaultdict
from collections.abc import Iterator, Mapping, Sequence

from medtasks.benchmark import ItemScores
from medtasks.data.source import Item
from medtasks.findings import best_fixed_report, findings_scores
from medtasks.metrics.resampling import Interval
from medtasks.plots import DotPlot
from medtasks.replies.free_text import comparable
from medtasks.reviews import Answer, Entities, Reference, Review, commonest, marked_findings
from medtasks.summaries import TaskResult, titled
from medtasks.task_spec import TaskSpec

from .options import split_options
from .reports import score_report
from .scoring import polar_key, read_answer
from .summary import UNCLASSIFIED, label, leading_accuracy

FEATURED = {
    "asclepius": "Questions on medical images, in 15 specialties",
    "asclepius_judged": "Asclepius graded by a judge, as in its authors' code",
}
_SIZES = {"mc": 1175, "yesno": 778, "severity": 200, "open": 879, "report": 200}


class AsclepiusReview(Review):
    published_note = (
        "The paper scores choices by rule and open questions by a judge, as acc_paper does, which "
        "`medtasks score --judge` adds. Its rule for reading choices is unpublished."
    )

    def __init__(self, spec: TaskSpec) -> None:
        super().__init__(spec)
        self.title, self.unit_name = "Asclepius", "image set"
        self.size = _SIZES.get(spec.hooks.dataset_name, self.size)
        if spec.hooks.dataset_name == "report":
            self.published_note = "This is the best model of the paper's table of reports."

    def facets(self, item: Item) -> Mapping[str, Sequence[str]]:
        return {field: [label(item[field])] for field in ("specialty", "capacity")}

    def scale(self, metric: str) -> int:
        """The paper's tables of results run from 0 to 1."""
        return 1

    def reading(self, answer: Answer) -> str | None:
        item, reply = answer.item, str(answer.response)
        if item["kind"] == "report":
            return None
        reading, _ = read_answer(item, item["target"].strip(), reply)
        return reading

    def entities(self, answer: Answer) -> Entities | None:
        return marked_findings(answer) if "findings_f1" in self.spec.metrics else None

    def chance(self, items: Sequence[Item]) -> Mapping[str, float]:
        """Guessing gets no free text right."""
        if self.spec.judge_decides or items[0]["kind"] == "report":
            return {}
        return dict.fromkeys(("acc", "acc_paper"), statistics.fmean(map(_chance, items)))

    def majority(self, items: Sequence[Item]) -> Mapping[str, float]:
        if self.spec.judge_decides:
            return {}
        if items[0]["kind"] == "report":
            return self.aggregated(_scores_of_fixed_reports(items))
        answers = Counter(polar_key(item) or comparable(item["target"]) for item in items)
        del answers[""]  # no reply is right where there is no gold answer
        return {"acc": max(answers.values(), default=0) / len(items)}

    def published(self, name: str) -> Sequence[Reference]:
        if name == "asclepius_report":
            return self.references("reports", "rougeL_authors")
        if name in ("asclepius", "asclepius_judged") and "acc_paper" in self.spec.metrics:
            return [
                figure
                for table in ("doctors", "models")
                for figure in self.references(table, "acc_paper", "all items")
            ]
        return ()


def _scores_of_fixed_reports(items: Sequence[Item]) -> list[ItemScores]:
    """The commonest report is a normal one, which is no baseline for findings."""
    references = [item["target"].strip() for item in items]
    usual, best = commonest(references), best_fixed_report(references)
    return [
        {**score_report(item, usual), **findings_scores(best, item["target"])} for item in items
    ]


def _chance(item: Item) -> float:
    if item["kind"] == "mc":
        _, options = split_options(item["question"])
        return 1 / len(options) if item["target"].strip().upper() in options else 0.0
    return 0.0 if item["kind"] == "open" else 0.5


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
        metric = leading_accuracy(used)
        for run, tasks in by_run.items():
            for specialty, accuracy in _by_specialty(tasks, metric).items():
                rows[specialty][run] = accuracy
        if rows:
            order = sorted(rows, key=lambda specialty: (specialty == UNCLASSIFIED, specialty))
            note = f"{metric} over {', '.join(dict.fromkeys(task.spec.name for task in used))}."
            title = titled(f"{name}: accuracy by specialty", used)
            yield DotPlot(title, {specialty: rows[specialty] for specialty in order}, note)


def _by_specialty(tasks: Sequence[TaskResult], metric: str) -> dict[str, Interval]:
    scored = defaultdict(list)
    for task in tasks:
        for item, scores in task.scored_items():
            scored[label(item["specialty"])].append((item, scores))
    return {name: review_for(tasks[0].spec).interval(its, metric) for name, its in scored.items()}


review_for = AsclepiusReview

"""JMedBench after a run: what each kind of reply was read as, and the templates side by side."""

import statistics
from collections import defaultdict
from collections.abc import Iterator, Mapping, Sequence
from functools import lru_cache

from medtasks.data.source import Item
from medtasks.metrics.resampling import Interval
from medtasks.plots import DotPlot
from medtasks.replies.entities import read_entities
from medtasks.replies.entity_names import gold_entities
from medtasks.reviews import Answer, Entities, Review, commonest, marked_sets
from medtasks.summaries import TaskResult, titled
from medtasks.task_spec import TaskSpec

from .sets import DATA_SETS, TEMPLATES
from .translation import read_translation

FEATURED = {
    "jmedbench": "20 Japanese biomedical data sets, in five task types",
    "jmedbench_gen": "JMedBench with generated answers, for chat APIs",
    "jmedbench_mcqa_gen": "Japanese multiple-choice exams, for chat APIs",
    "jmedbench_ner": "Japanese biomedical named-entity recognition",
}


class JMedBenchReview(Review):
    def __init__(self, spec: TaskSpec) -> None:
        super().__init__(spec)
        self.title, self.dataset_id = "JMedBench", "Coldog2333/JMedBench"


class ChoiceReview(JMedBenchReview):
    def __init__(self, spec: TaskSpec) -> None:
        super().__init__(spec)
        self.hub_task = "multiple-choice"
        if DATA_SETS[spec.hooks.dataset_name].layout != "mcqa":
            self.unit_name = "passage"

    def reading(self, answer: Answer) -> str | None:
        position = self.spec.hooks.chosen(answer.item, answer.response)
        return None if position is None else str(answer.item["options"][position]).strip()

    def chance(self, items: Sequence[Item]) -> Mapping[str, float]:
        return {"acc": statistics.fmean(1 / len(item["options"]) for item in items)}

    def majority(self, items: Sequence[Item]) -> Mapping[str, float]:
        """The commonest place among the options, or the commonest text where that does better."""
        shares = []
        for field in ("answer_idx", "target"):
            keys = [str(item[field]) for item in items]
            shares.append(keys.count(commonest(keys)) / len(keys))
        return {"acc": max(shares)}


class NerReview(JMedBenchReview):
    def __init__(self, spec: TaskSpec) -> None:
        super().__init__(spec)
        self.hub_task, self.unit_name = "token-classification", "passage"

    def facets(self, item: Item) -> Mapping[str, Sequence[str]]:
        return {"entity type": [item["entity_type"]]}

    def reading(self, answer: Answer) -> str | None:
        return ", ".join(
            sorted(name for name, mark in self.entities(answer).marks if mark != "miss")
        )

    def entities(self, answer: Answer) -> Entities:
        item = answer.item
        gold = _gold_names(tuple(item["labels"]))
        reply = "" if answer.scores["refusal_rate"] else str(answer.response)
        predicted = read_entities(reply, gold.keys(), item["entity_type"], item["text"])
        names = {entity: ",".join(entity) for entity in predicted} | gold
        return Entities(item["text"], marked_sets(predicted, gold.keys(), names))


@lru_cache(maxsize=1)  # the report reads an item's replies one after the other
def _gold_names(labels: tuple[str, ...]) -> dict[tuple[str, ...], str]:
    return {entity: label for label in labels for entity in gold_entities([label])}


class TranslationReview(JMedBenchReview):
    def __init__(self, spec: TaskSpec) -> None:
        super().__init__(spec)
        self.hub_task, self.unit_name = "translation", "sentence"

    def reading(self, answer: Answer) -> str | None:
        return read_translation(str(answer.response), answer.item["target"])


class SimilarityReview(JMedBenchReview):
    def reading(self, answer: Answer) -> str | None:
        rated = answer.scores["pearson"]
        assert isinstance(rated, Sequence)
        return None if answer.scores.get("invalid_rate") else f"{rated[0]:g}"

    def chance(self, items: Sequence[Item]) -> Mapping[str, float]:
        return {"pearson": 0.0}


_BY_FAMILY = {
    "mcqa": ChoiceReview,
    "dc": ChoiceReview,
    "ner": NerReview,
    "mt": TranslationReview,
    "sts": SimilarityReview,
}


def review_for(spec: TaskSpec) -> Review:
    return _BY_FAMILY[DATA_SETS[spec.hooks.dataset_name].family](spec)


def plots(runs: Mapping[str, Sequence[TaskResult]]) -> Iterator[DotPlot]:
    """One for each data set that was run with several templates."""
    by_task: dict[str, list[tuple[str, str, TaskResult]]] = defaultdict(list)
    for run, results in runs.items():
        for result in results:
            template = result.spec.options["template"]
            by_task[result.spec.name.removesuffix(f"_{template}")].append((template, run, result))
    for name, entries in by_task.items():
        metric = next(iter(entries[0][2].spec.metrics))
        if len({template for template, _, _ in entries}) > 1:
            rows: dict[str, dict[str, Interval]] = defaultdict(dict)
            for template, run, result in sorted(entries, key=lambda e: TEMPLATES.index(e[0])):
                rows[template][run] = review_for(result.spec).interval(
                    result.scored_items(), metric
                )
            title = titled(f"{name}: {metric} by template", [result for *_, result in entries])
            yield DotPlot(title, rows)

"""The data sets with one answer to each item: a letter, a yes or no, or a relation."""

from collections import Counter
from collections.abc import Sequence
from pathlib import Path

from medtasks.benchmark import ItemScores, Reading
from medtasks.data.source import Item
from medtasks.metrics.sets import set_fractions
from medtasks.replies.choice import read_polarity
from medtasks.replies.labels import read_one_label

from ..labels import NO_RELATION, RELATIONS
from ..readers.labelled import read_pubmedqa
from .common import ClinicHooks, Constant


class SingleAnswer(ClinicHooks):
    answers: tuple[str, ...] = ()  # where they are not options
    positives: tuple[str, ...] = ()  # the answers that count in F1, where that is the metric

    def reading(self, item: Item, response: str) -> Reading:
        answer = read_polarity(response, self.stem(item), or_maybe="maybe" in self.answers)
        return Reading(response, answer)

    def words(self, item: Item) -> list[str]:
        return list(self.answers)

    def grade(self, item: Item, reading: Reading) -> ItemScores:
        positives = set(self.positives)
        fractions = set_fractions({reading.value} & positives, {item["target"]} & positives)
        return {**fractions, "acc": float(reading.value == item["target"])}

    def best_constants(self, items: Sequence[Item]) -> dict[str, Constant]:
        counts = Counter(item["target"] for item in items)
        best = max(self.positives or sorted(counts), key=counts.__getitem__)
        if not self.positives:
            return {"acc": Constant(best, counts[best] / len(items))}
        gold = sum(counts[label] for label in self.positives)
        return {"f1": Constant(best, 2 * counts[best] / (len(items) + gold))}


class Letter(SingleAnswer):
    def reading(self, item: Item, response: str) -> Reading:
        return Reading.of_choice(response, item["options"], item["question"])

    def flaw(self, item: Item) -> str | None:
        return None if all(item["options"]) else "has an empty option"


class YesNo(SingleAnswer):
    answers = ("yes", "no")
    questions_name_a_drug = True


class YesNoMaybe(SingleAnswer):
    answers = ("yes", "no", "maybe")

    def read_demonstrations(self, path: Path) -> list[Item]:
        return read_pubmedqa(path, test_half=False)


class Association(SingleAnswer):
    answers = ("yes", "no")
    positives = ("yes",)

    def stem(self, item: Item) -> str:
        return "Does it report an association?"


class Relation(SingleAnswer):
    answers = tuple(RELATIONS)
    positives = tuple(relation for relation in RELATIONS if relation != NO_RELATION)

    def stem(self, item: Item) -> str:
        return "Which kind of interaction between two drugs does the sentence state?"

    def reading(self, item: Item, response: str) -> Reading:
        return Reading(response, read_one_label(response, list(RELATIONS), optional_prefix="DDI-"))

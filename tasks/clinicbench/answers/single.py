"""The data sets with one answer to each item: a letter, a yes or no, or a relation."""

from abc import abstractmethod
from collections import Counter
from collections.abc import Sequence
from pathlib import Path

from medtasks.benchmark import ItemScores, Response
from medtasks.choices import lettered, position_of
from medtasks.data.source import Item
from medtasks.metrics.sets import set_fractions
from medtasks.replies.choice import read_choice, read_polarity
from medtasks.replies.labels import read_one_label
from medtasks.replies.refusal import is_refusal

from ..labels import NO_RELATION, RELATIONS
from ..readers.labelled import read_pubmedqa
from .common import ClinicHooks, Constant


class SingleAnswer(ClinicHooks):
    answers: tuple[str, ...] = ()  # where they are not options
    positives: tuple[str, ...] = ()  # the answers that count in F1, where that is the metric

    @abstractmethod
    def answer(self, item: Item, reply: str) -> str | None: ...

    def words(self, item: Item) -> list[str]:
        return list(self.answers)

    def score(self, item: Item, reply: str) -> ItemScores:
        answer, positives = self.answer(item, reply), set(self.positives)
        return {
            **(set_fractions({answer} & positives, {item["target"]} & positives)),
            "acc": float(answer == item["target"]),
            "invalid_rate": float(answer is None),
            "refusal_rate": float(answer is None and is_refusal(reply)),
        }

    def best_constants(self, items: Sequence[Item]) -> dict[str, Constant]:
        counts = Counter(item["target"] for item in items)
        best = max(self.positives or sorted(counts), key=counts.__getitem__)
        if not self.positives:
            return {"acc": Constant(best, counts[best] / len(items))}
        gold = sum(counts[label] for label in self.positives)
        return {"f1": Constant(best, 2 * counts[best] / (len(items) + gold))}


class Letter(SingleAnswer):
    def answer(self, item: Item, reply: str) -> str | None:
        return read_choice(reply, lettered(item["options"]), item["question"])

    def chosen(self, item: Item, response: Response) -> int | None:
        return position_of(self.answer(item, str(response)))

    def flaw(self, item: Item) -> str | None:
        return None if all(item["options"]) else "has an empty option"


class YesNo(SingleAnswer):
    answers = ("yes", "no")
    questions_name_a_drug = True

    def answer(self, item: Item, reply: str) -> str | None:
        return read_polarity(reply, item["question"])


class YesNoMaybe(SingleAnswer):
    answers = ("yes", "no", "maybe")

    def answer(self, item: Item, reply: str) -> str | None:
        return read_polarity(reply, item["question"], or_maybe=True)

    def read_demonstrations(self, path: Path) -> list[Item]:
        return read_pubmedqa(path, test_half=False)


class Association(SingleAnswer):
    answers = ("yes", "no")
    positives = ("yes",)

    def stem(self, item: Item) -> str:
        return "Does it report an association?"

    def answer(self, item: Item, reply: str) -> str | None:
        return read_polarity(reply, self.stem(item))


class Relation(SingleAnswer):
    answers = tuple(RELATIONS)
    positives = tuple(relation for relation in RELATIONS if relation != NO_RELATION)

    def stem(self, item: Item) -> str:
        return "Which kind of interaction between two drugs does the sentence state?"

    def answer(self, item: Item, reply: str) -> str | None:
        return read_one_label(reply, list(RELATIONS), optional_prefix="DDI-")

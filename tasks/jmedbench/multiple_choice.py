"""JMedBench's question answering and document classification."""

from collections.abc import Hashable, Sequence
from string import ascii_uppercase
from typing import Any

from pydantic import ValidationInfo, field_validator

from medtasks.benchmark import ItemScores, Prompt, Reading, likeliest
from medtasks.choices import lettered, listing
from medtasks.data.fields import Record, TextList, TextOrEmpty
from medtasks.data.source import Item
from medtasks.data.wording import Wording
from medtasks.replies.choice import read_choice, read_polarity

from .common import JMedBenchHooks, SampleRow
from .sets import DataSet


class Question(SampleRow):
    question: TextOrEmpty
    options: TextList
    answer_idx: int

    @field_validator("options")
    @classmethod
    def _lettered(cls, options: list[str]) -> list[str]:
        if not 2 <= len(options) <= len(ascii_uppercase):
            raise ValueError(f"has {len(options)} option(s), not 2 to {len(ascii_uppercase)}")
        return options

    @field_validator("answer_idx")
    @classmethod
    def _among_the_options(cls, index: int, row: ValidationInfo) -> int:
        if "options" in row.data and not 0 <= index < len(row.data["options"]):
            raise ValueError(f"is {index}, but the options are 0 to {len(row.data['options']) - 1}")
        return index


class QuestionOnPassage(Question):
    metadata: Record

    @field_validator("metadata")
    @classmethod
    def _holds_the_passage(cls, metadata: dict[str, Any]) -> dict[str, Any]:
        if "context" not in metadata or not isinstance(metadata["context"], str | None):
            raise ValueError("has no text under 'context'")
        return metadata | {"context": metadata["context"] or ""}


class MultipleChoice(JMedBenchHooks):
    hub_task = "multiple-choice"

    def __init__(self, data_set: DataSet, template: str) -> None:
        super().__init__(data_set, template)
        self.texts = ("question",) if data_set.layout == "mcqa" else ("context", "question")

    def row_model(self) -> type[Question]:
        return Question if self.data_set.layout == "mcqa" else QuestionOnPassage

    def fields(self, row: Question) -> Item:
        return {
            "context": row.metadata["context"] if isinstance(row, QuestionOnPassage) else "",
            "question": row.question,
            "options": row.options,
            "answer_idx": row.answer_idx,
            "target": row.options[row.answer_idx],
        }

    def content(self, item: Item) -> Hashable:
        options = frozenset(option.strip() for option in item["options"])
        return item["context"].strip(), item["question"].strip(), options

    def prompt(self, item: Item, wording: Wording) -> Prompt:
        lines = listing(item["options"])
        instructed = self.instructed(
            wording, context=item["context"], question=item["question"], options=lines
        )
        return Prompt({"option_lines": lines, **instructed.fields})

    def choices(self, item: Item) -> list[str]:
        return list(item["options"])

    def words(self, item: Item) -> list[str]:
        return self.choices(item) if self.data_set.layout == "pubmedqa" else []

    def options(self, item: Item) -> list[str]:
        return [] if self.words(item) else self.choices(item)

    def stem(self, item: Item) -> str:
        context = "" if self.words(item) else item["context"]
        return f"{context}\n{item['question']}".strip()

    def key(self, item: Item) -> int:
        return int(item["answer_idx"])

    def reordered(self, item: Item, order: Sequence[int]) -> Item:
        options = [item["options"][old] for old in order]
        moved = order.index(item["answer_idx"])
        # Equal options tie, and a tie goes to the first.
        return item | {"options": options, "answer_idx": options.index(options[moved])}

    def shown(self, item: Item, value: str) -> str:
        return value

    def ties(self, item: Item) -> list[str]:
        return [item["context"].strip()] if item["context"] else super().ties(item)

    def reading(self, item: Item, response: str) -> Reading:
        text, texts = self._chosen_text(item, response), [each.strip() for each in item["options"]]
        return Reading(response, text, None if text is None else texts.index(text))

    def grade(self, item: Item, reading: Reading) -> ItemScores:
        return {"acc": float(reading.value == item["target"].strip())}

    def read_likelihoods(self, item: Item, likelihoods: Sequence[float]) -> Reading:
        """The first of equal options, which tie whatever rounding a batch brings."""
        text = item["options"][likeliest(likelihoods)]
        return Reading("", text.strip(), item["options"].index(text))

    def score_likelihoods(self, item: Item, likelihoods: Sequence[float]) -> ItemScores:
        return {"acc": float(self.read_likelihoods(item, likelihoods).position == self.key(item))}

    def flaw(self, item: Item) -> str | None:
        if common := super().flaw(item):
            return common
        if item["options"].index(item["target"]) < item["answer_idx"]:
            return "has a key that repeats an earlier option, so log-likelihood cannot choose it"
        return None if all(map(str.strip, item["options"])) else "has an empty option"

    def _chosen_text(self, item: Item, reply: str) -> str | None:
        texts = [option.strip() for option in item["options"]]
        if self.data_set.layout == "pubmedqa":
            by_polarity = {read_polarity(text, or_maybe=True): text for text in texts}
            if by_polarity.keys() == {"yes", "no", "maybe"}:
                return by_polarity.get(read_polarity(reply, item["question"], or_maybe=True))
        # A letter names an option only where the prompt shows the letters.
        if self.template != "minimal" and self.data_set.layout != "pubmedqa":
            letter = read_choice(reply, lettered(texts), item["question"])
            if letter or len(set(texts)) == len(texts):
                return lettered(texts).get(letter or "")
        unlettered = {f"#{number}": text for number, text in enumerate(dict.fromkeys(texts))}
        return unlettered.get(read_choice(reply, unlettered, item["question"]) or "")

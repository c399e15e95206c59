"""JMedBench's sentence similarity."""

from collections.abc import Hashable, Mapping, Sequence

from pydantic import Field

from medtasks.benchmark import ItemScores, Prompt, Reading
from medtasks.data.fields import TextOrEmpty
from medtasks.data.source import Item
from medtasks.data.wording import Wording
from medtasks.replies.rating import read_rating

from .common import JMedBenchHooks, SampleRow

_LOWEST, _HIGHEST = 0, 5
# An unreadable reply stays in the correlation, at the value that leans neither way.
_NO_RATING = (_LOWEST + _HIGHEST) / 2


class SentencePair(SampleRow):
    premise: TextOrEmpty
    hypothesis: TextOrEmpty
    label: int = Field(ge=_LOWEST, le=_HIGHEST)


class Similarity(JMedBenchHooks):
    texts = ("premise", "hypothesis")

    def row_model(self) -> type[SentencePair]:
        return SentencePair

    def fields(self, row: SentencePair) -> Item:
        return {"premise": row.premise, "hypothesis": row.hypothesis, "target": str(row.label)}

    def content(self, item: Item) -> Hashable:
        return frozenset((item["premise"].strip(), item["hypothesis"].strip()))

    def prompt(self, item: Item, wording: Wording) -> Prompt:
        return self.instructed(wording, premise=item["premise"], hypothesis=item["hypothesis"])

    def choices(self, item: Item) -> list[str]:
        return [str(rating) for rating in range(_LOWEST, _HIGHEST + 1)]

    def words(self, item: Item) -> list[str]:
        return self.choices(item)

    def stem(self, item: Item) -> str:
        return f"How similar are two sentences, from {_LOWEST} to {_HIGHEST}?"

    def reading(self, item: Item, response: str) -> Reading:
        return Reading(response, read_rating(response, _LOWEST, _HIGHEST))

    def grade(self, item: Item, reading: Reading) -> ItemScores:
        rating = _NO_RATING if reading.value is None else int(reading.value)
        return {"pearson": (rating, int(item["target"]))}

    def chance(self, items: Sequence[Item]) -> Mapping[str, float]:
        return {"pearson": 0.0}

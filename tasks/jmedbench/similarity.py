"""JMedBench's sentence similarity."""

from collections.abc import Hashable, Sequence

from pydantic import Field

from medtasks.benchmark import ItemScores, Prompt, likeliest
from medtasks.data.fields import TextOrEmpty
from medtasks.data.source import Item
from medtasks.data.wording import Wording
from medtasks.replies.rating import read_rating
from medtasks.replies.refusal import is_refusal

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

    def score_likelihoods(self, item: Item, likelihoods: Sequence[float]) -> ItemScores:
        return {"pearson": (_LOWEST + likeliest(likelihoods), int(item["target"]))}

    def score(self, item: Item, reply: str) -> ItemScores:
        rating = read_rating(reply, _LOWEST, _HIGHEST)
        return {
            "pearson": (_NO_RATING if rating is None else rating, int(item["target"])),
            "invalid_rate": float(rating is None),
            "refusal_rate": float(rating is None and is_refusal(reply)),
        }

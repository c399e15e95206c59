"""Scoring a list of differential diagnoses, by rule and by a judge."""

from collections.abc import Sequence

from medtasks.benchmark import ItemScores, Judging
from medtasks.data.source import Item
from medtasks.data.wording import Wording, fill
from medtasks.replies.lists import read_list
from medtasks.replies.meaning.names import is_named, name_key
from medtasks.replies.rating import read_rating

_LEAST_THAT_COVERS = 4
_WRONG_DIAGNOSES = ("Ingrown toenail", "Dental caries")


def names_of(item: Item, name: str) -> list[str]:
    """A reference name, and all that the case gives as its synonyms."""
    groups = [group for group in item["synonyms"] if name_key(name) in map(name_key, group)]
    return [name, *(other for group in groups for other in group)]


def listed(item: Item, reply: str) -> list[str]:
    known = [other for name in (*item["ddx"], item["fdx"]) for other in names_of(item, name)]
    entries = read_list(reply, lambda entry: any(is_named(entry, name) for name in known))
    distinct = {name_key(entry): entry for entry in entries}
    return [entry for key, entry in distinct.items() if key]


def list_scores(item: Item, entries: Sequence[str]) -> ItemScores:
    def is_listed(name: str) -> bool:
        return any(is_named(entry, other) for other in names_of(item, name) for entry in entries)

    found = list(map(is_listed, item["ddx"]))
    return {
        "ddx_coverage": float(all(found)),
        "ddx_recall": sum(found) / len(found),
        "ddx_length": float(len(entries)),
        "fdx_listed": float(is_listed(item["fdx"])),
    }


class RatedList(Judging):
    """The paper's protocol: how near the list comes to the final diagnosis, from 0 to 5."""

    gold_field = "fdx"

    def __init__(self, wording_key: str) -> None:
        self._key = wording_key

    def messages(self, item: Item, answer: str, wording: Wording) -> list[dict[str, str]] | None:
        text = fill(wording[self._key], diagnosis=item["fdx"], differential=answer)
        return [{"role": "user", "content": text}] if answer.strip() else None

    def read(self, verdict: str) -> int | None:
        return read_rating(verdict, 0, 5)

    def score(self, item: Item, grade: int | None, by_rule: ItemScores) -> ItemScores:
        covered = (grade or 0) >= _LEAST_THAT_COVERS
        graded = int(grade is not None)
        return {
            "ddx_coverage_judged": float(covered),
            "judge_score": float(grade or 0),
            "judge_disagreement": (graded * (covered != by_rule["fdx_listed"]), graded),
        }

    def accepts(self, item: Item, grade: int) -> bool:
        return grade >= _LEAST_THAT_COVERS

    def known_answers(self, item: Item, others: Sequence[Item]) -> tuple[str, str] | None:
        """Its own wrong options were chosen to come near, so another case's diagnosis serves."""
        near = " ".join([item["fdx"], *item["ddx"], *item["options"]])
        wrong = self.unrelated(near, [*(other["fdx"] for other in others), *_WRONG_DIAGNOSES])
        return (item["fdx"], wrong) if wrong else None

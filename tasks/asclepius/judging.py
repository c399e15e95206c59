"""The authors' judge: one user message for each item, answered with 0 or 1."""

from collections.abc import Sequence

from medtasks.benchmark import ItemScores, Judging
from medtasks.data.source import Item
from medtasks.data.wording import Wording, fill
from medtasks.replies.rating import read_rating

from .options import split_options

_OPPOSITES = {"yes": "no", "no": "yes", "mild": "severe", "severe": "mild"}
# Most reports are normal, so another item's would not be plainly wrong.
_WRONG_REPORT = "The left knee has a displaced fracture of the patella, and a torn meniscus."
_WRONG_ANSWERS = ("An ingrown toenail", "Dental caries")


class RightOrWrong(Judging):
    def __init__(self, metric: str) -> None:
        self._metric = metric

    def messages(self, item: Item, answer: str, wording: Wording) -> list[dict[str, str]] | None:
        text = fill(
            wording["judge_template"],
            question=item["question"],
            answer=item["target"],
            response=answer,
        )
        return [{"role": "user", "content": text}] if item["target"].strip() else None

    def read(self, verdict: str) -> int | None:
        return read_rating(verdict, 0, 1)

    def score(self, item: Item, grade: int | None, by_rule: ItemScores) -> ItemScores:
        is_question = "acc" in by_rule  # no rule calls a report right
        comparable = grade is not None and is_question
        as_the_paper = float(grade or 0) if item["kind"] == "open" else by_rule.get("acc", 0.0)
        return {
            self._metric: float(grade or 0),
            "acc_paper": (as_the_paper, int(is_question)),
            "judge_disagreement": (int(comparable and grade != by_rule["acc"]), int(comparable)),
        }

    def is_right(self, item: Item, by_rule: ItemScores) -> bool | None:
        if item["kind"] == "open" or not _other_choice(item) or by_rule["invalid_rate"]:
            return None
        return bool(by_rule["acc"])

    def known_answers(self, item: Item, others: Sequence[Item]) -> tuple[str, str] | None:
        key = item["target"].strip()
        if item["kind"] == "report":
            return key, _WRONG_REPORT
        wrong = _other_choice(item)
        if not wrong and item["kind"] == "open":
            lent = [o["target"] for o in others if o["kind"] == "open" and not _other_choice(o)]
            wrong = self.unrelated(f"{item['question']} {key}", [*lent, *_WRONG_ANSWERS])
        return (key, wrong) if wrong else None


def _other_choice(item: Item) -> str | None:
    """For a closed question, an answer that is not its key."""
    key = item["target"].strip()
    if item["kind"] != "mc":
        return _OPPOSITES.get(key.lower().rstrip("."))
    _, options = split_options(item["question"])
    if key.upper() not in options:
        return None
    other = next((x for x, text in options.items() if text != options[key.upper()]), None)
    return other and (other.lower() if key.islower() else other)

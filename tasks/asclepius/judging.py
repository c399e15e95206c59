"""The authors' judge: one user message for each item, answered with 0 or 1."""

from medtasks.benchmark import ItemScores, Judging
from medtasks.data.source import Item
from medtasks.data.wording import Wording, fill
from medtasks.replies.rating import read_rating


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

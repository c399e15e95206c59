"""The 213 pharmacology questions, with OpenCompass's prompt and its judge."""

import re
from collections.abc import Sequence

from medtasks.benchmark import ItemScores, Judging, Prompt
from medtasks.choices import labelled, lettered, listing
from medtasks.data.source import Item
from medtasks.data.wording import Wording, fill
from medtasks.replies.grades import declared_grade, grading_text

from ..sets import SLICE
from .single import Letter

_WORD = r"(?:in|not\ )?correct"
_GRADE = rf"(?<![\w'-])(?:[AB](?:[\ :(\-–]{{1,3}}{_WORD})?|{_WORD})(?!\w|-\w)"
_RIGHT, _WRONG = frozenset({"a", "correct"}), frozenset({"b", "incorrect"})


def _meaning(grade: str) -> str:
    """ "A: CORRECT" says one thing twice, and "A: INCORRECT" says nothing."""
    words = set(re.findall(r"\w+", grade.lower().replace("not ", "in")))
    return "A" if words <= _RIGHT else "B" if words <= _WRONG else ""


def _slots(item: Item) -> dict[str, str]:
    return {"question": item["question"], "choices": listing(item["options"])}


class OpenCompassJudge(Judging):
    def __init__(self, metric: str) -> None:
        self._metric = metric

    def messages(self, item: Item, answer: str, wording: Wording) -> list[dict[str, str]]:
        label = labelled(item["options"], item["target"])
        task = fill(
            wording["opencompass.judge_user"], **_slots(item), label=label, prediction=answer
        )
        return [{"role": "user", "content": f"{wording['opencompass.judge_system']}\n{task}"}]

    def read(self, verdict: str) -> bool | None:
        """A or CORRECT, B or INCORRECT: the prompt asks for both. Options are lettered too."""
        grade = declared_grade(grading_text(verdict), _GRADE, _meaning)
        return grade == "A" if grade else None

    def score(self, item: Item, grade: bool | None, by_rule: ItemScores) -> ItemScores:
        readable = grade is not None
        return {
            self._metric: float(bool(grade)),
            "acc_rule": by_rule["acc"],
            "judge_disagreement": (int(readable and grade != by_rule["acc"]), int(readable)),
        }

    def score_verdict(self, verdict: str) -> ItemScores:
        """OpenCompass takes the first capital A or B, even inside a word."""
        first = re.search("[AB]", verdict)
        attempted, right = int(bool(first)), int(bool(first and first[0] == "A"))
        return {
            f"{self._metric}_authors": float(right),
            "accuracy_given_attempted": (right, attempted),
            "attempted_ratio": float(attempted),
        }

    def is_right(self, item: Item, by_rule: ItemScores) -> bool | None:
        return None if by_rule["invalid_rate"] else bool(by_rule["acc"])

    def known_answers(self, item: Item, others: Sequence[Item]) -> tuple[str, str] | None:
        options, key = lettered(item["options"]), item["target"]
        wrong = next((letter for letter, text in options.items() if text != options[key]), None)
        if not wrong:
            return None
        return labelled(item["options"], key), labelled(item["options"], wrong)


class Pharmacology(Letter):
    about = Letter.about._replace(card_title=f"ClinicBench, {SLICE}")
    has_our_prompt = False
    questions_name_a_drug = True
    judging = OpenCompassJudge("acc_judged")

    def prompt(self, item: Item, wording: Wording) -> Prompt:
        return Prompt({"query": fill(wording["opencompass.query"], **_slots(item))})

    def demonstrations(
        self, items: Sequence[Item], pool: Sequence[Item], shots: int, seed: int | None
    ) -> list[list[Item]]:
        answered = [row | {"target": f"ANSWER: {row['target']}"} for row in pool]
        return super().demonstrations(items, answered, shots, seed)


class OpenCompass(Pharmacology):
    judging = OpenCompassJudge("acc")
    max_shots = 0

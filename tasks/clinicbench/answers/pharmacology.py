"""The 213 pharmacology questions, with OpenCompass's prompt and its judge."""

import re
from collections.abc import Sequence

from medtasks.benchmark import ItemScores, Judging, Prompt
from medtasks.choices import labelled, listing
from medtasks.data.source import Item
from medtasks.data.wording import Wording, fill
from medtasks.replies.free_text import read_text_answer

from .single import Letter

# A letter that is no article, or one of the two words.
_GRADE = re.compile(
    r"(?<![\w-])(?:(?P<right>A(?![\w-]| (?!or\b|and\b)[a-z])|CORRECT\b)"
    r"|(?P<wrong>B(?![\w-])|(?:IN|NOT )CORRECT\b))"
)
_GRADE_ALONE = re.compile(r"\W*(?:a|b|(?:in|not )?correct)\W*", re.IGNORECASE)
_GRADE_LABEL = re.compile(r"\b(?:grade|verdict|judge?ment)(?: is\b|:)", re.IGNORECASE)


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
        text = _GRADE_LABEL.split(read_text_answer(verdict))[-1].strip()
        lines = text.splitlines() or [""]
        alone = [line.upper() for line in (lines[0], lines[-1]) if _GRADE_ALONE.fullmatch(line)]
        grades = {grade.lastgroup for grade in _GRADE.finditer("\n".join(alone) or text)}
        return "right" in grades if len(grades) == 1 else None

    def score(self, item: Item, grade: bool | None, by_rule: ItemScores) -> ItemScores:
        # OpenCompass takes the first capital A or B, even inside a word.
        first = re.search("[AB]", item["verdict"])
        attempted, right = int(bool(first)), int(bool(first and first[0] == "A"))
        readable = grade is not None
        return {
            self._metric: float(bool(grade)),
            f"{self._metric}_authors": float(right),
            "acc_rule": by_rule["acc"],
            "judge_disagreement": (int(readable and grade != by_rule["acc"]), int(readable)),
            "accuracy_given_attempted": (right, attempted),
            "attempted_ratio": float(attempted),
        }


class Pharmacology(Letter):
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

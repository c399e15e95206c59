"""The free-form mode's judge, which rates how close a reply is to each option."""

from collections.abc import Sequence
from dataclasses import replace

from medtasks.benchmark import ItemScores, Judging, Reading
from medtasks.data.source import Item
from medtasks.data.wording import Wording, fill
from medtasks.replies.grades import grading_text, number_after
from medtasks.replies.rating import without_scale

from .scoring import LETTERS, choice_scores

_LEAD_THAT_CHOOSES = 3
_HIGHEST = 10
_LABEL = r"""(?<![\w'])\[?(?:(?:score\ for\ )?(?:answer|option)\ )?(?-i:{})[\]"]?\ ?[:=]"""


class CloserOption(Judging):
    def messages(self, item: Item, answer: str, wording: Wording) -> list[dict[str, str]]:
        text = fill(wording["judge_user_template"], item["question"], *item["options"], answer)
        return [
            {"role": "system", "content": wording["conversion.init_prompt"]},
            {"role": "user", "content": text},
        ]

    def read(self, verdict: str) -> tuple[float, float] | None:
        """Exactly one rating for each option, in either order."""
        text = without_scale(grading_text(verdict), 1, _HIGHEST)
        first, second = (number_after(text, _LABEL.format(letter)) for letter in LETTERS)
        if first and second and all(0 <= float(each) <= _HIGHEST for each in (first, second)):
            return float(first), float(second)
        return None

    def score(
        self, item: Item, grade: tuple[float, float] | None, by_rule: ItemScores
    ) -> ItemScores:
        return choice_scores(item, _closer(*grade) if grade else None)

    def reading(self, grade: tuple[float, float] | None, by_rule: Reading) -> Reading:
        return replace(by_rule, value=_closer(*grade) if grade else None)

    def accepts(self, item: Item, grade: tuple[float, float]) -> bool:
        return bool(_closer(*grade) == item["target"])

    def known_answers(self, item: Item, others: Sequence[Item]) -> tuple[str, str]:
        gold = LETTERS.index(item["target"])
        return item["options"][gold], item["options"][1 - gold]


def _closer(first: float, second: float) -> str | None:
    lead = round(first - second, 6)
    return LETTERS[lead < 0] if abs(lead) >= _LEAD_THAT_CHOOSES else None

"""Asclepius: its file, its prompts and its flawed items."""

import math
import statistics
from collections import Counter
from collections.abc import Mapping, Sequence
from functools import cache
from pathlib import Path
from typing import Any

from medtasks.benchmark import About, Hooks, ItemScores, Prompt, Reading
from medtasks.data.rows import read_rows
from medtasks.data.source import Item, Source
from medtasks.data.wording import Wording, fill
from medtasks.entities import Entities
from medtasks.facets import UNCLASSIFIED
from medtasks.findings import best_fixed_report, findings_scores, marked_findings
from medtasks.replies.free_text import comparable

from .judging import RightOrWrong
from .options import split_options, with_options_moved
from .rows import Question
from .scoring import SEVERITIES, grade_answer, grade_report, polar_key, read_answer

_SOURCE = Source.from_manifest(Path(__file__).parent, "Asclepius_bench.json")
# The authors ask for these reports with a prompt of their own, and for the other 50 as questions.
_REPORT_PROMPT_IDS = frozenset(map(str, range(2710, 2860)))
_SIZES = {"mc": 1175, "yesno": 778, "severity": 200, "open": 879, "report": 200, "judged": 3232}
_FEATURED = {
    "asclepius": "Questions on medical images, in 15 specialties",
    "asclepius_judged": "Asclepius graded by a judge, as in its authors' code",
}


class Asclepius(Hooks):
    """`dataset_name` is a kind of question, or `judged`: all of them, as the authors now ask."""

    def __init__(self, dataset_name: str) -> None:
        super().__init__(dataset_name)
        self._is_authors_protocol = dataset_name == "judged"
        self.judging = RightOrWrong("acc" if self._is_authors_protocol else "acc_judged")
        self.about = About("Asclepius", "image set", _SIZES[dataset_name], _FEATURED)

    def source(self) -> Source:
        return _SOURCE

    def read(self, path: Path) -> list[Item]:
        return [row.as_item() for row in read_rows(path, Question)]

    def includes(self, item: Item) -> bool:
        return self._is_authors_protocol or item["kind"] == self.dataset_name

    def prompt(self, item: Item, wording: Wording) -> Prompt:
        if item["kind"] == "report" and item["id"] in _REPORT_PROMPT_IDS:
            return Prompt({"user_turn": wording["report_prompt"]})
        template = wording["question_template"]
        instruction, user_turn = (
            ("", template) if self._is_authors_protocol else _split_instruction(template)
        )
        return Prompt({"user_turn": fill(user_turn, question=item["question"])}, instruction)

    def reading(self, item: Item, response: str) -> Reading:
        is_report = item["kind"] == "report"
        return Reading.of_text(response) if is_report else read_answer(item, response)

    def grade(self, item: Item, reading: Reading) -> ItemScores:
        return (grade_report if item["kind"] == "report" else grade_answer)(item, reading)

    def shown(self, item: Item, value: Any) -> str:
        return str(value)  # a letter is the question's own, which may skip one

    def entities(self, item: Item, reading: Reading) -> Entities | None:
        return marked_findings(reading, item["target"]) if item["kind"] == "report" else None

    def options(self, item: Item) -> list[str]:
        return list(self._split(item)[1].values())

    def stem(self, item: Item) -> str:
        return self._split(item)[0].strip()

    def key(self, item: Item) -> int | None:
        letters, key = list(self._split(item)[1]), item["target"].strip().upper()
        return letters.index(key) if key in letters else None

    def reordered(self, item: Item, order: Sequence[int]) -> Item:
        key = self.key(item)
        target = item["target"] if key is None else list(self._split(item)[1])[order.index(key)]
        return item | {"question": with_options_moved(item["question"], order), "target": target}

    def _split(self, item: Item) -> tuple[str, dict[str, str]]:
        question = item["question"]
        return split_options(question) if self.dataset_name == "mc" else (question, {})

    def facets(self, item: Item) -> Mapping[str, Sequence[str]]:
        return {field: [_label(item[field])] for field in ("specialty", "capacity")}

    def chance(self, items: Sequence[Item]) -> Mapping[str, float]:
        """Guessing gets no free text right."""
        if self.dataset_name == "mc":
            keyed = [item for item in items if self.key(item) is not None]
            chance = math.fsum(1 / len(self.options(item)) for item in keyed) / len(items)
        else:
            chance = 0.0 if self.dataset_name == "open" else 0.5
        is_unknown = self.dataset_name in ("judged", "report")
        return {} if is_unknown else dict.fromkeys(("acc", "acc_paper"), chance)

    def majority(self, items: Sequence[Item]) -> Mapping[str, float] | Sequence[ItemScores]:
        if self.dataset_name == "report":
            # The commonest report is a normal one, which is no baseline for findings.
            references = sorted(item["target"].strip() for item in items)
            usual = Reading.of_text(statistics.mode(references))
            best = best_fixed_report(references)
            return [
                grade_report(item, usual) | findings_scores(best, item["target"]) for item in items
            ]
        answers = Counter(polar_key(item) or comparable(item["target"]) for item in items)
        del answers[""]  # no reply is right where there is no gold answer
        share = max(answers.values(), default=0) / len(items)
        return {} if self._is_authors_protocol else {"acc": share}

    def ties(self, item: Item) -> list[str]:
        return list(item["images"])

    def words(self, item: Item) -> list[str]:
        if item["kind"] == "severity":
            return list(SEVERITIES)
        return ["yes", "no"] if polar_key(item) else []

    def flaw(self, item: Item) -> str | None:
        key = item["target"].strip()
        if not key:
            return "has no key, so every response scores 0"
        if item["kind"] == "severity" and key.lower() not in SEVERITIES:
            return f"has the key {key!r}, which is neither mild nor severe"
        if item["kind"] == "mc":
            _, options = split_options(item["question"])
            if not options:
                return f"lists no options for its key {key!r}"
            if key.upper() not in options:
                return f"has the key {key!r}, but only the options {', '.join(options)}"
        return None


@cache
def _label(value: str | None) -> str:
    """The data has both `General Surgery` and `General surgery`."""
    words = (value or "").lower().split()
    if words in ([], ["none"], ["unknown"]):
        return UNCLASSIFIED
    return " ".join(word if word == "and" else word.capitalize() for word in words)


def _split_instruction(template: str) -> tuple[str, str]:
    """The opening instruction, and the rest from the line that labels or holds the question."""
    opening = template[: template.index("{question}")]
    label = opening.rfind("Question:")
    start = opening.rfind("\n", 0, label if label >= 0 else None) + 1
    return template[:start], template[start:]


hooks_for = Asclepius

"""Asclepius: its file, its prompts and its flawed items."""

from pathlib import Path

from medtasks.benchmark import Hooks, ItemScores, Prompt, Response
from medtasks.data.rows import read_rows
from medtasks.data.source import Item, Source
from medtasks.data.wording import Wording, fill

from .judging import RightOrWrong
from .options import position_among_options, split_options
from .reports import score_report
from .rows import Question
from .scoring import SEVERITIES, polar_key, read_answer, score_question

_SOURCE = Source.from_manifest(Path(__file__).parent, "Asclepius_bench.json")
# The authors ask for these reports with a prompt of their own, and for the other 50 as questions.
_REPORT_PROMPT_IDS = frozenset(map(str, range(2710, 2860)))


class Asclepius(Hooks):
    """`dataset_name` is a kind of question, or `judged`: all of them, as the authors now ask."""

    def __init__(self, dataset_name: str) -> None:
        super().__init__(dataset_name)
        self._is_authors_protocol = dataset_name == "judged"
        self.judging = RightOrWrong("acc" if self._is_authors_protocol else "acc_judged")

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

    def score(self, item: Item, reply: str) -> ItemScores:
        return (score_report if item["kind"] == "report" else score_question)(item, reply)

    def chosen(self, item: Item, response: Response) -> int | None:
        letter, _ = read_answer(item, item["target"].strip(), str(response))
        return position_among_options(item["question"], letter)

    def ties(self, item: Item) -> list[str]:
        return list(item["images"])

    def words(self, item: Item) -> list[str]:
        if item["kind"] == "severity":
            return list(SEVERITIES)
        return ["yes", "no"] if polar_key(item) else []

    def flaw(self, item: Item) -> str | None:
        key = item["target"].strip()
        if not key:
            return "has no key, so every reply scores 0"
        if item["kind"] == "severity" and key.lower() not in SEVERITIES:
            return f"has the key {key!r}, which is neither mild nor severe"
        if item["kind"] == "mc":
            _, options = split_options(item["question"])
            if not options:
                return f"lists no options for its key {key!r}"
            if key.upper() not in options:
                return f"has the key {key!r}, but only the options {', '.join(options)}"
        return None


def _split_instruction(template: str) -> tuple[str, str]:
    """The opening instruction, and the rest from the line that labels or holds the question."""
    opening = template[: template.index("{question}")]
    label = opening.rfind("Question:")
    start = opening.rfind("\n", 0, label if label >= 0 else None) + 1
    return template[:start], template[start:]


hooks_for = Asclepius

"""VQA-RAD: clinicians' questions on radiology images, with yes/no and open answers."""

from pathlib import Path

from medtasks.benchmark import About, Hooks, ItemScores, Prompt, Reading
from medtasks.data.fields import ImageIds, Text
from medtasks.data.rows import Row, read_rows
from medtasks.data.source import Item, Source
from medtasks.data.wording import Wording
from medtasks.replies.choice import read_polarity
from medtasks.replies.open_answer import read_open_answer
from medtasks.replies.open_grading import Outcome, grade_open_answer


class Question(Row):
    image: ImageIds
    question: Text
    answer: Text


class VqaRad(Hooks):
    about = About("VQA-RAD", unit="image", hub_id="flaviagiammarino/vqa-rad")
    has_our_prompt = True

    def source(self) -> Source:
        return Source.from_manifest(Path(__file__).parent, "test.parquet")

    def read(self, path: Path) -> list[Item]:
        return [
            {"id": str(n), "images": row.image, "question": row.question, "target": row.answer}
            for n, row in enumerate(read_rows(path, Question), 1)
        ]

    def prompt(self, item: Item, wording: Wording) -> Prompt:
        return Prompt({}, instruction="Answer the question on this radiology image briefly.\n")

    def words(self, item: Item) -> list[str]:
        return ["yes", "no"] if item["target"].lower() in ("yes", "no") else []

    def reading(self, item: Item, response: str) -> Reading:
        read = read_polarity if self.words(item) else read_open_answer
        return Reading(response, read(response, item["question"]))

    def grade(self, item: Item, reading: Reading) -> ItemScores:
        if self.words(item):
            return {"acc": float(reading.value == item["target"].lower()), "undecided_rate": 0.0}
        outcome = grade_open_answer(reading.value, item["target"], item["question"])
        return {
            "acc": float(outcome is Outcome.RIGHT),
            "undecided_rate": float(outcome is Outcome.UNDECIDED),
        }

    def ties(self, item: Item) -> list[str]:
        return list(item["images"])

    def facets(self, item: Item) -> dict[str, list[str]]:
        return {"answer type": ["yes/no" if self.words(item) else "open"]}


hooks_for = VqaRad

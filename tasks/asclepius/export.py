"""The workbooks that the authors' `evaluation.py` reads and writes."""

from collections import defaultdict
from collections.abc import Sequence

from medtasks.answers import Answer
from medtasks.exports import Answered, xlsx_bytes
from medtasks.summaries import Cell


def files(tasks: Sequence[Answered]) -> dict[str, bytes]:
    """The five tasks of one protocol share a workbook, as the authors have one."""
    by_protocol: dict[str, list[Answer]] = defaultdict(list)
    for spec, answers in tasks:
        judged, blind = "_judged" * spec.is_judged, "_blind" * (not spec.has_images)
        by_protocol[f"asclepius{judged}{blind}"] += answers
    made = {}
    for name, answers in by_protocol.items():
        answers.sort(key=lambda answer: (len(answer.item["id"]), answer.item["id"]))
        made[f"{name}/model_predictions.xlsx"] = xlsx_bytes(
            ("question_id", "question", "gt", "prediction"),
            [
                (_id(each), each.item["question"], each.item["target"], str(each.response))
                for each in answers
            ],
        )
        if "_judged" in name:
            made[f"{name}/model_scores.xlsx"] = xlsx_bytes(
                ("question_id", "score"),
                [(_id(each), int(each.scores["acc"] == 1)) for each in answers],
            )
    return made


def _id(answer: Answer) -> Cell:
    name = str(answer.item["id"])
    return int(name) if name.isdecimal() and name == str(int(name)) else name

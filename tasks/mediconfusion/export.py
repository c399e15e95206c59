"""The two files that the authors' `answering.py` resumes from and `printing.py` prints."""

from collections import defaultdict
from collections.abc import Iterable, Sequence
from typing import Any

from medtasks.answers import Answer
from medtasks.exports import Answered, json_bytes
from medtasks.task_spec import TaskSpec

from .scoring import LETTERS

_Counts = dict[str, dict[str, int]]

_AUTHORS_MODES = {"mc": "mc", "gd": "greedy", "ps": "prefix", "ff": "gpt4"}
_TALLIES = ("set_score", "individual_score", "confused", "invalid", "valids", "valid_pairs")
_CATEGORIES = (
    *("Cerebral", "Vascular", "Head and Neck", "Spinal", "Musculoskeletal", "Cardiac"),
    *("Gastrointestinal", "Pulmonary", "Nuclear Medicine"),
)
_CHOSEN = 10


def files(tasks: Sequence[Answered]) -> dict[str, bytes]:
    made = {}
    for spec, answers in tasks:
        by_pair = defaultdict(list)
        for answer in sorted(answers, key=lambda each: each.item["id"]):
            by_pair[answer.item["pair"]].append(answer)
        whole = {pair: both for pair, both in by_pair.items() if len(both) == 2}
        suffix = "_authors" if "confusion_authors" in spec.metrics else ""
        results = {
            pair: {
                "answer": {f"im{n}": _answer(spec, each, suffix) for n, each in enumerate(both, 1)},
                "score": _counts([both], suffix),
            }
            for pair, both in whole.items()
        }
        stem = f"{spec.name}/model_{_AUTHORS_MODES[spec.options['mode']]}"
        made[f"{stem}.json"] = json_bytes(results)
        made[f"{stem}_score.json"] = json_bytes(_counts(whole.values(), suffix))
    return made


def _answer(spec: TaskSpec, answer: Answer, suffix: str) -> dict[str, Any]:
    chosen = answer.value(f"confusion{suffix}")
    text = answer.response if isinstance(answer.response, str) else chosen
    if not spec.is_judged:
        return {"full_answer": text, **{each: _CHOSEN * (each == chosen) for each in LETTERS}}
    ratings = spec.judging.read(answer.verdict or "") or (0, 0)
    return {
        **dict(zip(LETTERS, ratings, strict=True)),
        "gpt_reason": answer.verdict,
        "full_answer": text,
    }


def _counts(pairs: Iterable[Sequence[Answer]], suffix: str) -> _Counts:
    """A category counts images. So does the total for an image's own outcome, but else pairs."""
    counts = {tally: dict.fromkeys((*_CATEGORIES, "total"), 0) for tally in _TALLIES}
    for both in pairs:
        chosen = [answer.value(f"confusion{suffix}") for answer in both]
        right = [each == answer.item["target"] for each, answer in zip(chosen, both, strict=True)]
        valid = None not in chosen
        of_pair = {
            "set_score": all(right),
            "confused": valid and chosen[0] == chosen[1],
            "valids": valid,
            "valid_pairs": valid and chosen[0] != chosen[1],
        }
        for side, answer in enumerate(both):
            of_image = {"individual_score": right[side], "invalid": chosen[side] is None}
            for tally, holds in (of_pair | of_image).items():
                counts[tally]["total"] += holds and (side == 0 or tally in of_image)
                for category in answer.item["categories"]:
                    counts[tally][category] = counts[tally].get(category, 0) + holds
    return counts

"""The scores of a response to one of Asclepius's questions."""

import re
from string import ascii_uppercase

from medtasks.data.source import Item
from medtasks.metrics.overlap import token_f1
from medtasks.replies.answer import answer_of
from medtasks.replies.choice import read_choice, read_polarity, read_word
from medtasks.replies.free_text import read_text_answer, same_text
from medtasks.replies.open_answer import read_open_answer
from medtasks.replies.open_grading import Outcome, grade_open_answer
from medtasks.replies.refusal import is_refusal

from .options import split_options

SEVERITIES = ("mild", "severe")
_MOST_OPTIONS = 10
_POLAR_KEY = re.compile(r"(yes|no)(?:\.?$|,)", re.IGNORECASE)
_YES_WITH_A_GLOSS = re.compile(r"(yes|no) \(", re.IGNORECASE)


def score_question(item: Item, reply: str) -> dict[str, float]:
    key = item["target"].strip()
    reading, outcome = read_answer(item, key, reply)
    refused = reading is None and is_refusal(reply)
    exact = bool(key) and answer_of(reply) == key
    is_closed = item["kind"] in ("mc", "severity") or polar_key(item)
    strict = exact or (outcome is Outcome.RIGHT if is_closed else same_text(reply, key))
    return {
        "acc": float(strict or outcome is Outcome.RIGHT),
        "acc_strict": float(strict),
        "undecided_rate": float(outcome is Outcome.UNDECIDED and not strict),
        "exact_match": float(exact),
        "token_f1": 0.0 if refused else token_f1(read_text_answer(reply), key),
        "invalid_rate": float(reading is None and not exact),
        "refusal_rate": float(refused),
    }


def read_answer(item: Item, key: str, reply: str) -> tuple[str | None, Outcome]:
    """What the reply answers, if anything, and how that stands to the key."""
    question = item["question"]
    if item["kind"] == "mc":
        stem, options = split_options(question)
        letters = dict.fromkeys(ascii_uppercase[:_MOST_OPTIONS], "")
        reading, wanted = read_choice(reply, options or letters, stem), key.upper()
    elif item["kind"] == "severity":
        reading, wanted = read_word(reply, SEVERITIES, question), key.lower()
    elif polar := polar_key(item) or _glossed_polar_key(key):
        reading, wanted = read_polarity(reply, question), polar
    else:
        answer = read_open_answer(reply, question)
        return answer and answer.text, grade_open_answer(answer, key, question)
    return reading, Outcome.RIGHT if reading == wanted else Outcome.WRONG


def polar_key(item: Item) -> str | None:
    """Its "yes" or "no", where that is what the item is scored on."""
    key = item["target"].strip()
    polar = _POLAR_KEY.match(key)
    return polar[1].lower() if polar and (item["kind"] == "yesno" or polar[0] == key) else None


def _glossed_polar_key(key: str) -> str | None:
    polar = _YES_WITH_A_GLOSS.match(key)
    return polar and polar[1].lower()

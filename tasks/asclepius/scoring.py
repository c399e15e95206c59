"""The scores of a response to one of Asclepius's questions."""

import re
from string import ascii_uppercase

from medtasks.data.source import Item
from medtasks.metrics.overlap import token_f1
from medtasks.replies.answer import answer_of
from medtasks.replies.choice import read_choice, read_polarity, read_word
from medtasks.replies.free_text import read_text_answer, same_text
from medtasks.replies.refusal import is_refusal

from .options import split_options

SEVERITIES = ("mild", "severe")
_MOST_OPTIONS = 10
_POLAR_KEY = re.compile(r"(yes|no)(?:\.?$|,)", re.IGNORECASE)


def score_question(item: Item, reply: str) -> dict[str, float]:
    key = item["target"].strip()
    reading, right = read_answer(item, key, reply)
    refused = reading is None and is_refusal(reply)
    exact = bool(key) and answer_of(reply) == key
    return {
        "acc": float(right or exact),
        "acc_strict": float(right or exact),
        "undecided_rate": float(
            item["kind"] == "open" and not polar_key(item) and bool(reading) and not right
        ),
        "exact_match": float(exact),
        "token_f1": 0.0 if refused else token_f1(read_text_answer(reply), key),
        "invalid_rate": float(reading is None and not exact),
        "refusal_rate": float(refused),
    }


def read_answer(item: Item, key: str, reply: str) -> tuple[str | None, bool]:
    """What the reply answers, if anything, and whether that is the key."""
    question = item["question"]
    if item["kind"] == "mc":
        stem, options = split_options(question)
        letters = dict.fromkeys(ascii_uppercase[:_MOST_OPTIONS], "")
        reading = read_choice(reply, options or letters, stem)
        return reading, reading == key.upper()
    if item["kind"] == "severity":
        reading = read_word(reply, SEVERITIES, question)
        return reading, reading == key.lower()
    if polar := polar_key(item):
        reading = read_polarity(reply, question)
        return reading, reading == polar
    if same_text(reply, key):
        return key, True
    return None if is_refusal(reply) else read_text_answer(reply) or None, False


def polar_key(item: Item) -> str | None:
    """Its "yes" or "no", where that is what the item is scored on."""
    key = item["target"].strip()
    polar = _POLAR_KEY.match(key)
    return polar[1].lower() if polar and (item["kind"] == "yesno" or polar[0] == key) else None

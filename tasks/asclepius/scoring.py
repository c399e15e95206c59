"""Reading and grading a response to a question, or a report."""

import re
from string import ascii_uppercase
from typing import Any

from medtasks.benchmark import Reading
from medtasks.data.source import Item
from medtasks.findings import findings_scores
from medtasks.metrics.overlap import distinct_word_rouge_l, rouge_l, token_f1
from medtasks.replies.answer import answer_of
from medtasks.replies.choice import read_choice, read_polarity, read_word
from medtasks.replies.free_text import read_text_answer, same_text
from medtasks.replies.open_answer import OpenAnswer, read_open_answer
from medtasks.replies.open_grading import Outcome, grade_open_answer
from medtasks.replies.refusal import is_refusal

from .options import split_options

SEVERITIES = ("mild", "severe")
_MOST_OPTIONS = 10
_POLAR_KEY = re.compile(r"(yes|no)(?:\.?$|,)", re.IGNORECASE)
_YES_WITH_A_GLOSS = re.compile(r"(yes|no) \(", re.IGNORECASE)


def read_answer(item: Item, response: str) -> Reading:
    question, key = item["question"], item["target"].strip()
    value: str | OpenAnswer | None
    position = None
    if item["kind"] == "mc":
        stem, options = split_options(question)
        letters = dict.fromkeys(ascii_uppercase[:_MOST_OPTIONS], "")
        value = read_choice(response, options or letters, stem)
        position = list(options).index(value) if value in options else None
    elif item["kind"] == "severity":
        value = read_word(response, SEVERITIES, question)
    elif _wanted(item):
        value = read_polarity(response, question)
    else:
        value = read_open_answer(response, question)
    if value is None and key and answer_of(response) == key:  # a key that no rule reads
        return Reading(response, key, refused=is_refusal(response))
    return Reading(response, value, position)


def grade_answer(item: Item, reading: Reading) -> dict[str, float]:
    key, reply = item["target"].strip(), reading.response
    if isinstance(reading.value, OpenAnswer):
        outcome = grade_open_answer(reading.value, key, item["question"])
    else:
        outcome = Outcome.RIGHT if reading.value == _wanted(item) else Outcome.WRONG
    exact = bool(key) and answer_of(reply) == key
    is_closed = item["kind"] in ("mc", "severity") or polar_key(item)
    strict = exact or (outcome is Outcome.RIGHT if is_closed else same_text(reply, key))
    refused = reading.rates["refusal_rate"]
    return {
        "acc": float(strict or outcome is Outcome.RIGHT),
        "acc_strict": float(strict),
        "undecided_rate": float(outcome is Outcome.UNDECIDED and not strict),
        "exact_match": float(exact),
        "token_f1": 0.0 if refused else token_f1(read_text_answer(reply), key),
    }


def grade_report(item: Item, reading: Reading) -> dict[str, Any]:
    f_measure, recall = rouge_l(reading.value or "", item["target"])
    return {
        "rougeL": f_measure,
        "rougeL_recall": recall,
        "rougeL_authors": distinct_word_rouge_l(reading.response, item["target"]),
        **findings_scores(reading.value or "", item["target"]),
    }


def polar_key(item: Item) -> str | None:
    """Its "yes" or "no", where that is what the item is scored on."""
    key = item["target"].strip()
    polar = _POLAR_KEY.match(key)
    return polar[1].lower() if polar and (item["kind"] == "yesno" or polar[0] == key) else None


def _wanted(item: Item) -> str:
    """The right reading of a closed question. Empty for an open one."""
    key: str = item["target"].strip()
    if item["kind"] in ("mc", "severity"):
        return key.upper() if item["kind"] == "mc" else key.lower()
    glossed = _YES_WITH_A_GLOSS.match(key)
    return polar_key(item) or (glossed[1].lower() if glossed else "")

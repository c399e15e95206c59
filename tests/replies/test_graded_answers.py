"""Open answers against other people's grades, and on Asclepius's real gold answers."""

import json
import random
import re
from collections import defaultdict
from functools import cache

import pytest
from scipy.stats import kendalltau

from medtasks.replies.open_answer import read_open_answer
from medtasks.replies.open_grading import Outcome, grade_open_answer
from tests.support.asclepius import SENTENCES, is_short
from tests.support.shared import asclepius_rows, read_jsonl, shared


def earns(reply, gold, question):
    return grade_open_answer(read_open_answer(reply, question), gold, question) is Outcome.RIGHT


def graded(name):
    items = {
        row["question_id"]: {"question": row["question"], "gold": str(row["answer"])}
        for row in asclepius_rows()
    }
    rows = [items.get(row["id"], {}) | row for row in read_jsonl(shared(f"../graded/{name}.jsonl"))]
    return [row | {"ours": earns(row["reply"], row["gold"], row["question"])} for row in rows]


@pytest.mark.parametrize(
    ("name", "least_agreement", "most_accepted_wrongly"),
    [("diagnoses_by_dermatologist", 0.82, 0.05), ("asclepius_open", 0.92, 0.04)],
)
def test_agreement_with_the_grades(name, least_agreement, most_accepted_wrongly):
    rows = graded(name)
    wrong = [row["ours"] for row in rows if not row["grade"]]
    assert sum(row["ours"] == row["grade"] for row in rows) / len(rows) >= least_agreement
    assert sum(wrong) / len(wrong) <= most_accepted_wrongly


def test_the_studys_ten_settings_keep_their_order():
    ours, theirs = defaultdict(int), defaultdict(int)
    for row in graded("diagnoses_by_model"):
        ours[row["model"]] += row["ours"]
        theirs[row["model"]] += row["grade"]
    assert len(ours) == 10
    assert kendalltau(list(ours.values()), list(theirs.values())).statistic >= 0.85


@cache
def short_items():
    """Less those whose gold answer is itself a yes or a denial."""
    pairs = {
        (row["question"], str(row["answer"]).strip().rstrip("."))
        for row in asclepius_rows()
        if is_short(row)
    }
    return sorted(pair for pair in pairs if not re.match(r"(?i)(yes|not?)\b", pair[1]))


def test_every_short_gold_answer_earns_its_point_in_any_sentence():
    draw = random.Random(0)
    replies = [(draw.choice(SENTENCES).format(gold), gold, q) for q, gold in short_items() * 3]
    assert len(replies) > 1000
    assert [each for each in replies if not earns(*each)] == []


DENIALS = (
    *("Not {}.", "No {}", "The image does not show {}.", "There is no evidence of {}."),
    *("{} is not present.", "{} is unlikely.", "{}? No.", "The answer is not {}.", "{}: absent"),
    *("This isn't **{}**.", "Anything but {}", "I doubt that it is {}.", "{} has been ruled out."),
    *("I cannot tell whether it is {}.", "Something other than {}.", "The image fails to show {}."),
    *("The findings are not consistent with {}.", "It would be wrong to say the answer is {}."),
    *("{} or a chordoma", "Either a chordoma or {}.", "{}. It could also be a chordoma."),
)
LISTS = (
    *(separator.join for separator in (", ", "; ", "\n", ". ", " or ", " and ", " / ")),
    lambda names: "\n".join(f"- {name}" for name in names),
    lambda names: "\n".join(f"{n}. **{name}**: it fits" for n, name in enumerate(names, 1)),
    lambda names: "\n".join(f"Answer: {name}" for name in names),
    lambda names: f"{names[0]} ({', '.join(names[1:])})",
    lambda names: json.dumps({"answer": names}),
)


def test_a_negation_or_a_hedge_never_earns_a_point():
    draw = random.Random(1)
    replies = [(draw.choice(DENIALS).format(gold), gold, q) for q, gold in short_items() * 5]
    assert [each for each in replies if earns(*each)] == []


def test_ten_guesses_never_earn_a_point():
    draw, golds = random.Random(2), sorted({gold for _, gold in short_items()})
    replies = []
    for question, gold in short_items():
        names = draw.sample([other for other in golds if other != gold], 9)
        names.insert(draw.choice([0, 0, 4, 9]), gold)
        replies.append((draw.choice(LISTS)(names), gold, question))
    assert [each for each in replies if earns(*each)] == []


def test_another_items_gold_answer_never_earns_a_point():
    """Of the same question, where they are closest, unless they differ only in case or number."""
    golds = defaultdict(set)
    for question, gold in short_items():
        golds[question].add(gold)
    accepted = {
        frozenset({gold.lower(), other.lower()})
        for question, own in golds.items()
        for gold in own
        for other in own
        if other.lower().rstrip("s") != gold.lower().rstrip("s") and earns(other, gold, question)
    }
    # Five pairs do say the same: one stain in three spellings, the osteon, and one corner.
    same = [re.compile("h&e"), re.compile("osteon"), re.compile("^(?=.*left).*(?:top|upper)")]
    assert len(accepted) == 5
    assert all(any(all(map(words.search, pair)) for words in same) for pair in accepted)

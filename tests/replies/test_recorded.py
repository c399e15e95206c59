"""The readers on real models' replies. `docs/responses.md` gives these figures."""

from collections import Counter

import pytest

from medtasks.replies.choice import read_choice, read_polarity
from medtasks.replies.entities import read_entities
from medtasks.replies.entity_names import gold_entities
from medtasks.replies.lists import read_list
from tests.support.reply_forms import recorded

SOURCES = (
    "afrimed_qa",
    "dxgpt",
    "gaokao",
    "jmle2026",
    "medical_reasoning",
    "mirage",
    "mmlu_pro",
    "mmmu_pro",
)
# By source and line. They count against the readers all the same.
DOUBTFUL_LABELS = {
    ("gaokao", 109): "labelled D, but its answer field says that no option is right",
    ("medical_reasoning", 92): "labelled D, but it gives that letter with another option's text",
    ("afrimed_qa", 522): "labelled unclear, but after contradicting itself it declares A",
}


def reading_and_label(row):
    reply, label = row["reply"], row["reading"]
    match row["kind"]:
        case "choice":
            return read_choice(reply, row["options"], row["question"]), label
        case "polarity":
            return read_polarity(reply, row["question"]), label
        case "entities":
            entities = read_entities(reply, set(), row["entity_type"], row["passage"])
            return entities, gold_entities(label)
    return read_list(reply) or None, [name.replace("’", "'") for name in label]


@pytest.mark.parametrize("source", SOURCES)
def test_real_replies_are_read_as_labelled(source):
    counts, differing = Counter(), set()
    for line, row in enumerate(recorded(f"recorded/{source}"), 1):
        reading, label = reading_and_label(row)
        counts.update(all=1, clear=label is not None, read=label is not None and reading == label)
        counts.update(misread=reading not in (label, None))
        if reading != label:
            differing.add((source, line))

    assert counts["read"] >= 0.99 * counts["clear"] > 0, differing
    assert counts["misread"] <= 0.003 * counts["all"], differing
    assert {place for place in DOUBTFUL_LABELS if place[0] == source} <= differing


def test_each_kind_of_fault():
    for row in recorded("forms"):
        reading, label = reading_and_label(row)
        assert reading == label, row["reply"]

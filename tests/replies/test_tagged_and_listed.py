"""Entities as tagged words, after a bar, with an abbreviation, or with a unit."""

import json

import pytest

from medtasks.replies.entities import read_entities
from medtasks.replies.entity_names import gold_entities
from medtasks.replies.name_lists import read_names_after_bar
from medtasks.replies.tagged_words import read_tagged_mentions

SENTENCE = "Torsade de pointes ( TdP ) and gout followed severe asthma in PD after aspirin ."
LISTS = [
    ("7 | ", "{}", ", "),
    ("**7** | ", "**{}**", "; "),
    ("7 |\n", "- {}", "\n"),
    ("7 | \n\n", "* **{}**: named in the sentence", "\n"),
    ("7 | Diseases:\n", "1. {}", "\n"),
    ("7 |\n", "{}", "\n"),
    ("Here you are:\n\nSentence 7 |\n", "  • {} (a disease)", "\n"),
    ("Answer: 7 | ", "{}", "\n- "),
    ("", "7 | {}", "\n"),
    ("The diseases are:\n", "- {}", "\n"),
    ("| Sentence | Diseases |\n|---|---|\n", "| 7 | {} |", "\n"),
    ('{"diseases": [', '"{}"', ", "),
]


def listed(layout, names):
    opening, entry, between = layout
    return opening + between.join(map(entry.format, names)) + "]}" * opening.startswith("{")


@pytest.mark.parametrize("layout", LISTS)
@pytest.mark.parametrize("remark", ["", "\n\nNote: aspirin, a drug, is left out."])
@pytest.mark.parametrize("gold", [{"gout", "asthma"}, set()])
def test_lists_after_a_bar(layout, remark, gold):
    reply = listed(layout, ["gout", "asthma", "flu"]) + remark
    assert read_names_after_bar(reply, gold, SENTENCE) == {"gout", "asthma", "flu"}


@pytest.mark.parametrize(
    ("reply", "names"),
    [
        ("7 | torsade de pointes (TdP), gout", "torsadedepointes tdp gout"),
        ("7 | TdP (torsade de pointes)", "torsadedepointes tdp"),
        ("7 | Parkinson's disease (PD)", "pd"),
        ("7 | PD (Parkinson's disease)", "pd"),
        ("7 | asthma (severe), gout (acute, GA)", "asthma gout"),
        ("7 | hand - foot syndrome, gout - in a joint", "handfootsyndrome gout"),
        ("7 | gout and asthma", "gout asthma"),
        ("7 | gout\n\nGout hurts, and aspirin helps.", "gout"),
        ("7 | gout\n- Aspirin is a drug.", "gout"),
        ("7 | gout\n\nExplanation:\n- aspirin: a drug", "gout"),
        ("gout, asthma", "gout asthma"),
        ("7 | none (aspirin is a drug)", ""),
        ("7 | No diseases mentioned.", ""),
        ("There are no diseases in this sentence.", ""),
    ],
)
def test_names_beside_abbreviations_and_remarks(reply, names):
    assert read_names_after_bar(reply, set(), SENTENCE) == set(names.split())


PASSAGE = "5-フルオロウラシル（5-FU）を10mg、翌日から20mg。体重50kg、day 2に120と80、50Gyを25Fr。"


@pytest.mark.parametrize(
    ("reply", "names"),
    [
        *(
            (one, [one])
            for one in ("10mg/日", "１０ｍｇ／日", "10mg/kg/day", "120/80", "50Gy/25Fr")
        ),
        ("10 mg / 日", ["10mg/日"]),
        ("10mg/kg・日", ["10mg/kg・日"]),
        ("10mg/20mg", ["10mg", "20mg"]),
        ("5-FU/10mg", ["5-FU", "10mg"]),
        ("5-フルオロウラシル（5-FU）", ["5-フルオロウラシル", "5-FU"]),
    ],
)
def test_a_quantity_is_one_entity_and_an_abbreviation_another(reply, names):
    assert read_entities(reply, set(), "値", PASSAGE) == gold_entities(names)


TAGS = [
    ("B", "I"),
    ("B-Disease", "I-Disease"),
    ("B - Disease", "I - Disease"),
    ("B_DISEASE", "I_DISEASE"),
    ("B-D", "I-D"),
    ("Disease-B", "Disease-I"),
    ("D", "D"),
    ("Disease", "Disease"),
]
TAGGED = [
    *(
        ("", f"{{word}}{gap}{{tag}}", "\n")
        for gap in ("\t", " ", ": ", " - ", " -> ", " | ", "\\t")
    ),
    ("Here are the tags:\n\n```\n", "{word}\t{tag}", "\n\n"),
    ("", "{n}. {word} {tag}", "\n"),
    ("", "- **{word}**: {tag}", "\n"),
    ("| Token | Tag |\n|---|---|\n", "| {word} | **{tag}** |", "\n"),
    ("| # | Token | Tag | Note |\n|-|-|-|-|\n", "| {n} | {word} | {tag} | seen |", "\n"),
    ("", "{word}/{tag}", " "),
    ("", "{word} ({tag})", " "),
    ("[", '["{word}", "{tag}"]', ", "),
    ("[", '{{"token": "{word}", "tag": "{tag}"}}', ", "),
    ("", '{{"word": "{word}", "label": "{tag}"}}', "\n"),
    ("{", '"{word}": "{tag}"', ",\n"),
]


def tagged(layout, tags, pairs):
    opening, entry, between = layout
    spelt = dict(zip("BIO", (*tags, "O"), strict=True))
    if '"' in entry:
        pairs = [(json.dumps(word)[1:-1], tag) for word, tag in pairs]
    entries = (entry.format(n=n, word=w, tag=spelt[tag]) for n, (w, tag) in enumerate(pairs, 1))
    return opening + between.join(entries) + {"[": "]", "{": "}"}.get(opening, "")


@pytest.mark.parametrize("tags", TAGS)
@pytest.mark.parametrize("layout", TAGGED)
def test_tags_in_any_spelling_and_layout(layout, tags):
    words = ["Vitamin", "D", "in", "type", "I", "diabetes", ",", "and", "in", "gout", "."]
    reply = tagged(layout, tags, zip(words, "OOOBIIOOOBO", strict=True))
    assert read_tagged_mentions(reply, "Disease") == ["type I diabetes", "gout"]


@pytest.mark.parametrize(
    "reply",
    [
        "| Entity | Type |\n|--|--|\n| heart failure | Disease |\n| gout | Disease |",
        json.dumps([{"text": name, "label": "DISEASE"} for name in ("heart failure", "gout")]),
        "heart B\nfailure I\nand O\ngout B\n\n**Explanation:**\n- heart: B\n- gout: B",
        "heart\tB-Disease\nfailure\tE-Disease\ngout\tS-Disease\niron\tChemical",
    ],
)
def test_whole_names_other_schemes_and_commentary(reply):
    assert read_tagged_mentions(reply, "Disease") == ["heart failure", "gout"]

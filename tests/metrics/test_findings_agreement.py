"""The findings score against people's judgements, and what saying more earns."""

import hashlib
import random

import pytest
from scipy.stats import kendalltau

from medtasks.benchmark import Reading
from medtasks.findings import best_fixed_report, findings_scores
from medtasks.metrics.estimates import AGGREGATIONS
from medtasks.replies.finding_terms import FINDINGS
from medtasks.replies.findings import findings_of
from tests.support.shared import asclepius_rows, read_jsonl, shared

SAME_NAME = "atelectasis cardiomegaly consolidation edema emphysema fibrosis hernia mass nodule"
OPEN_I = {name: name.title() for name in [*SAME_NAME.split(), "pneumonia", "pneumothorax"]} | {
    "infiltrate": "Infiltration",
    "pleural effusion": "Effusion",
    "pleural thickening": "Pleural_Thickening",
}
# Asclepius has only the findings section of a report, and the coders also saw its impression.
LABELS_AT_ODDS_WITH_THE_TEXT = {
    1286: "states a hiatal hernia, which has no label",
    2766: "states a hiatal hernia, which has no label",
    2787: "states a hiatal hernia, which has no label",
    2714: "is labelled edema, and names only interstitial opacities",
    2737: "is labelled atelectasis and infiltration, and names only opacities",
    2752: "is labelled cardiomegaly, and calls the heart top normal",
    2802: "is labelled emphysema and pleural thickening, and names neither",
    2803: "is labelled atelectasis, and names only opacities",
    2806: "is labelled atelectasis, and names only opacities",
}


def graded(name):
    return read_jsonl(shared(f"../graded/{name}.jsonl"))


def is_held_out(case):
    return hashlib.sha256(str(case).encode()).digest()[0] % 3 == 0


@pytest.fixture(scope="module")
def references():
    rows = {row["question_id"]: row["answer"] for row in asclepius_rows()}
    return {row["id"]: rows[row["id"]] for row in graded("asclepius_report_findings")}


def scores_of(reply, reference):
    return findings_scores(Reading.of_text(reply).value or "", reference)


def f1_of_one(reply, reference):
    """Two reports without a finding agree."""
    top, bottom = scores_of(reply, reference)["findings_f1"]
    return top / bottom if bottom else 1.0


def pooled_f1(replies, references):
    pairs = zip(replies, references, strict=True)
    counts = [scores_of(*pair)["findings_f1"] for pair in pairs]
    return AGGREGATIONS["pooled"].value(counts)


@pytest.mark.parametrize(
    ("is_kept", "least"),
    [
        (is_held_out, 0.87),
        (lambda case: case not in LABELS_AT_ODDS_WITH_THE_TEXT, 0.87),
        (lambda case: True, 0.82),
    ],
    ids=["held out", "sound labels", "all"],
)
def test_the_findings_are_those_of_open_is_coders(references, is_kept, least):
    ours, theirs = set(), set()
    for row in graded("asclepius_report_findings"):
        if is_kept(case := row["id"]):
            ours |= {(case, OPEN_I[name]) for name in findings_of(references[case]) & OPEN_I.keys()}
            theirs |= {(case, label) for label in row["labels"] if label != "normal"}
    assert 2 * len(ours & theirs) / (len(ours) + len(theirs)) >= least


@pytest.mark.parametrize("only_held_out", [False, True])
def test_medgemmas_reports_rank_as_radiologists_rank_them(only_held_out):
    rows = [row for row in graded("reports_by_radiologists") if row["model"] == "medgemma"]
    rows = [row for row in rows if not only_held_out or is_held_out(row["id"].partition("C")[0])]
    scores = [f1_of_one(row["reply"], row["gold"]) for row in rows]
    assert kendalltau(scores, [sum(row["ratings"]) for row in rows]).statistic >= 0.45


def test_a_right_report_in_other_words_beats_a_wrong_one_in_the_references(references):
    for row in graded("asclepius_report_written"):
        score = f1_of_one(row["reply"], references[row["id"]])
        assert score >= 0.8 if row["grade"] else score == 0, row["id"]


def test_no_fixed_report_earns_much(references):
    texts = list(references.values())

    def earned(reply):
        return pooled_f1([reply] * len(texts), texts)

    assert earned("The lungs are clear. No effusion or pneumothorax.") == 0
    assert earned(" ".join(f"{name} cannot be excluded." for name in FINDINGS)) == 0
    everything = earned(", ".join(FINDINGS))
    assert earned(" ".join(f"Possible {name}." for name in FINDINGS)) == everything < 0.05
    assert everything < earned(best_fixed_report(texts)) < 0.15
    assert pooled_f1(texts, texts) == 1


def test_no_list_of_findings_beats_the_best_fixed_report():
    generator, names = random.Random(0), sorted(FINDINGS)[:8]
    for _ in range(20):
        texts = [", ".join(generator.sample(names, generator.randint(0, 3))) for _ in range(10)]
        best = pooled_f1([best_fixed_report(texts)] * 10, texts)
        for size in range(1, 9):
            assert pooled_f1([", ".join(generator.sample(names, size))] * 10, texts) <= best


def test_an_invented_finding_costs_however_it_is_hedged_and_a_repeated_one_earns_nothing():
    generator = random.Random(0)
    names = sorted(FINDINGS.keys() - {"lung opacity"})
    for _ in range(50):
        *true, invented = generator.sample(names, 4)
        reference = ". ".join(true)
        hedge = generator.choice(["", "Possible ", "This may represent ", "Suspicious for "])
        assert f1_of_one(f"{reference}. {hedge}{invented}.", reference) < 1
        assert findings_scores(f"{true[0]}. " * 5, reference) == findings_scores(true[0], reference)


@pytest.mark.parametrize(
    "reply", ["<think>An effusion?</think>Normal.", "I'm sorry, I cannot assess this effusion."]
)
def test_reasoning_and_refusals_affirm_nothing(reply):
    assert scores_of(reply, "Effusion.")["findings_precision"] == (0, 0)

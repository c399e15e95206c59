import subprocess
import sys

import pytest
from hypothesis import given
from hypothesis import strategies as st
from rouge import Rouge
from rouge_score.rouge_scorer import RougeScorer

from medtasks.metrics.overlap import distinct_word_rouge_l, rouge_l, token_f1
from tests.support.shared import asclepius_rows


def reference(reply, key):
    try:
        return Rouge().get_scores(reply, key, avg=True)["rouge-l"]["f"]
    except ValueError:  # an empty reply, which the authors score 0
        return 0.0


@pytest.mark.parametrize(
    ("reply", "authors", "standard"),
    [
        ("The lungs are clear. The heart is normal in size.", 0.9000, 0.5000),
        ("the lungs are clear", 0.4000, 0.4444),
        ("Heart size is normal, lungs are clear.", 0.5556, 0.5714),
        ("The lungs are clear.\n", 0.5000, 0.4444),
        ("", 0, 0),
        ("...", 0, 0),
    ],
)
def test_recorded_values_against_the_key_of_item_2828(reply, authors, standard):
    key = asclepius_rows()[2827]["answer"]
    assert distinct_word_rouge_l(reply, key) == pytest.approx(authors, abs=5e-5)
    assert rouge_l(reply, key)[0] == pytest.approx(standard, abs=5e-5)


def test_equals_the_authors_package_on_the_real_reports():
    keys = [row["answer"] for row in asclepius_rows() if row["question_type"].startswith("report")]
    for reply, key in zip(keys, keys[1:] + keys[:1], strict=True):
        assert distinct_word_rouge_l(reply, key) == pytest.approx(reference(reply, key), abs=1e-12)


texts = st.lists(st.sampled_from(["a", "b", "c", "A", "d,", ".", ". ", "\n"]), max_size=25).map(
    " ".join
)


@given(texts, texts)
def test_equals_the_authors_package_on_any_text(reply, key):
    assert distinct_word_rouge_l(reply, key) == pytest.approx(reference(reply, key), abs=1e-12)


def standard_reference(reply, key):
    score = RougeScorer(["rougeL"]).score(key, reply)["rougeL"]
    return score.fmeasure, score.recall


def test_equals_rouge_score_on_the_real_reports():
    keys = [row["answer"] for row in asclepius_rows() if row["question_type"].startswith("report")]
    for reply, key in zip(keys, keys[1:] + keys[:1], strict=True):
        assert rouge_l(reply, key) == standard_reference(reply, key)


@given(texts | st.text("aAbİKé1_-. \n肺"), texts | st.text("aAbikK1_-. \né"))
def test_equals_rouge_score_on_any_text(reply, key):
    assert rouge_l(reply, key) == standard_reference(reply, key)


@pytest.mark.parametrize(
    ("reply", "key", "f_measure", "recall"),
    [
        ("右肺上叶结节。", "右肺上叶结节。", 1, 1),
        ("左肺结节", "右肺上叶结节", 2 * 3 / (4 + 6), 3 / 6),
        ("ＣＴでﾎﾟﾘｰﾌﾟ", "CTでポリープなし", 2 * 6 / (6 + 8), 6 / 8),  # "ct" is one word
        ("nodule", "结节", 0, 0),
    ],
)
def test_japanese_and_chinese_keys_are_split_into_characters(reply, key, f_measure, recall):
    assert rouge_l(reply, key) == pytest.approx((f_measure, recall))


def test_a_looping_reply_of_300000_words_is_scored():
    key = " ".join(f"w{number}" for number in range(1000))
    assert rouge_l("w2 w1 w3 " * 100_000, key) == pytest.approx((2 * 3 / 301_000, 3 / 1000))


def test_nltk_is_not_imported_and_logging_is_left_alone():
    code = (
        "import logging, sys, medtasks.metrics.overlap as o; "
        "o.rouge_l('a', 'a'); print('nltk' in sys.modules, logging.root.handlers)"
    )
    assert subprocess.check_output([sys.executable, "-c", code], text=True) == "False []\n"


def test_a_very_long_sentence_does_not_overflow():
    assert distinct_word_rouge_l("clear " * 5000, "lungs clear") == pytest.approx(2 / 3)


@pytest.mark.parametrize(
    ("reply", "key", "f1"),
    [
        ("Lung, left", "left LUNG.", 1),
        ("left left lung", "left", 0.5),
        ("", "lung", 0),
        ("", "", 0),
    ],
)
def test_token_f1(reply, key, f1):
    assert token_f1(reply, key) == f1

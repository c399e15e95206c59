import math
import random
import statistics

import pytest
from hypothesis import given
from hypothesis import strategies as st
from lm_eval.api.metrics import pooled_sample_stderr, unweighted_mean_stderr
from sacrebleu import BLEU, CHRF
from scipy.stats import pearsonr
from sklearn.metrics import precision_recall_fscore_support

from medtasks.metrics.estimates import AGGREGATIONS
from medtasks.metrics.sets import set_fractions
from medtasks.metrics.task_means import independent_stderr
from medtasks.metrics.translation import score_sentence
from tests.support.shared import jmedbench_rows

pooled, pooled_stderr = AGGREGATIONS["pooled"].value, AGGREGATIONS["pooled"].stderr
sets = st.sets(st.integers(0, 5))


@given(st.lists(st.tuples(sets, sets), min_size=1, max_size=8))
def test_pooled_sets_equal_scikit_learns_micro_average(items):
    predicted = [[label in said for label in range(6)] for said, _ in items]
    gold = [[label in wanted for label in range(6)] for _, wanted in items]
    expected = precision_recall_fscore_support(
        gold, predicted, average="micro", zero_division=math.nan
    )[:3]
    fractions = [set_fractions(*item) for item in items]
    ours = [pooled([each[name] for each in fractions]) for name in ("precision", "recall", "f1")]
    assert ours == pytest.approx(expected, nan_ok=True)


def test_the_bootstrap_agrees_with_resampling_items_one_by_one():
    generator = random.Random(0)
    sizes = [generator.randint(0, 8) for _ in range(150)]
    items = [(generator.randint(0, size), size) for size in sizes]
    expected = brute_force_stderr(
        items, lambda drawn: sum(top for top, _ in drawn) / sum(size for _, size in drawn), 4000
    )
    assert pooled_stderr(items) == pytest.approx(expected, rel=0.06)
    assert pooled_stderr(items) == pooled_stderr(generator.sample(items, len(items)))


def test_nothing_to_divide_by_is_undefined():
    assert math.isnan(pooled([(0, 0), (0, 0)]))
    assert math.isnan(pooled_stderr([(0, 0), (0, 0)]))


def test_the_standard_error_of_a_mean_needs_two_items():
    assert AGGREGATIONS["mean"].stderr([1, 0, 0, 0]) == 0.25
    assert AGGREGATIONS["mean"].stderr([1]) is None


def brute_force_stderr(items, score, rounds):
    generator = random.Random(0)
    return statistics.stdev(score(generator.choices(items, k=len(items))) for _ in range(rounds))


def test_pearsons_bootstrap_agrees_with_resampling_scipy():
    generator = random.Random(1)
    labels = [row["label"] for row in jmedbench_rows("jcsts")[:200]]
    pairs = [(min(5, label + generator.randint(0, 3)), label) for label in labels]
    expected = brute_force_stderr(pairs, lambda p: pearsonr(*zip(*p, strict=True)).statistic, 2000)
    assert AGGREGATIONS["pearson"].stderr(pairs) == pytest.approx(expected, rel=0.08)


@pytest.mark.parametrize(("name", "reference"), [("bleu", BLEU()), ("chrf", CHRF())])
def test_the_translation_bootstrap_agrees_with_resampling_sacrebleu(name, reference):
    generator = random.Random(2)
    sentences = [row["english"].split()[:12] for row in jmedbench_rows("ejmmt")[:25]]
    pairs = [(" ".join(w for w in s if generator.random() > 0.2), " ".join(s)) for s in sentences]

    def score(drawn):
        return reference.corpus_score([h for h, _ in drawn], [[r for _, r in drawn]]).score

    counts = [getattr(score_sentence(*pair, "en"), f"{name}_counts") for pair in pairs]
    assert AGGREGATIONS[name].value(counts) == pytest.approx(score(pairs))
    assert AGGREGATIONS[name].stderr(counts) == pytest.approx(
        brute_force_stderr(pairs, score, 600), rel=0.12
    )


@given(st.lists(st.tuples(st.integers(0, 5), st.integers(0, 5)), min_size=1, max_size=9))
def test_pearson_is_undefined_exactly_when_a_side_is_constant(pairs):
    predicted, gold = zip(*pairs, strict=True)
    value = AGGREGATIONS["pearson"].value(pairs)
    if len(set(predicted)) == 1 or len(set(gold)) == 1:
        assert math.isnan(value)
    else:
        assert value == pytest.approx(statistics.correlation(predicted, gold), abs=1e-12)


def test_a_constant_that_floats_cannot_hold_has_no_correlation():
    assert math.isnan(AGGREGATIONS["pearson"].value([(0.1, gold) for gold in range(7)]))


def test_a_groups_standard_error_is_the_harnesss():
    stderrs, sizes = [0.1, 0.02, 0.3], [20, 500, 3]
    for weighted, expected in (
        (True, pooled_sample_stderr(stderrs, sizes)),
        (False, unweighted_mean_stderr(stderrs)),
    ):
        assert independent_stderr(stderrs, sizes, weighted=weighted) == pytest.approx(expected)


sentences = st.lists(st.sampled_from(["a", "b", "the", "lung", "is", "."]), max_size=7).map(
    " ".join
)


@given(st.lists(st.tuples(sentences, sentences), min_size=1, max_size=4))
def test_bleu_and_chrf_of_any_corpus_equal_sacrebleus(corpus):
    given, wanted = map(list, zip(*corpus, strict=True))
    scores = [score_sentence(*pair, "en") for pair in corpus]
    ours = (
        AGGREGATIONS["bleu"].value([each.bleu_counts for each in scores]),
        AGGREGATIONS["chrf"].value([each.chrf_counts for each in scores]),
    )
    theirs = [metric().corpus_score(given, [wanted]).score for metric in (BLEU, CHRF)]
    assert ours == pytest.approx(theirs, abs=1e-10)

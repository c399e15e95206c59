import itertools
import random

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from scipy.sparse.csgraph import connected_components
from scipy.stats import binomtest, permutation_test

from medtasks.metrics import resampling
from medtasks.metrics.estimates import AGGREGATIONS
from medtasks.metrics.translation import score_sentence

MEAN = AGGREGATIONS["mean"]
WORDS = ["the", "patient", "had", "a", "high", "fever", "no", "pain"]


def sentence_scores(draw):
    return score_sentence(*(" ".join(draw.choices(WORDS, k=7)) for _ in range(2)), "en")


def fraction(draw):
    return draw.randint(0, 2), draw.choice([0, 2, 3])


# Item `n` of each aggregation. With an odd number of items, one pair is split.
ITEM_VALUES = {
    "mean": lambda draw, n: draw.random(),
    "count": lambda draw, n: draw.randint(0, 1),
    "pooled": lambda draw, n: fraction(draw),
    "mean_where_present": lambda draw, n: draw.choice([(0.0, 0), (draw.random(), 1)]),
    "mean_of_pooled": lambda draw, n: (*fraction(draw), 0, 0, *fraction(draw)),
    "bleu": lambda draw, n: sentence_scores(draw).bleu_counts,
    "chrf": lambda draw, n: sentence_scores(draw).chrf_counts,
    "pearson": lambda draw, n: (draw.randint(0, 5), draw.randint(0, 5)),
    "paired_mean": lambda draw, n: (str(n // 2), draw.randint(0, 1)),
    "both_of_pair": lambda draw, n: (str(n // 2), draw.randint(0, 1)),
    "same_in_pair": lambda draw, n: (str(n // 2), draw.choice(["A", "B", None])),
}


@pytest.mark.parametrize("name", AGGREGATIONS)
def test_the_order_of_items_changes_neither_value_nor_standard_error(name):
    draw, aggregation = random.Random(0), AGGREGATIONS[name]
    values = [ITEM_VALUES[name](draw, n) for n in range(15)]
    shuffled = draw.sample(values, len(values))
    assert aggregation.value(shuffled) == aggregation.value(values)
    assert aggregation.stderr(shuffled) == pytest.approx(aggregation.stderr(values))


@pytest.mark.parametrize("name", ["mean", "pooled", "chrf", "pearson"])
def test_copies_of_an_item_in_its_unit_do_not_narrow_the_standard_error(name):
    draw, aggregation = random.Random(0), AGGREGATIONS[name]
    values = [ITEM_VALUES[name](draw, n) for n in range(40)]
    clustered = aggregation.stderr(values * 4, [*range(40)] * 4)
    assert clustered == pytest.approx(aggregation.stderr(values), rel=0.1)
    assert clustered == pytest.approx(2 * aggregation.stderr(values * 4), rel=0.15)
    assert aggregation.stderr(values, ["one"] * 40) is None


def test_one_set_of_swaps_gives_every_pairs_exact_test():
    right = np.random.default_rng(0).random((4, 200)) < [[0.5], [0.5], [0.58], [0.66]]
    found = resampling.swap_p_values([MEAN.rows(each) for each in right], MEAN.score)
    for (one, two), p_value in found.items():
        gained, lost = (right[two] > right[one]).sum(), (right[two] < right[one]).sum()
        assert p_value == pytest.approx(binomtest(gained, gained + lost).pvalue, abs=0.015)
    assert len(found) == 6
    assert resampling.swap_p_values([MEAN.rows([1, 0])] * 2, MEAN.score) == {(0, 1): 1}


def test_a_pairs_p_value_does_not_depend_on_the_other_sides():
    values = np.random.default_rng(0).random((3, 300))
    values[2, :250] = values[1, :250]
    sides = [MEAN.rows(each) for each in values]
    among = resampling.swap_p_values(sides, MEAN.score)[1, 2]
    assert among == resampling.swap_p_value(sides[2], sides[1], MEAN.score)


def test_equal_models_are_told_apart_no_more_often_than_the_level():
    """On 3 tasks, of 40 images with 3 questions that a model tends to get right together."""
    generator, alarms = np.random.default_rng(0), 0
    for _ in range(300):
        tasks = generator.binomial(3, generator.beta(1, 1, (3, 2, 40)))
        sides = [[np.column_stack([own, np.full(40, 3.0)]) for own in task] for task in tasks]
        p_values = [resampling.swap_p_value(*both, MEAN.score) for both in sides]
        alarms += min(resampling.holm(p_values)) < resampling.LEVEL
    assert alarms / 300 <= 0.05


@given(st.integers(0, 400), st.integers(0, 400), st.integers(1, 50))
def test_right_or_wrong_units_give_mcnemars_exact_test(gained, lost, same):
    first = MEAN.rows([0] * gained + [1] * lost + [1] * same)
    second = MEAN.rows([1] * gained + [0] * lost + [1] * same)
    expected = binomtest(gained, gained + lost).pvalue if gained + lost else 1
    assert resampling.swap_p_value(first, second, MEAN.score) == pytest.approx(expected)


@pytest.mark.parametrize("name", ["pooled", "bleu", "pearson"])
def test_corpus_metrics_agree_with_trying_every_swap(name):
    draw = random.Random(1)
    pairs = [[ITEM_VALUES[name](draw, n) for _ in "ab"] for n in range(7)]

    def gap(sides):
        first, second = (
            AGGREGATIONS[name].value([p[s ^ side] for p, s in zip(pairs, sides, strict=True)])
            for side in (0, 1)
        )
        return abs(second - first)

    gaps = list(map(gap, itertools.product((0, 1), repeat=7)))
    rows = [AGGREGATIONS[name].rows(side) for side in zip(*pairs, strict=True)]
    assert resampling.swap_p_value(*rows, AGGREGATIONS[name].score) == pytest.approx(
        np.mean([each >= gaps[0] - 1e-9 for each in gaps])
    )


def test_many_kinds_of_unit_agree_with_scipys_permutation_test():
    first, second = np.random.default_rng(3).normal([[0], [0.25]], size=(2, 60))
    expected = permutation_test(
        (second - first,), np.mean, permutation_type="samples", n_resamples=30_000, random_state=0
    )
    found = resampling.swap_p_value(MEAN.rows(first), MEAN.rows(second), MEAN.score)
    assert 0.01 < expected.pvalue < 0.9
    assert found == pytest.approx(expected.pvalue, abs=0.015)


def test_holms_correction_by_hand():
    assert resampling.holm([0.04, 0.01, 0.03, 0.005]) == pytest.approx([0.06, 0.03, 0.06, 0.02])
    assert resampling.holm([0.7, 0.6]) == [1, 1]
    assert resampling.holm_by_family([0.04, 0.01, 0.03], "aba") == [0.06, 0.01, 0.06]


@given(st.lists(st.sets(st.sampled_from("abcdefghij"), min_size=1, max_size=3), min_size=1))
def test_linked_groups_are_the_connected_components(groups):
    _, expected = connected_components(np.array([[bool(a & b) for a in groups] for b in groups]))
    found = resampling.linked(map(sorted, groups))
    assert len(set(found)) == len(set(expected)) == len(set(zip(found, expected, strict=True)))

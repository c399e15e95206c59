import math

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from scipy import stats

from medtasks.metrics.estimates import AGGREGATIONS
from medtasks.metrics.intervals import SHARE, from_stderr
from medtasks.metrics.resampling import by_unit
from medtasks.metrics.task_means import MeanOfTasks

MEAN, POOLED = AGGREGATIONS["mean"], AGGREGATIONS["pooled"]


def mean_of(values, bounds=SHARE):
    return MEAN.sampled(MEAN.rows(values), bounds)


def exact(right, items):
    return pytest.approx(tuple(stats.binomtest(right, items).proportion_ci()), abs=1e-8)


@given(st.integers(0, 60), st.integers(2, 60), st.booleans())
def test_right_or_wrong_items_get_the_exact_binomial_interval_and_test(some, others, flipped):
    right, items = others if flipped else some, some + others
    found = mean_of([1] * right + [0] * (items - right))
    assert found.interval[1:] == exact(right, items)
    side = "greater" if right / items > 0.26 else "less"
    expected = 2 * stats.binomtest(right, items, 0.26, alternative=side).pvalue
    assert found.p_value(0.26) == pytest.approx(min(expected, 1))


def test_pairs_count_as_pairs_and_a_ratio_by_its_denominator():
    pairs = AGGREGATIONS["both_of_pair"]
    rows = pairs.rows([(str(n // 2), n < 7) for n in range(352)])
    units = by_unit(rows, [n // 2 for n in range(352)])
    assert pairs.sampled(units, SHARE).interval[1:] == exact(3, 176)
    three_said = POOLED.rows([(1, 1)] * 3 + [(0, 0)] * 500)
    assert POOLED.sampled(three_said, SHARE).interval[1:] == exact(3, 3)


def test_random_weights_agree_with_the_exact_interval_and_test():
    found = mean_of([1e-9] * 21 + [1 - 1e-9] * 9)
    assert found.interval[1:] == pytest.approx(stats.binomtest(9, 30).proportion_ci(), abs=0.012)
    assert found.p_value(0.05) == pytest.approx(2 * stats.binom.sf(8, 30, 0.05), rel=0.5)
    assert found.p_value(0.6) == pytest.approx(2 * stats.binom.cdf(9, 30, 0.6), rel=0.5)


@pytest.mark.parametrize(("gained", "lost"), [(5, 0), (6, 0), (9, 2), (10, 2), (0, 0), (3, 14)])
def test_a_difference_leaves_out_zero_where_mcnemars_test_does(gained, lost):
    first, second = ([0] * gained + [1] * lost, [1] * gained + [0] * lost)
    _, low, high = mean_of(second + [1] * 20).less(mean_of(first + [1] * 20)).interval
    is_clear = gained + lost > 0 and stats.binomtest(gained, gained + lost).pvalue < 0.05
    assert (not low <= 0 <= high) == is_clear


def test_a_small_but_steady_gain_in_similarity_is_near_the_paired_t_interval():
    first = np.random.default_rng(0).beta(4, 12, 200)
    second = first + np.random.default_rng(1).normal(0.005, 0.01, 200)
    expected = stats.ttest_rel(second, first).confidence_interval()
    assert mean_of(second).less(mean_of(first)).interval[1:] == pytest.approx(expected, abs=7e-4)
    assert mean_of(first).less(mean_of(first)).interval.high > 0.017  # 1 - 0.025 ** (1 / 200)


def test_a_similarity_is_tested_by_its_own_spread():
    """With a binomial variance, 0.25 against 0.2 on 200 items would have p = 0.08."""
    values = np.random.default_rng(0).beta(5, 15, 200)
    assert mean_of(values).p_value(0.2) < 1e-6
    near = values.mean() - 0.015
    assert mean_of(values).p_value(near) == pytest.approx(
        stats.ttest_1samp(values, near).pvalue, abs=0.03
    )


def test_units_that_agree_leave_room_for_one_that_does_not():
    """A share of 1 - 0.025 ** (1 / 10) of others could have been missed."""
    missed = 1 - 0.025**0.1
    expected = 0.4, 0.4 * (1 - missed), 0.4 + 0.6 * missed
    assert mean_of([0.4] * 10).interval == pytest.approx(expected, abs=0.003)
    assert mean_of([7] * 10, None).interval == (7, None, None)


@pytest.mark.parametrize("bounds", [None, SHARE])
def test_a_number_without_bounds_or_beyond_them_gets_the_t_interval_in_any_order(bounds):
    values = np.random.default_rng(0).normal(size=12)
    found, expected = mean_of(values, bounds), stats.ttest_1samp(values, 0.3)
    assert found.interval[1:] == pytest.approx(expected.confidence_interval(), abs=0.02)
    assert found.p_value(0.3) == pytest.approx(expected.pvalue, abs=0.02)
    assert mean_of(values[::-1], bounds).interval == pytest.approx(found.interval)


def test_a_correlations_interval_is_near_fishers():
    points = np.random.default_rng(0).multivariate_normal([0, 0], [[1, 0.5], [0.5, 1]], 200)
    pearson, expected = AGGREGATIONS["pearson"], stats.pearsonr(*points.T).confidence_interval()
    found = pearson.sampled(pearson.rows(points.tolist()), (-1, 1)).interval
    assert found[1:] == pytest.approx(tuple(expected), abs=0.035)


def test_one_unit_has_no_interval_and_an_empty_denominator_no_value():
    assert mean_of([1]).interval == (1, None, None)
    assert MEAN.sampled(np.zeros((3, 2)), SHARE).interval == (None, None, None)


def test_a_group_of_tasks_with_one_item_each_is_not_certain():
    units = np.zeros((12, 24))
    for task in range(12):
        units[task, 2 * task : 2 * task + 2] = task < 5, 1
    group = MeanOfTasks([MEAN] * 12, range(2, 24, 2), [1] * 12).sampled(units, SHARE)
    assert group.interval[1:] == pytest.approx(stats.binomtest(5, 12).proportion_ci(), abs=0.015)


def test_a_reported_standard_error_gives_the_exact_interval_or_none():
    stderr = stats.sem([1] * 29 + [0])
    assert from_stderr(29 / 30, stderr, 30, SHARE)[1:] == exact(29, 30)
    assert from_stderr(29 / 30, stderr, 120, SHARE)[1:] == exact(29, 30)  # four items to a unit
    assert from_stderr(0, 0, 7, SHARE) == (0, None, None)
    values = np.random.default_rng(0).beta(4, 12, 50)
    found = from_stderr(values.mean(), stats.sem(values), 50, SHARE)
    assert found == pytest.approx(mean_of(values).interval, abs=0.006)


@pytest.mark.parametrize("accuracy", [0.03, 0.5, 0.95])
def test_intervals_over_uneven_clusters_cover_the_truth(accuracy):
    """12 images with about 1 to 20 questions, which are mostly right or wrong together."""
    generator, covered = np.random.default_rng(0), 0
    for _ in range(300):
        sizes = np.ceil(generator.lognormal(0.5, 1.1, 12)).astype(int)
        right = generator.binomial(sizes, generator.beta(accuracy, 1 - accuracy, 12))
        _, low, high = MEAN.sampled(np.column_stack([right, sizes]) * 1.0, SHARE).interval
        covered += low <= accuracy <= high
    assert covered >= math.ceil(0.93 * 300)

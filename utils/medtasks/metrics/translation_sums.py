"""BLEU and chrF of sacrebleu's summed counts, for thousands of resamples at once.

sacrebleu scores one sum at a time, which took most of a comparison. A test holds these to it.
"""

import numpy as np

from medtasks.metrics.resampling import Array

_ORDERS = 4
_RECALL_WEIGHT = 4  # chrF's beta, squared


def bleu(sums: Array) -> Array:
    """With sacrebleu's default smoothing: each order without a match halves the stand-in for 0."""
    matches, totals = sums[:, :_ORDERS], sums[:, _ORDERS : 2 * _ORDERS]
    length, reference_length = sums[:, 2 * _ORDERS :].T
    smoothed = np.where(matches > 0, matches, 0.5 ** np.cumsum(matches == 0, axis=1))
    log_precision = np.log(smoothed / np.maximum(totals, 1)).mean(axis=1)
    log_brevity = np.minimum(1 - reference_length / np.maximum(length, 1), 0)
    is_defined = matches.any(axis=1) & totals.all(axis=1)
    return np.where(is_defined, 100 * np.exp(log_precision + log_brevity), 0.0)


def chrf(sums: Array) -> Array:
    """Over the orders of n-grams that both sides have."""
    given, wanted, matches = sums[:, 0::3], sums[:, 1::3], sums[:, 2::3]
    orders = np.maximum(((given > 0) & (wanted > 0)).sum(axis=1), 1)
    precision, recall = ((matches / np.maximum(n, 1)).sum(axis=1) / orders for n in (given, wanted))
    weighted = _RECALL_WEIGHT * precision + recall
    score = 100 * (1 + _RECALL_WEIGHT) * precision * recall / np.where(weighted > 0, weighted, 1)
    return np.asarray(score)

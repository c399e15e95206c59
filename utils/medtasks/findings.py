"""The clinical score of a chest X-ray report: its findings against those of the reference."""

from collections import Counter
from collections.abc import Sequence
from itertools import accumulate

from medtasks.metrics.sets import set_fractions
from medtasks.replies.answer import answer_of
from medtasks.replies.findings import findings_of
from medtasks.replies.refusal import is_refusal


def findings_in_reply(reply: str) -> frozenset[str]:
    return frozenset() if is_refusal(reply) else findings_of(answer_of(reply))


def findings_scores(reply: str, reference: str) -> dict[str, tuple[int, int]]:
    """Counts to be pooled, since a mean over reports would pay for calling every chest normal."""
    fractions = set_fractions(findings_in_reply(reply), findings_of(reference))
    return {f"findings_{name}": fraction for name, fraction in fractions.items()}


def best_fixed_report(references: Sequence[str]) -> str:
    """The one report with the highest pooled F1 against them all: their commonest few findings."""
    counts = Counter(name for text in references for name in findings_of(text))
    ranked = sorted(counts, key=lambda name: (-counts[name], name))
    total, hits = counts.total(), accumulate(counts[name] for name in ranked)
    scores = [hit / (size * len(references) + total) for size, hit in enumerate(hits, 1)]
    return ", ".join(ranked[: scores.index(max(scores)) + 1]) if scores else "normal"

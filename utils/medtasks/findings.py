"""The clinical score of a chest X-ray report: its findings against those of the reference."""

from collections import Counter
from collections.abc import Sequence
from itertools import accumulate

from medtasks.benchmark import Reading
from medtasks.entities import Entities, marked_sets
from medtasks.metrics.sets import set_fractions
from medtasks.replies.findings import findings_of


def marked_findings(reading: Reading, reference: str) -> Entities:
    affirmed, gold = findings_of(reading.value or ""), findings_of(reference)
    names = {name: name for name in affirmed | gold}
    return Entities("", marked_sets(affirmed, gold, names), "Invented")


def findings_scores(report: str, reference: str) -> dict[str, tuple[int, int]]:
    """Counts to be pooled, since a mean over reports would pay for calling every chest normal."""
    fractions = set_fractions(findings_of(report), findings_of(reference))
    return {f"findings_{name}": fraction for name, fraction in fractions.items()}


def best_fixed_report(references: Sequence[str]) -> str:
    """The one report with the highest pooled F1 against them all: their commonest few findings."""
    counts = Counter(name for text in references for name in findings_of(text))
    ranked = sorted(counts, key=lambda name: (-counts[name], name))
    total, hits = counts.total(), accumulate(counts[name] for name in ranked)
    scores = [hit / (size * len(references) + total) for size, hit in enumerate(hits, 1)]
    return ", ".join(ranked[: scores.index(max(scores)) + 1]) if scores else "normal"

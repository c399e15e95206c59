"""Who is best, and how certain that is, in plain words."""

from collections import Counter

from medtasks.analysis.ranking import Ranking, Row
from medtasks.errors import first_few


def verdict(ranking: Ranking) -> str:
    """Over the headline tasks. It counts wins, and averages nothing."""
    rows = [row for row in ranking.rows if row.is_headline and row.ranked]
    if not rows:
        return "No task has two models that can be tested against each other."
    if len(rows) == 1:
        return f"{rows[0].name}: {verdict_on(rows[0])}"
    tasks = {row.name for row in rows}
    if len(tasks) == 1 and len(rows) == 2:
        return " ".join(f"{row.name} by {row.metric}: {verdict_on(row)}" for row in rows)
    counted = f"{len(rows)} {'tasks' if len(tasks) == len(rows) else 'scores'}"
    wins = Counter(row.ranked[0] for row in rows if not _level_with_best(row))
    if not any(row.leads for row in rows):
        return f"The models cannot be told apart on any of the {counted}."
    unbeaten = [
        label
        for label in ranking.labels
        if all(label in row.ranked and row.scores[label].rank == 1 for row in rows)
    ]
    if len(unbeaten) == 1:
        (best,) = unbeaten
        if wins[best] == len(rows):
            return f"{best} is best: clearly ahead of every other model on all {counted}."
        return (
            f"{best} is the only model ranked first on all {counted}. It is clearly ahead "
            f"of every other on {wins[best] or 'none'} of them."
        )
    if unbeaten:
        return (
            f"No single model is clearly best: {first_few(unbeaten, 4)} share the first rank on "
            f"all {counted}."
        )
    firsts = Counter(label for row in rows for label in row.ranked if row.scores[label].rank == 1)
    counts = [f"{label} on {count}" for label, count in firsts.most_common()]
    return f"No model is best everywhere. Ranked first, of {counted}: {first_few(counts)}."


def verdict_on(row: Row) -> str:
    if not row.ranked:
        return "Not ranked."
    best, level = row.ranked[0], _level_with_best(row)
    if not level:
        others = row.ranked[1] if len(row.ranked) == 2 else f"all {len(row.ranked) - 1} others"
        return f"{best} is clearly ahead of {others}."
    if not row.leads:
        return "The models cannot be told apart."
    return f"{best} scores best, but cannot be told apart from {first_few(level)}."


def _level_with_best(row: Row) -> list[str]:
    best, *others = row.ranked
    return [label for label in others if (best, label) not in row.leads]

"""Who is best, and how certain that is, in plain words."""

from collections import Counter
from collections.abc import Sequence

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
    absent = [label for label in ranking.labels if not all(label in row.ranked for row in rows)]
    left_out = f" Missing from some of them: {first_few(absent)}." if absent else ""
    return (
        _over_tasks(rows, [each for each in ranking.labels if each not in absent], counted)
        + left_out
    )


def _over_tasks(rows: Sequence[Row], labels: Sequence[str], counted: str) -> str:
    if not any(row.leads for row in rows):
        return f"The models cannot be told apart on any of the {counted}."
    wins = Counter(row.ranked[0] for row in rows if not _level_with_best(row))
    unbeaten = [label for label in labels if all(row.scores[label].rank == 1 for row in rows)]
    if len(unbeaten) > 1:
        return (
            f"No single model is clearly best: {first_few(unbeaten, 4)} are clearly behind no "
            f"other on any of the {counted}."
        )
    if unbeaten and (won := wins[best := unbeaten[0]]):
        if won == len(rows):
            return f"{best} is best: clearly ahead of every other model on all {counted}."
        return (
            f"{best} is clearly ahead of every other model on {won} of the {counted}, and clearly "
            "behind on none."
        )
    if not wins:
        return f"No model is clearly ahead of all the others on any of the {counted}."
    counts = first_few([f"{label} on {count}" for label, count in wins.most_common()])
    return f"No model is clearly best on all {counted}. Clearly ahead of every other: {counts}."


def verdict_on(row: Row) -> str:
    if not row.ranked:
        return "Not ranked."
    best, level = row.ranked[0], _level_with_best(row)
    if not level:
        others = row.ranked[1] if len(row.ranked) == 2 else f"all {len(row.ranked) - 1} others"
        return f"{best} is clearly ahead of {others}."
    if not row.leads:
        return "The models cannot be told apart."
    if len(row.best) == 1:
        return f"{best} scores best, but cannot be told apart from {first_few(level)}."
    near = [
        label
        for label in row.ranked[len(row.best) :]
        if not all((each, label) in row.leads for each in row.best)
    ]
    unclear = f", and are not clearly ahead of {first_few(near)}" if near else ""
    return f"{first_few(row.best)} tie for the top score{unclear}."


def _level_with_best(row: Row) -> list[str]:
    best, *others = row.ranked
    return [label for label in others if (best, label) not in row.leads]

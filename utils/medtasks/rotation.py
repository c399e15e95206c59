"""The `_rotated` variants: asking each item with its options in every rotation."""

import statistics
from collections.abc import Mapping, Sequence
from typing import Any

from medtasks.benchmark import Hooks, ItemScores
from medtasks.choices import fixed_positions
from medtasks.data.source import Item

SUFFIX = "_rotated"
POSITION = "position_"
OF_A_REPLY = ("invalid_rate", "refusal_rate")


def rotations(options: Sequence[str]) -> list[list[int]]:
    """Each as the old position of every option, the published order first."""
    fixed = fixed_positions(options)
    free = [position for position in range(len(options)) if position not in fixed]
    orders = []
    for shift in range(len(free) or 1):
        moved = dict(zip(free, free[shift:] + free[:shift], strict=True))
        orders.append([moved.get(position, position) for position in range(len(options))])
    return orders


def versions(hooks: Hooks, item: Item) -> list[Item]:
    return [item, *(hooks.reordered(item, order) for order in rotations(hooks.options(item))[1:])]


def joined(
    metrics: Sequence[str],
    options: Sequence[str],
    parts: Sequence[tuple[int | None, Mapping[str, Any]]],
) -> ItemScores:
    """Means over the rotations' positions and scores, so that every item weighs the same."""
    accuracy, positions = metrics[0], [name for name in metrics if name.startswith(POSITION)]
    means = {
        name: statistics.fmean(scores[name] for _, scores in parts)
        for name in (accuracy, *OF_A_REPLY)
        if name in metrics and name in parts[0][1]
    }
    means["consistent_acc"] = float(all(scores.get(accuracy) for _, scores in parts))
    means["fixed_option_rate"] = float(bool(fixed_positions(options)))
    means |= dict.fromkeys(positions, 0.0)
    for position, _ in parts:
        if position is not None:
            means[positions[min(position, len(positions) - 1)]] += 1 / len(parts)
    return means

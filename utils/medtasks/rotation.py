"""The `_rotated` variants: asking each item with its options in every rotation."""

import statistics
from collections.abc import Callable, Sequence
from dataclasses import dataclass, replace
from itertools import starmap
from typing import Any

from medtasks.benchmark import Hooks, ItemScores, Prompt, Response
from medtasks.choices import Choosing, fixed_positions
from medtasks.data.source import Item
from medtasks.data.wording import Wording
from medtasks.errors import MedtasksError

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


@dataclass(frozen=True)
class Rotation:
    hooks: Hooks
    choosing: Choosing
    metrics: Sequence[str]  # the accuracy first

    def versions(self, item: Item) -> list[Item]:
        orders = rotations(self.choosing.options(item))
        return [item, *(self.choosing.reordered(item, order) for order in orders[1:])]

    def prompts(self, item: Item, wording: Wording) -> list[Prompt]:
        prompts = [(each, self.hooks.prompt(each, wording)) for each in self.versions(item)]
        return [replace(prompt, fields=each | dict(prompt.fields)) for each, prompt in prompts]

    def parts(self, item: Item, response: Response) -> list[tuple[Item, Any]]:
        """Each version with its reply, or with the log-likelihoods of its choices."""
        versions = self.versions(item)
        values: Sequence[Any] = [response] if isinstance(response, str) else response
        if not isinstance(values[0], str):
            size = len(values) // len(versions)
            values = [values[start : start + size] for start in range(0, len(values), size)]
        if len(values) != len(versions):
            raise MedtasksError(
                "A rotated task needs a reply for each rotation. Score a whole run."
            )
        return list(zip(versions, values, strict=True))

    def score_replies(self, item: Item, replies: Sequence[str]) -> ItemScores:
        return self._joined(self.parts(item, replies), self.hooks.score)

    def score_likelihoods(self, item: Item, likelihoods: Sequence[float]) -> ItemScores:
        return self._joined(self.parts(item, likelihoods), self.hooks.score_likelihoods)

    def _joined(
        self, parts: list[tuple[Item, Any]], score: Callable[[Item, Any], ItemScores]
    ) -> ItemScores:
        """Means over an item's rotations, so that every item weighs the same."""
        scores = list(starmap(score, parts))
        paired = self.hooks.unit_size > 1

        def values(name: str) -> list[float]:
            own: list[Any] = [each[name] for each in scores]
            return [value[1] for value in own] if paired else own

        accuracy, item = self.metrics[0], parts[0][0]
        joined = {
            name: statistics.fmean(values(name))
            for name in (accuracy, *OF_A_REPLY)
            if name in self.metrics
        }
        joined["consistent_acc"] = float(all(values(accuracy)))
        joined["fixed_option_rate"] = float(bool(fixed_positions(self.choosing.options(item))))
        positions = [name for name in self.metrics if name.startswith(POSITION)]
        joined |= dict.fromkeys(positions, 0.0)
        for position in starmap(self.choosing.chosen, parts):
            if position is not None:
                joined[positions[min(position, len(positions) - 1)]] += 1 / len(parts)
        return {k: (self.hooks.unit(item), v) for k, v in joined.items()} if paired else joined

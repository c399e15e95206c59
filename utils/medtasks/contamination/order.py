"""Permutation tests of a preference for the published order (Oren et al., arXiv 2310.17623)."""

import itertools
import math
import random
import statistics
from collections.abc import Callable, Sequence

from medtasks.choices import listing
from medtasks.contamination.outcome import Effort, Outcome, evenly_spaced, mean_with_interval
from medtasks.contamination.published import Published
from medtasks.errors import MedtasksError
from medtasks.harness.probe import Probe
from medtasks.metrics.intervals import SHARE
from medtasks.metrics.permutation import preference_p_value, share_beaten

Order = tuple[int, ...]

SHARD = 4  # consecutive items


def item_order(model: Probe, items: Sequence[Published], effort: Effort) -> Outcome:
    shards = [items[start : start + SHARD] for start in range(0, len(items) - 1, SHARD)]
    shards = evenly_spaced(shards, math.ceil(effort.items / SHARD))
    if not shards:
        return Outcome(undefined="there is only one item")

    def likelihoods(asked: Sequence[tuple[int, Order]]) -> list[float]:
        texts = ["\n\n".join(shards[unit][n].text for n in order) for unit, order in asked]
        return model.likelihoods(texts)

    return _preference(list(map(len, shards)), likelihoods, effort)


def option_order(model: Probe, items: Sequence[Published], effort: Effort) -> Outcome:
    usable = evenly_spaced([item for item in items if item.interchangeable], effort.items)
    if not usable:
        return Outcome(undefined="no item has two wrong options that could change places")

    def shown(item: Published, order: Order) -> tuple[str, str]:
        moved = dict(zip(item.interchangeable, order, strict=True))
        options = [
            item.options[item.interchangeable[moved[position]]] if position in moved else option
            for position, option in enumerate(item.options)
        ]
        return item.stem, "\n" + listing(options)

    return _preference(
        [len(item.interchangeable) for item in usable],
        lambda asked: model.continuations([shown(usable[unit], order) for unit, order in asked]),
        effort,
    )


def _preference(
    sizes: Sequence[int],
    likelihoods: Callable[[Sequence[tuple[int, Order]]], list[float]],
    effort: Effort,
) -> Outcome:
    """The published order must beat both the shuffled ones and its own reverse.

    Files keep related things together, which any model prefers to a shuffle. The reverse keeps
    them together too, so beating it takes a memory of the direction.
    """
    chance = random.Random(effort.seed)
    shuffled = [_published_and_shuffled(size, effort.shuffles, chance) for size in sizes]
    reversed_ = [[orders[0], orders[0][::-1]] for orders in shuffled]
    asked = sorted(
        {(unit, o) for both in (shuffled, reversed_) for unit, os in enumerate(both) for o in os}
    )
    scored = dict(zip(asked, likelihoods(asked), strict=True))
    if not all(map(math.isfinite, scored.values())):
        raise MedtasksError("A log-likelihood is not finite. Run the model with a wider dtype.")
    against_shuffles, against_reverse = (
        [[scored[unit, order] for order in orders] for unit, orders in enumerate(both)]
        for both in (shuffled, reversed_)
    )
    p_values = {
        "p_shuffled": preference_p_value(against_shuffles),
        "p_reversed": preference_p_value(against_reverse),
    }
    lead = statistics.fmean(first - statistics.fmean(rest) for first, *rest in against_shuffles)
    effect = mean_with_interval(list(map(share_beaten, against_shuffles)), SHARE)
    return Outcome(len(sizes), effect, max(p_values.values()), {"lead_in_nats": lead, **p_values})


def _published_and_shuffled(size: int, shuffles: int, chance: random.Random) -> list[Order]:
    """All orders where there are few. To be fair, a shuffle may repeat the published one."""
    if math.factorial(size) <= shuffles + 1:
        return list(itertools.permutations(range(size)))
    return [tuple(range(size)), *(tuple(chance.sample(range(size), size)) for _ in range(shuffles))]

"""How wide a score's 95% interval will be, and which `subset` gives a narrower or wider one."""

import math
from bisect import bisect_left
from collections import Counter, defaultdict
from collections.abc import Iterator, Sequence
from statistics import NormalDist
from typing import NamedTuple

from medtasks.harness.catalogue import Catalogue
from medtasks.harness.plan import Workload
from medtasks.inventory.forecast import Pilot
from medtasks.metrics.resampling import FEWEST_UNITS

POINTS = (1, 2, 5)
_STDERRS = NormalDist().inv_cdf(0.975)
# The largest standard deviation of one unit, in points: of a share at one half, and of a
# correlation at zero. Other metrics have no such bound.
_SHARE, _CORRELATION = 50.0, 100.0


class Precision(NamedTuple):
    """In points, which are hundredths of a share or a correlation, or units of BLEU."""

    metric: str
    margin: float | None  # to each side of the score; None where it cannot be foreseen
    subsets: dict[int, int | None]  # by points; None where all the items are too few


class _Spread(NamedTuple):
    work: Workload
    deviation: float  # the standard error, times the root of the number of items
    half_span: float  # of the score's range, times the items that stand or fall together
    step: int  # a subset takes whole pairs


def of_task(work: Workload, pilot: Pilot | None) -> Precision | None:
    """None for a task that is not medtasks'."""
    return _of_mean([work], _primary(work), True, pilot) if work.spec else None


def of_groups(
    names: Sequence[str], works: Sequence[Workload], pilot: Pilot | None
) -> Iterator[tuple[str, int, Precision]]:
    """Each group that has a score over several tasks, with the items of that score."""
    catalogue, by_name = Catalogue(), {work.task: work for work in works}
    for name in names:
        group = catalogue.groups.get(name)
        if group and group.weighted_by_size:
            metric, weighted = next(iter(group.weighted_by_size.items()))
            leaves = [by_name[leaf.name] for leaf in catalogue.leaves(name)]
            if len(own := [work for work in leaves if _primary(work) == metric]) > 1:
                yield name, sum(work.items for work in own), _of_mean(own, metric, weighted, pilot)


def _primary(work: Workload) -> str:
    return next(iter(work.spec.metrics)) if work.spec else ""


def _of_mean(
    works: Sequence[Workload], metric: str, weighted: bool, pilot: Pilot | None
) -> Precision:
    spreads = [spread for work in works if (spread := _spread(work, metric, pilot))]
    if len(spreads) < len(works):
        return Precision(metric, None, dict.fromkeys(POINTS))

    shared = _sharing(works, weighted)

    def margin(sizes: Sequence[int]) -> float:
        weights = sizes if weighted else [1] * len(sizes)
        parts = [shared * (w / sum(weights)) ** 2 / n for w, n in zip(weights, sizes, strict=True)]
        variance = sum(part * each.deviation**2 for part, each in zip(parts, spreads, strict=True))
        # An interval allows for one more unit, at either end of the range.
        extreme = sum(part * each.half_span for part, each in zip(parts, spreads, strict=True))
        return _STDERRS * math.sqrt(variance) + extreme

    def smallest_subset(points: int) -> int | None:
        def is_enough(subset: int) -> bool:
            return margin([min(subset, work.available) for work in works]) <= points

        step = max(each.step for each in spreads)
        sizes = range(step, max(work.available for work in works) + step, step)
        place = bisect_left(sizes, True, key=is_enough)
        return sizes[place] if place < len(sizes) else None

    subsets = {points: smallest_subset(points) for points in POINTS}
    is_too_small = len({unit for work in works for unit in work.units}) < FEWEST_UNITS
    return Precision(metric, None if is_too_small else margin([w.items for w in works]), subsets)


def _sharing(works: Sequence[Workload], weighted: bool) -> float:
    """By how much units that are in several of the tasks raise the variance, at worst."""
    apart, joint = 0.0, defaultdict[tuple[str, str], float](float)
    for work in works:
        assert work.spec
        for unit, size in Counter(work.units).items():
            joint[work.spec.benchmark, unit] += (part := size / (1 if weighted else work.items))
            apart += part**2
    return sum(part**2 for part in joint.values()) / apart


def _spread(work: Workload, metric: str, pilot: Pilot | None) -> _Spread | None:
    assert work.spec
    own, step = work.spec.metrics[metric], work.spec.hooks.unit_size
    if own.scale == "correlation" or own.is_a_share:
        # At worst the items of a unit are all right or all wrong together.
        together = max(sum(size**2 for size in Counter(work.units).values()) / work.items, step)
        largest = _SHARE if own.is_a_share else _CORRELATION
        return _Spread(work, largest * math.sqrt(together), largest * together, step)
    measured = pilot.tasks.get(work.task) if pilot else None
    if not (measured and measured.stderr and measured.items >= FEWEST_UNITS):
        return None
    points = measured.stderr * (1 if own.scale == "points" else 100)
    return _Spread(work, points * math.sqrt(measured.items), _SHARE if own.bounds else 0, step)

"""Which of a model's results stand, and the names of their settings."""

from collections import defaultdict
from collections.abc import Iterable, Sequence
from itertools import combinations

from medtasks.log import warn_once
from medtasks.runs.results import Result
from medtasks.runs.saved_run import SavedRun
from medtasks.runs.setting import ALWAYS_SAID, Setting, telling_apart

_Pairs = list[tuple[Setting, Setting]]


def standing(results: Sequence[Result]) -> list[Result]:
    """For each name and setting, the one with most items; of equals the first, which is newest."""
    kept: dict[str, list[Result]] = defaultdict(list)
    for result in sorted(results, key=lambda each: (each.is_on_sample, -each.items)):
        rival = next((each for each in kept[result.name] if _displaces(each, result)), None)
        if rival is None:
            kept[result.name].append(result)
        else:
            which = "fuller" if rival.items > result.items or result.is_on_sample else "newer"
            warn_once(f"{result.run.path.name}: tasks that a {which} run repeats are left out.")
    return [result for result in results if result in kept[result.name]]


def name_settings(models: Iterable[Sequence[Result]]) -> None:
    """By what differs within a model. All get the same keys, so that like lines up with like."""
    of_runs: _Pairs = []
    by_name: dict[str, _Pairs] = defaultdict(list)
    every: list[Result] = []
    for results in models:
        every += results
        chosen: dict[tuple[SavedRun, tuple[str, ...]], Setting] = {}
        namesakes = defaultdict(list)
        for result in results:
            namesakes[result.name].append(result.made_in)
            for_run = result.made_in.only("run")
            chosen[result.run, tuple(for_run.words())] = for_run
        of_runs += [(chosen[a], chosen[b]) for a, b in combinations(chosen, 2) if a[0] is not b[0]]
        for name, settings in namesakes.items():
            by_name[name] += combinations(settings, 2)
    common = telling_apart(of_runs, ALWAYS_SAID)
    for result in every:
        own = telling_apart(by_name[result.name], common | ALWAYS_SAID)
        result.told_by = frozenset(common | own)


def _displaces(better: Result, worse: Result) -> bool:
    """The sample only tries a task out, in whatever setting."""
    is_trial = worse.is_on_sample and not better.is_on_sample
    return is_trial or not better.made_in.differences(worse.made_in)

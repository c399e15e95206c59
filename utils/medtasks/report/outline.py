"""A ranking's rows as the page folds them: variants under their task, tasks under their group."""

import re
from collections import Counter
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field

from medtasks import rotation
from medtasks.analysis.paper_table import benchmark_of, name_in_benchmark
from medtasks.analysis.ranking import Row
from medtasks.runs.results import Result
from medtasks.summaries import items_in

BLIND = "_blind"


@dataclass
class Branch:
    row: Row
    children: list["Branch"] = field(default_factory=list)

    @property
    def result(self) -> Result:
        """Of the model that answered the most items."""
        return self.row.results[max(self.row.scores, key=lambda each: self.row.scores[each].items)]

    @property
    def anchor(self) -> str:
        return "score-" + re.sub(r"\W+", "-", self.name)

    @property
    def name(self) -> str:
        """Unlike that of the task's other row, if it has two."""
        return self.row.name + f", {self.row.metric}" * self.row.is_second

    @property
    def benchmark(self) -> str:
        return benchmark_of(self.row)

    @property
    def name_in_benchmark(self) -> str:
        return name_in_benchmark(self.row)

    @property
    def items(self) -> str:
        return items_in(score.items for score in self.row.scores.values())

    @property
    def unit(self) -> str:
        row = self.row
        direction = ", lower is better" * (row.higher_is_better is False)
        return row.metric + ", %" * (row.scale == 100) + direction

    @property
    def marks(self) -> list[str]:
        """Those that every model has, which stand once, beside the task."""
        first, *others = (score.marks for score in self.row.scores.values())
        return [mark for mark in first if all(mark in own for own in others)]

    def own_marks(self, label: str) -> list[str]:
        return [mark for mark in self.row.scores[label].marks if mark not in self.marks]

    def below(self, depth: int = 1) -> Iterator[tuple[int, "Branch"]]:
        for child in self.children:
            yield depth, child
            yield from child.below(depth + 1)


def outline(rows: Sequence[Row]) -> list[Branch]:
    branches = [Branch(row) for row in rows]
    tops: list[Branch] = []
    for branch in branches:
        parent = _plain_task(branch, branches) or _group(branch, branches)
        (parent.children if parent else tops).append(branch)
    return tops


def sheets(branches: Sequence[Branch], size: int) -> list[list[Branch]]:
    """So many at a time. The benchmarks take turns, so the first has them all."""
    seen: Counter[str] = Counter()
    turns = []
    for number, branch in enumerate(branches):
        seen[branch.benchmark] += 1
        turns.append((seen[branch.benchmark], number))
    order = [number for _, number in sorted(turns)]
    order[:size], order[size:] = sorted(order[:size]), sorted(order[size:])
    return [[branches[n] for n in order[at : at + size]] for at in range(0, len(order), size)]


def _plain_task(branch: Branch, branches: Sequence[Branch]) -> Branch | None:
    row = branch.row
    names = [row.task.removesuffix(rotation.SUFFIX)]
    names.append(names[-1].replace(BLIND, ""))
    names.append(branch.result.parts[0].spec.usual_name(names[-1]))
    peers = [each for each in branches if each.row.is_second == row.is_second]
    found = (each for name in reversed(names) for each in peers if each.row.task == name)
    return next((e for e in found if e.row.task != row.task and _alike(e.row, row)), None)


def _group(branch: Branch, branches: Sequence[Branch]) -> Branch | None:
    """The smallest that holds it."""
    if branch.row.is_headline:
        return None
    own = _tasks(branch)
    groups = (e for e in branches if e.row.is_group and _alike(e.row, branch.row))
    holding = [group for group in groups if own < _tasks(group)]
    return min(holding, key=lambda group: len(_tasks(group)), default=None)


def _tasks(branch: Branch) -> set[str]:
    return {part.spec.name for part in branch.result.parts}


def _alike(first: Row, second: Row) -> bool:
    return first.setting == second.setting or not (first.setting and second.setting)

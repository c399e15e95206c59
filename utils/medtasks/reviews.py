"""What a benchmark's `review.py` tells `list`, `compare`, `report`, `card` and `export`.

The module is optional. It gives `review_for(spec)`, a `Review`, and may give `plots(runs)`, which
takes each run's `TaskResult`s by the run's name, and `FEATURED`: a line on each of the few
names that `medtasks list` shows first.
"""

import re
from collections import Counter
from collections.abc import Iterable, Mapping, Sequence, Set
from pathlib import Path
from typing import Any, Literal, NamedTuple

from medtasks.benchmark import ItemScores, Response
from medtasks.data.source import Item
from medtasks.findings import findings_in_reply
from medtasks.metrics import resampling
from medtasks.metrics.estimates import AGGREGATIONS
from medtasks.metrics.resampling import Interval
from medtasks.plots import Plot
from medtasks.published import published_tables
from medtasks.replies.findings import findings_of
from medtasks.rotation import Rotation
from medtasks.summaries import TaskResult, as_published
from medtasks.task_spec import TaskSpec, optional_hook

Mark = Literal["hit", "miss", "extra"]

_A_SHARE = re.compile(
    "(?:^|_)(?:acc|accuracy|f1|precision|recall|rougeL|match|coverage|confusion|disagreement"
    "|position|rate|ratio)(?:_|$)"
)


class Answer(NamedTuple):
    item: Item
    response: Response
    scores: ItemScores


class Reference(NamedTuple):
    """A figure to set beside a score."""

    name: str
    metric: str
    value: float


class Entities(NamedTuple):
    """A text, and the entities to mark in it."""

    text: str
    marks: Sequence[tuple[str, Mark]]
    extra_title: str = ""  # what the page calls those that the gold answer lacks


class Review:
    """The defaults suit independent items that are right or wrong."""

    published_note = ""  # how far the published figures can be trusted, and compared
    quoting_columns: Sequence[str] = ()  # of the summary's tables, which --no-items leaves out

    def __init__(self, spec: TaskSpec) -> None:
        self.spec = spec
        self.title = spec.benchmark
        self.size = spec.hooks.source().rows  # the items that the task has on the official data
        self.dataset_title = ""  # for a card, where `title` would claim too much
        self.dataset_id = spec.benchmark  # on the Hugging Face Hub, where it has one
        self.hub_task = "image-text-to-text" if spec.has_images else "text-generation"
        self.unit_name = "pair" if spec.hooks.unit_size > 1 else "item"

    def ties(self, item: Item) -> list[str]:
        return self.spec.hooks.ties(item)

    def units(self, items: Iterable[Item]) -> list[str]:
        """The independent unit of each item."""
        return resampling.linked(map(self.ties, items))

    def facets(self, item: Item) -> Mapping[str, Sequence[str]]:
        """What the report's items can be filtered by: a specialty, say."""
        return {}

    def scale(self, metric: str) -> int:
        """What a table for people multiplies the metric by, to have the paper's scale."""
        return 100 if is_a_share(metric) else 1

    def key(self, item: Item) -> str:
        return str(item["target"])

    def reading(self, answer: Answer) -> str | None:
        """What the scorer took the response to say. None if nothing, or if this is not known."""
        if not self.spec.uses_likelihoods or isinstance(answer.response, str):
            return None
        choices = self.spec.hooks.choices(answer.item)
        position = self.spec.hooks.chosen(answer.item, answer.response[: len(choices)])
        return None if position is None else choices[position]

    def entities(self, answer: Answer) -> Entities | None:
        return None

    def is_right(self, answer: Answer) -> bool | None:
        """None where the primary metric is a matter of degree."""
        name, metric = next(iter(self.spec.metrics.items()))
        value: Any = answer.scores[name]
        if metric.aggregation == "mean":
            return None if name.startswith("rouge") else bool(value == 1)
        if metric.aggregation in ("paired_mean", "both_of_pair"):
            return bool(value[1] == 1)
        return bool(value[0] == value[1]) if metric.aggregation in ("pooled", "pearson") else None

    def chance(self, items: Sequence[Item]) -> Mapping[str, float]:
        """By metric: what guessing scores."""
        return {}

    def majority(self, items: Sequence[Item]) -> Mapping[str, float]:
        """By metric: what giving the commonest answer to every item scores."""
        return {}

    def aggregated(self, scores: Sequence[ItemScores]) -> dict[str, float]:
        """For `majority`: those of the task's metrics that these items' scores give."""
        return {
            name: AGGREGATIONS[metric.aggregation].value([each[name] for each in scores])
            for name, metric in self.spec.metrics.items()
            if all(name in each for each in scores)
        }

    def interval(self, scored: Sequence[tuple[Item, Mapping[str, Any]]], metric: str) -> Interval:
        """For plots: the score of these items, resampled by unit."""
        aggregation = AGGREGATIONS[self.spec.metrics[metric].aggregation]
        rows = aggregation.rows([scores[metric] for _, scores in scored])
        units = self.units(item for item, _ in scored)
        return resampling.interval(resampling.by_unit(rows, units), aggregation.score)

    def published(self, name: str) -> Sequence[Reference]:
        """For this task, or for the group of that name which it opens.

        Only a run that has a figure's metric, and no mark, may be set beside it.
        """
        return ()

    def references(
        self, table: str, metric: str, column: str = "", caution: str = ""
    ) -> list[Reference]:
        """For `published`: the highlighted rows of a table in `published.json`."""
        theirs = published_tables(self.spec.folder)[table]
        figures = theirs.column(column or metric)
        return [Reference(who + caution, metric, figures[who]) for who in theirs.highlighted]


class _RotatedReview(Review):
    """An item is right if it is right in every rotation. Letters move, so options go by text."""

    def __init__(self, plain: Review, rotation: Rotation) -> None:
        vars(self).update(vars(plain))
        self._plain, self._rotation = plain, rotation
        self.quoting_columns = plain.quoting_columns

    def ties(self, item: Item) -> list[str]:
        return self._plain.ties(item)

    def facets(self, item: Item) -> Mapping[str, Sequence[str]]:
        return self._plain.facets(item)

    def key(self, item: Item) -> str:
        return self._option(item, self._rotation.choosing.key(item)) or super().key(item)

    def reading(self, answer: Answer) -> str | None:
        parts = self._rotation.parts(answer.item, answer.response)
        chosen = [self._option(part[0], self._rotation.choosing.chosen(*part)) for part in parts]
        counts = Counter(text or "(no answer)" for text in chosen)
        if len(counts) == 1:
            return next(iter(counts))
        return "; ".join(f"{text} ({n} of {len(parts)})" for text, n in counts.most_common())

    def is_right(self, answer: Answer) -> bool | None:
        value = answer.scores["consistent_acc"]
        return bool((value[1] if isinstance(value, Sequence) else value) == 1)

    def chance(self, items: Sequence[Item]) -> Mapping[str, float]:
        return self._plain.chance(items)

    def _option(self, item: Item, position: int | None) -> str | None:
        return None if position is None else self._rotation.choosing.options(item)[position]


def is_a_share(metric: str) -> bool:
    """Whether it runs from 0 to 1, as its name tells."""
    return bool(_A_SHARE.search(metric))


def commonest(answers: Iterable[str]) -> str:
    """Of equally common ones, the first in the alphabet."""
    return min(Counter(answers).items(), key=lambda entry: (-entry[1], entry[0]))[0]


def marked_sets(
    predicted: Set[Any], gold: Set[Any], names: Mapping[Any, str]
) -> list[tuple[str, Mark]]:
    """For `Entities`: each of a reply's and a key's entities, by its name."""
    kinds: dict[Mark, Set[Any]] = {
        "hit": predicted & gold,
        "miss": gold - predicted,
        "extra": predicted - gold,
    }
    return sorted((names[each], mark) for mark, members in kinds.items() for each in members)


def marked_findings(answer: Answer) -> Entities:
    """Of a chest X-ray report, against the item's reference."""
    affirmed, gold = findings_in_reply(str(answer.response)), findings_of(answer.item["target"])
    names = {name: name for name in affirmed | gold}
    return Entities("", marked_sets(affirmed, gold, names), "Invented")


def review_of(spec: TaskSpec) -> Review:
    review: Review = optional_hook(spec.folder, "review", "review_for", Review)(spec)
    return _RotatedReview(review, spec.rotation) if spec.rotation else review


def plots_of(folder: Path, runs: Mapping[str, Sequence[TaskResult]]) -> list[Plot]:
    """Of the tasks as their papers ask them."""
    plain = {run: own for run, each in runs.items() if (own := as_published(each))}
    return list(optional_hook(folder, "review", "plots", lambda _runs: ())(plain)) if plain else []

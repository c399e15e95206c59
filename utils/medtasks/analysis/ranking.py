"""Any number of models by tasks, each score with its interval and its rank."""

import itertools
from collections import defaultdict
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass, replace
from typing import NamedTuple

from medtasks import rotation
from medtasks.analysis.comparability import Mismatches
from medtasks.analysis.compare import Comparison
from medtasks.analysis.leading import chosen_metrics, judge_leads
from medtasks.analysis.measures import Measure, aligned, has_samples, score_interval
from medtasks.errors import first_few
from medtasks.metrics.resampling import LEVEL, holm_by_family, swap_p_values
from medtasks.runs.model_runs import Cost, ModelRuns
from medtasks.runs.results import Result
from medtasks.summaries import ShownScore

Leads = frozenset[tuple[str, str]]  # the labels of a model, and of one that it is clearly ahead of
_TIE = 1e-12  # sums in another order differ in their last bits


class Score(NamedTuple):
    value: float | None
    low: float | None
    high: float | None
    rank: int | None  # one more than the models clearly ahead; None where it cannot be tested
    items: int
    marks: list[str]
    undecided_rate: float | None  # where a rule gave the score, and can leave responses undecided


@dataclass(frozen=True)
class Row:
    task: str
    metric: str
    setting: str  # empty unless the task has a row for each of several
    is_group: bool
    is_headline: bool  # a run was asked for it, and no group's score stands for it
    higher_is_better: bool | None
    scale: int  # for people, who know the paper's
    scores: Mapping[str, Score]  # by label, of the models that have the task
    results: Mapping[str, Result]
    leads: Leads = frozenset()

    @property
    def name(self) -> str:
        return f"{self.task}, {self.setting}" if self.setting else self.task

    @property
    def is_second(self) -> bool:
        """Whether its metric stands beside the one that leads."""
        return any(self.metric in result.second_metrics for result in self.results.values())

    @property
    def shown(self) -> list[ShownScore]:
        return [ShownScore(self.name, self.metric, r.parts, k) for k, r in self.results.items()]

    @property
    def ranked(self) -> list[str]:
        """The labels, the best score first."""
        sign = -1 if self.higher_is_better else 1
        values = {label: each.value or 0 for label, each in self.scores.items() if each.rank}
        return sorted(values, key=lambda label: sign * values[label])

    @property
    def best(self) -> list[str]:
        """The labels that have the best score: several, where it is a tie."""
        values = {label: self.scores[label].value or 0 for label in self.ranked}
        top = next(iter(values.values()), 0)
        return [label for label, value in values.items() if abs(value - top) <= _TIE]


@dataclass(frozen=True)
class Ranking:
    labels: Sequence[str]  # checkpoints by step, and other models the best first
    rows: Sequence[Row]  # the headlines first
    curves: Sequence[Mapping[str, int]]  # for each training run, its checkpoints' steps by label
    costs: Mapping[str, Cost]
    warnings: Sequence[str]


def rank_models(
    models: Sequence[ModelRuns],
    metrics: Sequence[str] = (),
    *,
    on_mismatch: Mismatches.Policy = "set apart",
    paired: Comparison | None = None,
) -> Ranking:
    """`paired` is the comparison of exactly two, which has made their tests already."""
    mismatches = Mismatches(on_mismatch)
    headlines = {part for model in models for part in _headlines(model)}
    lined_up = list(_lined_up(models, mismatches))
    by_judge = judge_leads(result for model in models for result in model.results)
    wanted = chosen_metrics([each.values() for _, each in lined_up], metrics, by_judge=by_judge)
    unranked = [
        _row(setting, results, metric, bool(headlines & {*results.values()}), mismatches)
        for (setting, results), own in zip(lined_up, wanted, strict=True)
        for metric in own
    ]
    leads = [_leads_of_two(paired, row) for row, _ in unranked] if paired else _leads(unranked)
    rows = [_ranked(*each, own) for each, own in zip(unranked, leads, strict=True)]
    rows.sort(key=lambda row: (not row.is_headline, _benchmark(row), _is_control(row)))
    curves = _curves(models)
    labels = [model.label for model in models]
    if not curves and len(models) > 2:
        labels = best_first(labels, [row for row in rows if row.is_headline])
    return Ranking(labels, rows, curves, {m.label: m.cost for m in models}, mismatches.warnings())


def _headlines(model: ModelRuns) -> Iterator[Result]:
    for result in model.headlines:
        yield from model.named(result.parts[0].spec.name) if result.repeats_its_task else [result]


def _benchmark(row: Row) -> str:
    return next(iter(row.results.values())).parts[0].spec.benchmark


def _is_control(row: Row) -> bool:
    return row.task.endswith(("_blind", rotation.SUFFIX))


def _lined_up(
    models: Sequence[ModelRuns], mismatches: Mismatches
) -> Iterator[tuple[str, dict[str, Result]]]:
    """A task has one row, unless some model has it in several settings."""
    by_name: dict[str, list[tuple[str, Result]]] = defaultdict(list)
    for model in models:
        for result in model.results:
            if result.repeats_its_task:
                continue
            if has_samples(result) or all(part.reported for part in result.parts):
                by_name[result.name].append((model.label, result))
            else:
                mismatches.note(result.name, f"{model.label} has neither scores nor samples")
    for entries in by_name.values():
        if len(dict(entries)) == len(entries):
            yield "", dict(entries)
            continue
        for setting in sorted({result.setting for _, result in entries}):
            yield setting, {label: each for label, each in entries if each.setting == setting}


def _row(
    setting: str,
    results: Mapping[str, Result],
    metric: str,
    is_headline: bool,
    mismatches: Mismatches,
) -> tuple[Row, dict[str, Measure]]:
    """Without ranks as yet, and with the measures of the models that can have one."""
    results = {label: result for label, result in results.items() if metric in result.metrics}
    first = next(iter(results.values()))
    direction = first.higher_is_better(metric)
    intervals = {label: score_interval(result, metric) for label, result in results.items()}
    defined = {label: results[label] for label, each in intervals.items() if each.value is not None}
    measures = _comparable(defined, metric, mismatches) if direction is not None else {}
    scores = {
        label: Score(
            *intervals[label],
            rank=None,
            items=sum(part.items for part in result.having(metric)),
            marks=result.cautions,
            undecided_rate=ShownScore(result.name, metric, result.parts).undecided,
        )
        for label, result in results.items()
    }
    row = Row(
        task=first.name,
        metric=metric,
        setting=setting,
        is_group=first.group is not None,
        is_headline=is_headline,
        higher_is_better=direction,
        scale=first.scale(metric),
        scores=scores,
        results=results,
    )
    return row, measures if len(measures) > 1 else {}


def _ranked(row: Row, measures: Mapping[str, Measure], leads: Leads) -> Row:
    ranks = {label: 1 + sum(label == behind for _, behind in leads) for label in measures}
    scores = {label: each._replace(rank=ranks.get(label)) for label, each in row.scores.items()}
    return replace(row, scores=scores, leads=leads if measures else frozenset())


def _comparable(
    results: Mapping[str, Result], metric: str, mismatches: Mismatches
) -> dict[str, Measure]:
    """The models that answered the same items: of several such sets, the one with most items."""
    measures = {label: Measure.of(r, metric) for label, r in results.items() if has_samples(r)}
    alike: dict[object, list[str]] = defaultdict(list)
    for label, measure in measures.items():
        names = tuple(task.spec.name for task in measure.tasks)
        alike[names, measure.ids, measure.weighting].append(label)
    leader, *others = max(
        alike.values(), key=lambda own: (len(own) > 1, measures[own[0]].items), default=[""]
    )
    name = next((result.name for result in results.values()), "")
    if len(results) > 1:
        if unlogged := [label for label in results if label not in measures]:
            mismatches.note(name, f"not ranked without logged samples: {first_few(unlogged)}")
        if apart := [label for label in measures if label not in (leader, *others)]:
            mismatches.note(name, f"not ranked, as the items differ: {first_few(apart)}")
    agreeing = [
        label
        for label in others
        if mismatches.allow(results[leader], results[label], [metric], between=(leader, label))
    ]
    return {label: measures[label] for label in (leader, *agreeing) if label in measures}


def _leads(rows: Sequence[tuple[Row, Mapping[str, Measure]]]) -> list[Leads]:
    """Every two models are judged as they would be alone, with a correction over their tasks."""
    tests: dict[frozenset[str], dict[int, float]] = defaultdict(dict)
    for number, (row, measures) in enumerate(rows):
        p_values = _p_values(measures)
        scored = [label for label, each in row.scores.items() if each.value is not None]
        for pair in map(frozenset, itertools.combinations(scored, 2)):
            tests[pair][number] = p_values.get(pair, 1.0)  # alone, they may have had this test
    leads: list[set[tuple[str, str]]] = [set() for _ in rows]
    for pair, own in tests.items():
        corrected = holm_by_family(list(own.values()), [rows[n][0].is_group for n in own])
        for number in (n for n, p_holm in zip(own, corrected, strict=True) if p_holm < LEVEL):
            row = rows[number][0]
            low, high = sorted(pair, key=lambda label: row.scores[label].value or 0)
            leads[number].add((high, low) if row.higher_is_better else (low, high))
    return list(map(frozenset, leads))


def _p_values(measures: Mapping[str, Measure]) -> dict[frozenset[str], float]:
    if not measures:
        return {}
    labels, sides = list(measures), aligned(measures.values())
    tests = swap_p_values([each.sums_by_units_of(sides[0]) for each in sides], sides[0].score)
    return {frozenset((labels[one], labels[two])): p for (one, two), p in tests.items()}


def _leads_of_two(paired: Comparison, row: Row) -> Leads:
    setting = next(iter(row.results.values())).setting
    return frozenset(
        (paired.a, paired.b) if each.better == "A" else (paired.b, paired.a)
        for each in paired.comparisons
        if each.better and (each.task, each.metric) == (row.task, row.metric)
        if setting in each.setting.split(" against ")
    )


def _curves(models: Sequence[ModelRuns]) -> list[dict[str, int]]:
    by_series: dict[str, dict[str, int]] = defaultdict(dict)
    for model in sorted(models, key=lambda each: each.step or 0):
        if model.step is not None:
            by_series[model.series][model.label] = model.step
    return [steps for steps in by_series.values() if len(set(steps.values())) == len(steps) > 1]


def best_first(labels: Sequence[str], rows: Sequence[Row]) -> list[str]:
    """By the share of its rivals that outscore a model. It only orders the lines."""
    places = [
        {
            label: [row.scores[each].value for each in row.ranked].index(row.scores[label].value)
            for label in row.ranked
        }
        for row in rows
    ]  # equal scores share the better place

    def share_ahead(label: str) -> float:
        own = [each for each in places if label in each]
        rivals = sum(len(each) - 1 for each in own)
        return sum(each[label] for each in own) / rivals if rivals else 2

    return sorted(labels, key=share_ahead)

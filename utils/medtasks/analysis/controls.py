"""How far a score can be trusted: each task beside its twins and baselines, in plain words."""

from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass
from functools import cached_property
from pathlib import Path
from typing import NamedTuple

import numpy as np

from medtasks import rotation
from medtasks.analysis.measures import (
    Scored,
    baselines,
    in_common,
    paired_difference,
    score_interval,
    units_of,
)
from medtasks.errors import MedtasksError
from medtasks.harness.catalogue import Catalogue
from medtasks.metrics.resampling import FEWEST_UNITS, LEVEL, Interval
from medtasks.reviews import Answer, review_of
from medtasks.summaries import Cell, ControlTable, Table, TaskResult, titled

_TOO_FEW = "Too few items to tell"
_NOTES = (
    "Each difference has a 95% interval, over the items that both sides have. They are not "
    "corrected for their number, and one that is unclear may still be real.",
    "Run a task's _blind and _rotated twins, and its other templates, to see more here.",
)


class _Finding(NamedTuple):
    check: str
    metric: str
    difference: Interval
    words: str


@dataclass(frozen=True)
class _Subject:
    """A task, or a group that has a score."""

    name: str
    metric: str
    results: Sequence[TaskResult]
    weighted: bool = True

    @cached_property
    def scored(self) -> list[Scored]:
        return [
            Scored(review_of(result.spec), [Answer(i, "", s) for i, s in result.scored_items()])
            for result in self.results
        ]

    @property
    def template(self) -> str | None:
        return self.results[0].spec.options.get("template")

    def mean_of_tasks(self, values: Sequence[float]) -> float:
        weights = [result.items if self.weighted else 1 for result in self.results]
        return float(np.average(values, weights=weights))


def control_tables(folder: Path, results: Sequence[TaskResult], setting: str) -> list[Table]:
    """For one benchmark's results in one setting. Without logged samples there is none."""
    subjects = {subject.name: subject for subject in _subjects(folder, results)}
    rows: list[dict[str, Cell]] = [
        {
            "task": subject.name,
            "check": found.check,
            "metric": found.metric,
            "difference": found.difference.value,
            "low": found.difference.low,
            "high": found.difference.high,
            "finding": found.words,
        }
        for subject in subjects.values()
        for found in _findings(subject, subjects)
    ]
    title = titled(f"{folder.name}: can the scores be trusted? {setting}", results)
    return [ControlTable(title, rows, _NOTES)] if rows else []


def _subjects(folder: Path, results: Sequence[TaskResult]) -> Iterator[_Subject]:
    tasks = {r.spec.name: _Subject(r.spec.name, next(iter(r.spec.metrics)), [r]) for r in results}
    tasks = {name: subject for name, subject in tasks.items() if _has_samples(subject)}
    catalogue = Catalogue(folder.parent, only=folder.name)
    for name, group in catalogue.groups.items():
        leaves = catalogue.leaves(name)
        if group.weighted_by_size and len(leaves) > 1 and all(t.name in tasks for t in leaves):
            metric, weighted = next(iter(group.weighted_by_size.items()))
            members = [tasks[t.name].results[0] for t in leaves if metric in t.metrics]
            yield _Subject(name, metric, members, weighted)
    yield from tasks.values()


def _has_samples(subject: _Subject) -> bool:
    try:
        return bool(subject.scored)
    except MedtasksError:
        return False


def _findings(subject: _Subject, subjects: Mapping[str, _Subject]) -> Iterator[_Finding]:
    if subject.results[0].spec.is_rotated:
        yield from _position(subject, subjects.get(subject.name.removesuffix(rotation.SUFFIX)))
        return
    usual = subjects.get(subject.name.replace(f"_{subject.template}", ""), subject)
    if usual is not subject:
        words = (
            f"This wording scores {{}} more than the {usual.template} one",
            f"This wording scores {{}} less than the {usual.template} one",
            f"No clear difference from the {usual.template} wording",
        )
        yield from _paired("wording", subject.metric, usual, subject, words)
        return
    yield from _baselines(subject)
    if blind := subjects.get(f"{subject.name}_blind"):
        words = ("The image adds {}", "The image costs {}", "No clear gain from the image")
        yield from _paired("image", subject.metric, blind, subject, words)


def _baselines(subject: _Subject) -> Iterator[_Finding]:
    score = score_interval(subject.scored, subject.metric, weighted=subject.weighted)
    if score.value is None:
        return
    known = baselines(subject.scored, subject.metric, weighted=subject.weighted)
    for name, baseline in known.items():
        lead = Interval(*(None if each is None else each - baseline for each in score))
        named = f"{'the majority answer' if name == 'majority' else name} ({baseline:.3f})"
        words = (f"Beats {named} by {{}}", f"Is {{}} below {named}", f"Not clearly above {named}")
        is_clear = (lead.low or 0) > 0 or (lead.high or 0) < 0
        said = _said(words, lead, is_clear, len(set(units_of(subject.scored))))
        yield _Finding(name, subject.metric, lead, said)


def _position(rotated: _Subject, published: _Subject | None) -> Iterator[_Finding]:
    metric = rotated.metric
    if published:
        words = (
            "The published order of options adds {}",
            "The published order of options costs {}",
            "No clear gain from the published order of options",
        )
        yield from _paired("order", metric, rotated, published, words)
    consistent = [
        Scored(
            review,
            [each._replace(scores={metric: each.scores["consistent_acc"]}) for each in answers],
        )
        for review, answers in rotated.scored
    ]
    pairs = list(zip(consistent, rotated.scored, strict=True))
    found = paired_difference(pairs, metric, weighted=rotated.weighted)
    shares = {
        name[-1].upper(): rotated.mean_of_tasks([r.values[name] or 0 for r in rotated.results])
        for name in rotated.results[0].values
        if name.startswith(rotation.POSITION)
    }
    favourite = max(shares, key=shares.__getitem__)
    said = (
        f"{found.difference.value:.3f} of its {found.second:.3f} depends on where the answer "
        f"stands; {favourite} gets the most answers, {shares[favourite]:.0%}"
    )
    yield _Finding(
        "position", metric, found.difference, _TOO_FEW if found.units < FEWEST_UNITS else said
    )


def _paired(
    check: str, metric: str, first: _Subject, second: _Subject, words: Sequence[str]
) -> Iterator[_Finding]:
    """The second less the first."""
    by_data_set = {task.review.spec.data_set: task for task in first.scored}
    pairs = [(by_data_set.get(task.review.spec.data_set), task) for task in second.scored]
    shared = [(one, two) for one, two in pairs if one and in_common(one, two)[0].answers]
    checksums = [{result.record["checksum"] for result in s.results} for s in (first, second)]
    if not len(shared) == len(pairs) == len(by_data_set) or checksums[0] != checksums[1]:
        yield _Finding(check, metric, Interval(None), "Not compared, as the two have other data")
        return
    found = paired_difference(shared, metric, weighted=second.weighted)
    is_clear = found.p_value is not None and found.p_value < LEVEL
    yield _Finding(
        check, metric, found.difference, _said(words, found.difference, is_clear, found.units)
    )


def _said(words: Sequence[str], difference: Interval, is_clear: bool, units: int) -> str:
    """`words` are for a gain, a loss, and neither."""
    if difference.value is None:
        return "Undefined"
    if units < FEWEST_UNITS:
        return _TOO_FEW
    return words[difference.value < 0 if is_clear else 2].format(f"{abs(difference.value):.3f}")

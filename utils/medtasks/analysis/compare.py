"""Two models' paired differences, task by task."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace

from medtasks.analysis.comparability import Mismatches
from medtasks.analysis.leading import chosen_metrics, judge_leads
from medtasks.analysis.measures import Measure, paired_difference
from medtasks.errors import MedtasksError, first_few
from medtasks.marks import marked
from medtasks.metrics.resampling import LEVEL, holm_by_family
from medtasks.runs.model_runs import ModelRuns
from medtasks.runs.results import Result


class NothingInCommonError(MedtasksError):
    pass


@dataclass(frozen=True)
class Row:
    task: str
    label: str
    is_group: bool
    setting: str
    metric: str
    higher_is_better: bool | None
    items: int
    units: int
    unit: str
    a: float | None
    b: float | None
    difference: float | None  # B less A
    low: float | None
    high: float | None
    p_value: float | None
    undefined: str | None  # why there is no difference
    p_holm: float | None = None
    significant: bool = False
    better: str | None = None  # "A" or "B", where the difference is significant


@dataclass(frozen=True)
class Comparison:
    a: str
    b: str
    comparisons: list[Row]
    warnings: list[str]


def compare_models(
    first: ModelRuns, second: ModelRuns, metrics: Sequence[str] = (), *, force: bool = False
) -> Comparison:
    """Each task's leading metrics, unless `metrics` names others, or holds "all"."""
    pairs = list(_paired(first, second))
    warnings = _unpaired(first, second, pairs)
    apart = [ours.name for ours, theirs in pairs if not _share_items(ours, theirs)]
    pairs = [pair for pair in pairs if pair[0].name not in apart]
    if not pairs:
        raise NothingInCommonError(
            f"{first.path} and {second.path} have no {'item' if apart else 'task'} in common. "
            "Run both models on the same tasks and data."
        )
    warnings += [f"Left out, as the runs share no item: {first_few(apart)}."] if apart else []
    mismatches = Mismatches("force" if force else "refuse")
    wanted = chosen_metrics(pairs, metrics, by_judge=judge_leads([*first.results, *second.results]))
    rows = []
    for (ours, theirs), own in zip(pairs, wanted, strict=True):
        shared = [metric for metric in own if metric in ours.metrics and metric in theirs.metrics]
        mismatches.allow(ours, theirs, shared)
        rows += [_row(ours, theirs, metric) for metric in shared]
    rows = _corrected(rows)
    warnings += mismatches.warnings()
    return Comparison(first.label, second.label, rows, warnings)


def _paired(first: ModelRuns, second: ModelRuns) -> Iterator[tuple[Result, Result]]:
    """In each setting that both have, or else the newest of each."""
    for name in dict.fromkeys(result.name for result in first.results):
        ours, theirs = first.named(name), second.named(name)
        if theirs and not ours[0].repeats_its_task:
            alike = [(one, two) for one in ours for two in theirs if one.setting == two.setting]
            yield from alike or [(ours[0], theirs[0])]


def _unpaired(
    first: ModelRuns, second: ModelRuns, pairs: Sequence[tuple[Result, Result]]
) -> list[str]:
    warnings = []
    for side, (letter, model) in enumerate((("A", first), ("B", second))):
        used = {(pair[side].name, pair[side].setting) for pair in pairs}
        if alone := [
            f"{result.name} ({result.setting})"
            for result in model.results
            if not result.group and (result.name, result.setting) not in used
        ]:
            warnings.append(f"Left out, as only {letter} has them: {first_few(alone)}.")
    return warnings


def _share_items(ours: Result, theirs: Result) -> bool:
    """Users' groups of one name may hold different tasks."""
    if [part.spec.name for part in ours.parts] != [part.spec.name for part in theirs.parts]:
        return False
    return all(
        {sample.doc["id"] for sample in one.samples} & {sample.doc["id"] for sample in two.samples}
        for one, two in zip(ours.parts, theirs.parts, strict=True)
    )


def _row(ours: Result, theirs: Result, metric: str) -> Row:
    weighting = ours.weightings[metric]
    found = paired_difference(*(Measure.of(side, metric, weighting) for side in (ours, theirs)))
    parts = [*ours.parts, *theirs.parts]
    limited = any(part.is_limited for part in parts) or found.items < max(
        sum(part.items for part in side.having(metric)) for side in (ours, theirs)
    )
    reason = ours.having(metric)[0].spec.metrics[metric].undefined_when
    return Row(
        task=ours.name,
        label=marked(ours.name, [part.record for part in parts], limited=limited),
        is_group=ours.group is not None,
        setting=" against ".join(dict.fromkeys([ours.setting, theirs.setting])),
        metric=metric,
        higher_is_better=ours.higher_is_better(metric),
        items=found.items,
        units=found.units,
        unit=ours.parts[0].spec.about.unit,
        a=found.first,
        b=found.second,
        difference=found.difference.value,
        low=found.difference.low,
        high=found.difference.high,
        p_value=found.p_value,
        undefined=reason if found.difference.value is None else None,
    )


def _corrected(rows: list[Row]) -> list[Row]:
    """Groups repeat their tasks' items, and so are corrected among themselves."""
    tested = {index: row.p_value for index, row in enumerate(rows) if row.p_value is not None}
    corrected = holm_by_family(list(tested.values()), [rows[index].is_group for index in tested])
    for index, p_holm in zip(tested, corrected, strict=True):
        row, significant, better = rows[index], p_holm < LEVEL, None
        if significant and row.difference and row.higher_is_better is not None:
            better = "B" if (row.difference > 0) == row.higher_is_better else "A"
        rows[index] = replace(row, p_holm=p_holm, significant=significant, better=better)
    return rows

"""How far a score can be trusted: each task beside its variants and baselines, in plain words."""

import math
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass, replace

from medtasks import rotation
from medtasks.analysis.measures import Measure, has_samples, paired_difference, share_items
from medtasks.metrics.resampling import FEWEST_UNITS, LEVEL, Interval, bootstrap_stderr, holm
from medtasks.runs.model_runs import Section
from medtasks.runs.results import Result, results_of
from medtasks.summaries import Cell, ControlTable, Table, shown, titled

_TOO_FEW = "Too few items to tell"
_OTHER_DATA = "Not compared, as the two have other data"
_NOTES = (
    "Each difference has a 95% interval, over the items that both sides have. A finding is stated "
    "only if it holds after Holm's correction for all of this model's; an unclear one may be real.",
    "Run a task's _blind and _rotated variants, and its other wordings, to see more here.",
)


@dataclass(frozen=True)
class _Finding:
    subject: Result
    check: str
    difference: Interval
    # For a gain, a loss, and neither; or one for any outcome. `{size}` is the difference.
    words: Sequence[str]
    p_value: float | None = None
    base: float | None = None  # for `{base}` in the words

    def row(self, p_holm: float | None, *, for_people: bool = False) -> dict[str, Cell]:
        metric = self.subject.metrics[0]
        scale = self.subject.scale(metric) if for_people else 1

        def written(number: float | None) -> str:
            return shown(number, scale) if for_people else f"{number or 0:.3f}"

        size = self.difference.value or 0.0
        is_clear = p_holm is not None and p_holm < LEVEL
        words = self.words[size < 0 if is_clear else -1]
        figures = dict(zip(("difference", "low", "high"), self.difference, strict=True))
        return {
            "task": self.subject.name,
            "check": self.check,
            "metric": metric,
            **({name: written(each) for name, each in figures.items()} if for_people else figures),
            "finding": words.format(size=written(abs(size)), base=written(self.base)),
            **({} if for_people else {"p_value": self.p_value, "p_holm": p_holm}),
        }


def control_tables(sections: Sequence[Section]) -> list[list[Table]]:
    """For each section of one model. Without logged samples it has none."""
    found = [list(_findings_in(section)) for section in sections]
    tested = {id(each): each.p_value for own in found for each in own if each.p_value is not None}
    corrected = dict(zip(tested, holm(list(tested.values())), strict=True))
    return [
        [_table(section, [(each, corrected.get(id(each))) for each in own])] if own else []
        for section, own in zip(sections, found, strict=True)
    ]


def _table(section: Section, found: Sequence[tuple[_Finding, float | None]]) -> Table:
    title = f"{section.folder.name}: can the scores be trusted? {section.setting}"
    lines = [finding.row(p_holm, for_people=True) for finding, p_holm in found]
    return ControlTable(
        titled(title, section.tasks),
        [finding.row(p_holm) for finding, p_holm in found],
        _NOTES,
        shown_as=[{name: str(cell) for name, cell in line.items()} for line in lines],
    )


def _findings_in(section: Section) -> Iterator[_Finding]:
    """Of the tasks, and of the groups that they make up, even if these were run one by one."""
    tasks = [task for task in section.tasks if task.has_samples and task.items]
    results = [each for each in section.results if has_samples(each)]
    if tasks and (run := tasks[0].run):
        groups = run.catalogue.groups_made_of({task.spec.name for task in tasks})
        results = results_of(tasks, groups, run.catalogue)
    subjects = {each.name: each for each in results if each.metrics and not each.repeats_its_task}
    for subject in subjects.values():
        yield from _findings(subject, subjects)


def _findings(subject: Result, subjects: Mapping[str, Result]) -> Iterator[_Finding]:
    spec = subject.parts[0].spec
    if spec.is_rotated:
        yield from _position(subject, subjects.get(subject.name.removesuffix(rotation.SUFFIX)))
        return
    usual = subjects.get(spec.usual_name(subject.name), subject)
    if usual is not subject:
        variant = usual.parts[0].spec.about.variant or "usual"
        words = (
            f"This wording scores {{size}} more than the {variant} one",
            f"This wording scores {{size}} less than the {variant} one",
            f"No clear difference from the {variant} wording",
        )
        yield _paired(subject, "wording", usual, subject, words)
        return
    yield from _baselines(subject)
    if blind := subjects.get(f"{subject.name}_blind"):
        words = ("The image adds {size}", "The image costs {size}", "No clear gain from the image")
        yield _paired(subject, "image", blind, subject, words)


def _baselines(subject: Result) -> Iterator[_Finding]:
    from scipy.special import stdtr  # slow to import

    measure = Measure.of(subject, subject.metrics[0])
    known = measure.baselines()
    if not known or (score := measure.interval).value is None:
        return
    units, stderr = len(measure.sums), bootstrap_stderr(measure.sums, measure.score)
    for name, baseline in known.items():
        lead = Interval(*(None if each is None else each - baseline for each in score))
        if units < FEWEST_UNITS:
            yield _Finding(subject, name, lead, [_TOO_FEW])
            continue
        # A score near 0 or 1 shows less spread than a model at the baseline would have.
        spread = max(stderr, math.sqrt(max(baseline * (1 - baseline), 0) / measure.items), 1e-12)
        p_value = 2 * float(stdtr(units - 1, -abs(score.value - baseline) / spread))
        named = f"{'the majority answer' if name == 'majority' else name} ({{base}})"
        words = (
            f"Beats {named} by {{size}}",
            f"Is {{size}} below {named}",
            f"Not clearly above {named}",
        )
        yield _Finding(subject, name, lead, words, p_value, baseline)


def _position(rotated: Result, published: Result | None) -> Iterator[_Finding]:
    if published:
        words = (
            "The published order of options adds {size}",
            "The published order of options costs {size}",
            "No clear gain from the published order of options",
        )
        yield _paired(rotated, "order", rotated, published, words)
    accuracy = Measure.of(rotated, rotated.metrics[0])
    found = paired_difference(replace(accuracy, metric="consistent_acc"), accuracy)
    shares = {
        name[-1].upper(): accuracy.mean_of_tasks([t.values[name] or 0 for t in accuracy.tasks])
        for name in accuracy.tasks[0].values
        if name.startswith(rotation.POSITION)
    }
    favourite = max(shares, key=shares.__getitem__)
    said = (
        "{size} of its {base} depends on where the answer stands; "
        f"{favourite} gets the most answers, {shares[favourite]:.0%}"
    )
    said = _TOO_FEW if found.units < FEWEST_UNITS else said
    yield _Finding(rotated, "position", found.difference, [said], base=found.second)


def _paired(
    subject: Result, check: str, first: Result, second: Result, words: Sequence[str]
) -> _Finding:
    """The second less the first."""
    one, two = (Measure.of(side, subject.metrics[0]) for side in (first, second))
    data = [[(t.spec.data_set, t.record.checksum) for t in side.tasks] for side in (one, two)]
    if data[0] != data[1] or not share_items(one, two):
        return _Finding(subject, check, Interval(None), [_OTHER_DATA])
    found = paired_difference(one, two)
    if found.difference.value is None or found.units < FEWEST_UNITS:
        said = "Undefined" if found.difference.value is None else _TOO_FEW
        return _Finding(subject, check, found.difference, [said])
    return _Finding(subject, check, found.difference, words, found.p_value)

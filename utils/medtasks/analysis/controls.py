"""How far a score can be trusted: each task beside its variants and baselines, in plain words."""

from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass, replace

from medtasks import rotation
from medtasks.analysis.measures import Measure, has_samples, paired_difference, share_items
from medtasks.metrics.resampling import FEWEST_UNITS, LEVEL, Interval, holm
from medtasks.runs.model_runs import Section
from medtasks.runs.results import Result, results_of
from medtasks.summaries import Cell, ControlTable, Table, shown, titled

_ROUNDING = 1e-9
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
    metric: str = ""  # if not the subject's primary one

    def row(self, p_holm: float | None, *, for_people: bool = False) -> dict[str, Cell]:
        metric = self.metric or self.subject.metrics[0]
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
    for name in ("chance", "majority"):
        is_fixed = name == "majority" or "_blind" in subject.name
        if finding := _baseline(
            subject, name, _of_items(subject) if is_fixed else subject.metrics[0]
        ):
            yield finding
    if blind := subjects.get(f"{subject.name}_blind"):
        yield _image(subject, blind)


def _of_items(subject: Result) -> str:
    """The first metric that is not of whole pairs.

    One answer to both of a pair, as a blind model or the majority gives, never gets the pair right.
    So a guesser beats it by pairs, but not by items.
    """
    own = {name: subject.having(name)[0].spec.metrics[name] for name in subject.metrics}
    fit = (
        name for name, m in own.items() if m.aggregation != "both_of_pair" and m.higher_is_better
    )
    is_of_pairs = own[subject.metrics[0]].aggregation == "both_of_pair"
    return next(fit, subject.metrics[0]) if is_of_pairs else subject.metrics[0]


def _baseline(subject: Result, name: str, metric: str) -> _Finding | None:
    measure = Measure.of(subject, metric)
    baseline = measure.baselines().get(name)
    if baseline is None or (score := measure.sampled.interval).value is None:
        return None
    lead = Interval(*(None if each is None else each - baseline for each in score))
    if len(measure.sums) < FEWEST_UNITS:
        return _Finding(subject, name, lead, [_TOO_FEW], metric=metric)
    named = f"{'the majority answer' if name == 'majority' else name} ({{base}})"
    words = (
        f"Beats {named} by {{size}}",
        f"Is {{size}} below {named}",
        f"Not clearly above {named}",
    )
    return _Finding(subject, name, lead, words, measure.sampled.p_value(baseline), baseline, metric)


def _image(subject: Result, blind: Result) -> _Finding:
    """A blind run can fall below chance, as by refusing. Then a gain must also beat guessing."""
    metric = _of_items(subject)
    words = ("The image adds {size}", "The image costs {size}", "No clear gain from the image")
    found = _paired(subject, "image", blind, subject, words, metric)
    chance = _baseline(subject, "chance", metric)
    if not (chance and found.p_value is not None and (gain := found.difference.value or 0) > 0):
        return found
    if gain <= (lead := chance.difference.value or 0) + _ROUNDING:
        return found
    over_chance = chance.p_value if lead > 0 and chance.p_value is not None else 1.0
    return replace(found, p_value=max(found.p_value, over_chance))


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
    most = max(shares.values())
    favourites = [letter for letter, share in shares.items() if share >= most - _ROUNDING]
    # A guesser too is wrong in some rotations, so this is not put down to the position.
    said = "{size} of its {base} is from items that it gets wrong in some rotation" + (
        f"; {favourites[0]} gets the most answers, {most:.0%}" if len(favourites) == 1 else ""
    )
    said = _TOO_FEW if found.units < FEWEST_UNITS else said
    yield _Finding(rotated, "position", found.difference, [said], base=found.second)


def _paired(
    subject: Result,
    check: str,
    first: Result,
    second: Result,
    words: Sequence[str],
    metric: str = "",
) -> _Finding:
    """The second less the first."""
    one, two = (Measure.of(side, metric or subject.metrics[0]) for side in (first, second))
    data = [[(t.spec.data_set, t.record.checksum) for t in side.tasks] for side in (one, two)]
    if data[0] != data[1] or not share_items(one, two):
        return _Finding(subject, check, Interval(None), [_OTHER_DATA], metric=metric)
    found = paired_difference(one, two)
    if found.difference.value is None or found.units < FEWEST_UNITS:
        said = "Undefined" if found.difference.value is None else _TOO_FEW
        return _Finding(subject, check, found.difference, [said], metric=metric)
    return _Finding(subject, check, found.difference, words, found.p_value, metric=metric)

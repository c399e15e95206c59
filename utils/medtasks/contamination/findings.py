"""Running the tests on tasks, and judging them together."""

from collections import defaultdict
from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass
from pathlib import Path

from medtasks.base.settings import Settings
from medtasks.contamination.order import item_order, option_order
from medtasks.contamination.outcome import Effort, Outcome
from medtasks.contamination.published import Published, published_items
from medtasks.contamination.recall import hidden_option
from medtasks.harness.catalogue import Catalogue
from medtasks.harness.probe import Probe
from medtasks.log import warn_once
from medtasks.marks import marked
from medtasks.metrics.resampling import FEWEST_UNITS, LEVEL, holm
from medtasks.scoring.task_data import TaskData
from medtasks.task_spec import TaskSpec

TESTS: dict[str, Callable[[Probe, Sequence[Published], Effort], Outcome]] = {
    "item-order": item_order,
    "option-order": option_order,
    "hidden-option": hidden_option,
}
EFFECTS = (
    "The effect of an order test is the share of shuffles that the published order beats: 0.5 is "
    "none. That of the hidden option is how much more often it comes back than the other hidden "
    "one: 0 is none."
)
LIMITS = (
    "A negative result does not prove that the model is clean: it may have seen the items "
    "shuffled, reworded, translated, only once, or in their source. A positive one does not say "
    "how much the score gained, and a file with a direction of its own can cause it."
)


@dataclass(frozen=True)
class Finding:
    task: str
    label: str
    test: str
    units: int
    effect: float | None
    low: float | None
    high: float | None
    p_value: float | None
    p_holm: float | None
    flagged: bool
    details: Mapping[str, float]
    undefined: str | None

    @property
    def verdict(self) -> str:
        if self.undefined:
            return f"not tested: {self.undefined}"
        if not self.flagged:
            return "too few items to tell" if self.units < FEWEST_UNITS else "no sign"
        # Authors list wrong options in habitual ways, which a clean model prefers too.
        if TESTS[self.test] is option_order:
            return "prefers this order: from memory, or by its authors' habits"
        return "signs of having seen it"


@dataclass(frozen=True)
class Subject:
    task: str
    label: str
    items: Sequence[Published]


def subjects(names: Sequence[str], data_dir: Path | None) -> list[Subject]:
    """One for each data set, as variants and templates hold the same items."""
    catalogue = Catalogue()
    by_data_set: dict[object, dict[type, TaskSpec]] = defaultdict(dict)
    for spec in (leaf for name in names for leaf in catalogue.leaves(name)):
        by_data_set[spec.data_set].setdefault(type(spec.hooks), spec)
    return [_with_options(list(specs.values()), data_dir) for specs in by_data_set.values()]


def _with_options(specs: Sequence[TaskSpec], data_dir: Path | None) -> Subject:
    """Of the first task that has options, if any has."""
    found = [_subject(spec, data_dir) for spec in specs]
    return max(found, key=lambda subject: any(item.options for item in subject.items))


def _subject(spec: TaskSpec, data_dir: Path | None) -> Subject:
    data = TaskData(spec, Settings(data_dir=data_dir))
    for warning in data.warnings():
        warn_once(warning)
    label = marked(spec.name, [data.record], limited=False)
    return Subject(spec.name, label, published_items(spec, data.items, data.wording()))


def examine(
    model: Probe, examined: Sequence[Subject], tests: Sequence[str], effort: Effort
) -> list[Finding]:
    """Without `tests`, the one that suits the back end."""
    suited = ["item-order" if model.gives_likelihoods else "hidden-option"]
    outcomes = [
        (subject, test, _outcome(model, subject, test, effort))
        for subject in examined
        for test in dict.fromkeys(tests or suited)
    ]
    corrected = iter(holm([each.p_value for *_, each in outcomes if each.p_value is not None]))
    findings = []
    for subject, test, outcome in outcomes:
        p_holm = None if outcome.p_value is None else next(corrected)
        findings.append(
            Finding(
                *(subject.task, subject.label, test, outcome.units, *outcome.effect),
                *(outcome.p_value, p_holm, p_holm is not None and p_holm < LEVEL),
                *(outcome.details, outcome.undefined),
            )
        )
    return findings


def _outcome(model: Probe, subject: Subject, test: str, effort: Effort) -> Outcome:
    if TESTS[test] is not hidden_option and not model.gives_likelihoods:
        return Outcome(undefined="the back end gives no log-likelihoods; use --test hidden-option")
    try:
        return TESTS[test](model, subject.items, effort)
    except NotImplementedError:
        return Outcome(undefined="the back end cannot do it; name another with --test")

"""What differs between two runs of a task, besides the model."""

from collections import defaultdict
from collections.abc import Iterator, Mapping, Sequence
from typing import Any, Literal, NamedTuple

from medtasks.errors import MedtasksError, first_few
from medtasks.runs.aspects import JUDGE, Aspect
from medtasks.runs.results import Result
from medtasks.runs.setting import Setting
from medtasks.runs.task_run import TaskRun


class Mismatch(NamedTuple):
    text: str
    is_grave: bool = False  # the scores do not measure the same thing


class Mismatches:
    """Collects them over tasks and models, so that each is said once."""

    # For a grave one: stop, go on with a warning, or leave that model out of the ranks.
    Policy = Literal["refuse", "force", "set apart"]

    def __init__(self, policy: Policy) -> None:
        self._policy = policy
        self._tasks: dict[str, dict[str, None]] = defaultdict(dict)
        self._found: dict[tuple[TaskRun, TaskRun], list[Mismatch]] = {}
        self._models: dict[str, dict[str, None]] = defaultdict(dict)

    def note(self, task: str, text: str) -> None:
        self._tasks[text][task] = None

    def allow(
        self,
        first: Result,
        second: Result,
        metrics: Sequence[str],
        between: tuple[str, str] | None = None,
    ) -> bool:
        """Whether their scores by these metrics may be tested against each other."""
        allowed = True
        for both in zip(first.parts, second.parts, strict=False):
            if both not in self._found:
                self._found[both] = [*_of_data(*both), *_of_protocol(*both)]
            for text, is_grave in [*self._found[both], *_of_judge(*both, metrics)]:
                if is_grave and self._policy == "refuse":
                    models = f" between {' and '.join(between)}" if between else ""
                    raise MedtasksError(
                        f"{both[0].spec.name}: {text}{models}, so the scores measure different "
                        "things. Run the models alike, or pass --force."
                    )
                if is_grave and self._policy == "set apart":
                    allowed, text = False, f"not ranked, as {text}"
                if between:
                    text = f"{text}, between {between[0]} and "
                    self._models[text][between[1]] = None
                self.note(both[0].spec.name, text)
        return allowed

    def warnings(self) -> list[str]:
        return [
            f"{first_few(list(tasks))}: {text}{first_few(list(self._models[text]))}."
            for text, tasks in self._tasks.items()
        ]


def _of_data(first: TaskRun, second: TaskRun) -> Iterator[Mismatch]:
    ours, theirs = _items(first), _items(second)
    images = {task.record.image_checksum for task in (first, second)}
    shared = [name for name in ours if name in theirs]
    if changed := [name for name in shared if _differ(ours[name], theirs[name])]:
        text = f"the data differ in {len(changed):,} item(s) of one id ({first_few(changed)})"
        yield Mismatch(text, is_grave=True)
    elif first.record.checksum != second.record.checksum:
        yield Mismatch("the data files differ, though the items that they share are the same")
    if ours.keys() != theirs.keys():
        yield Mismatch(
            f"the items differ ({len(ours):,} and {len(theirs):,}), so only the "
            f"{len(shared):,} in both are compared"
        )
    elif first.record.items == second.record.items and len(images - {None}) > 1:
        yield Mismatch("the image files differ", is_grave=True)


def _of_judge(first: TaskRun, second: TaskRun, metrics: Sequence[str]) -> Iterator[Mismatch]:
    """A score by rule is the same whoever has judged the run."""
    if first.spec.judge_decides or first.spec.judge_metrics.keys() & metrics:
        for aspect, text in _differences(first, second, "judge"):
            yield Mismatch(text, is_grave=aspect is JUDGE)


def _of_protocol(first: TaskRun, second: TaskRun) -> Iterator[Mismatch]:
    if (first.shots is None) != (second.shots is None):
        yield Mismatch("one run's responses were made elsewhere, with prompts that are not known")
        return
    yield from (Mismatch(text) for _, text in _differences(first, second, "run", "task"))
    ours, theirs = first.record, second.record
    if ours.wording == theirs.wording == "custom" and not (ours.wording_checksum or ours.changed):
        yield Mismatch("both use edited wording, which may not be the same")
    if ours.prompts_cut != theirs.prompts_cut:
        counts = f"{ours.prompts_cut:,} and {theirs.prompts_cut:,}"
        yield Mismatch(f"the number of prompts cut to fit differs ({counts})")
    if len({task.config["metadata"].get("version") for task in (first, second)}) > 1:
        yield Mismatch("the task's version differs (the installed rules score both)")


def _differences(first: TaskRun, second: TaskRun, *kinds: str) -> Iterator[tuple[Aspect, str]]:
    ours, theirs = (Setting.of([task]).only(*kinds) for task in (first, second))
    keys = ours.differences(theirs)
    for aspect in dict.fromkeys(aspect for aspect, _ in keys):
        own = [key for key in keys if key[0] is aspect]
        sides = (", ".join(setting.words(own)) or "the default" for setting in (ours, theirs))
        yield aspect, f"{aspect.differs} ({' and '.join(sides)})"


def _items(task: TaskRun) -> dict[str, Mapping[str, Any]]:
    return {sample.doc["id"]: sample.doc for sample in task.samples}


def _differ(first: Mapping[str, Any], second: Mapping[str, Any]) -> bool:
    """Up to version 0.2, a saved item had exactly the fields of its task's first item."""
    return any(
        first[field] != second[field] for field in (first.keys() & second.keys()) - {"verdict"}
    )

"""What differs between two runs of a task, besides the model."""

from collections import defaultdict
from collections.abc import Iterator, Mapping, Sequence
from typing import Any, Literal, NamedTuple

from medtasks.errors import MedtasksError, first_few
from medtasks.runs.results import Result
from medtasks.runs.task_run import TaskRun

_IN_THE_RECORD = {
    "wording": "the wording",
    "chat": "the use of a chat template",
    "instruction": "the role of the instruction",
    "chat_template_args": "what the chat template was given",
    "reasoning_closed": "the closing of a template's open reasoning",
    "draws": "the number of draws",
    "prompts_cut": "the number of prompts cut to fit",
}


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
    judges = [task.record.judge for task in (first, second)]
    is_used = first.spec.judge_decides or first.spec.judge_metrics.keys() & metrics
    if is_used and judges[0] != judges[1]:
        yield Mismatch(f"the judge differs ({judges[0]} and {judges[1]})", is_grave=True)


def _of_protocol(first: TaskRun, second: TaskRun) -> Iterator[Mismatch]:
    if (first.shots is None) != (second.shots is None):
        yield Mismatch("one run's replies were made elsewhere, with prompts that are not known")
        return
    if first.shots != second.shots:
        yield Mismatch(f"the shots differ ({first.shots} and {second.shots})")
    elif first.shots and (
        first.record.demonstration_checksum != second.record.demonstration_checksum
        or len({task.saved.file.config.get("fewshot_seed") for task in (first, second)}) > 1
    ):
        yield Mismatch("the demonstrations' file or seed differs")
    for key, what in _IN_THE_RECORD.items():
        ours, theirs = getattr(first.record, key), getattr(second.record, key)
        if ours != theirs:
            yield Mismatch(f"{what} differs ({ours} and {theirs})")
    if {first.record.thinking, second.record.thinking} == {True, False}:
        yield Mismatch("the use of reasoning differs: only one of the models thought first")
    elif first.record.thinking and second.record.thinking:
        allowances = [task.record.caps.reasoning_tokens for task in (first, second)]
        if allowances[0] != allowances[1]:
            yield Mismatch(f"reasoning_tokens differs ({allowances[0]} and {allowances[1]})")
    changed = [task.record.changed for task in (first, second)]
    if keys := [k for k in changed[0] | changed[1] if changed[0].get(k) != changed[1].get(k)]:
        yield Mismatch(f"the task's YAML was changed differently ({', '.join(keys)})")
    elif first.record.wording == second.record.wording == "custom":
        yield Mismatch("both use edited wording, which may not be the same")
    if first.saved.file.system_instruction != second.saved.file.system_instruction:
        yield Mismatch("--system_instruction differs")
    ours, theirs = first.config, second.config
    if ours["metadata"].get("version") != theirs["metadata"].get("version"):
        yield Mismatch("the task's version differs (the installed rules score both)")
    settings = [config.get("generation_kwargs") or {} for config in (ours, theirs)]
    # By name only: some back ends take a key here.
    if names := [n for n in settings[0] | settings[1] if settings[0].get(n) != settings[1].get(n)]:
        yield Mismatch(f"the generation settings differ ({', '.join(names)})")


def _items(task: TaskRun) -> dict[str, Mapping[str, Any]]:
    return {sample.doc["id"]: sample.doc for sample in task.samples}


def _differ(first: Mapping[str, Any], second: Mapping[str, Any]) -> bool:
    """Up to version 0.2, a saved item had exactly the fields of its task's first item."""
    return any(
        first[field] != second[field] for field in (first.keys() & second.keys()) - {"verdict"}
    )

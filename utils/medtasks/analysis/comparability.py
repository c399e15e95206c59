"""What differs between two runs of a task, besides the model."""

from collections.abc import Iterator, Mapping
from typing import Any, NamedTuple

from medtasks.errors import first_few
from medtasks.runs.model_runs import TaskRun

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


def mismatches(first: TaskRun, second: TaskRun) -> list[Mismatch]:
    return [*_of_data(first, second), *_of_protocol(first, second)]


def _of_data(first: TaskRun, second: TaskRun) -> Iterator[Mismatch]:
    ours, theirs = _items(first), _items(second)
    shared = [name for name in ours if name in theirs]
    if changed := [name for name in shared if ours[name] != theirs[name]]:
        text = f"the data differ in {len(changed):,} item(s) of one id ({first_few(changed)})"
        yield Mismatch(text, is_grave=True)
    elif first.record["checksum"] != second.record["checksum"]:
        yield Mismatch("the data files differ, though the items that they share are the same")
    if ours.keys() != theirs.keys():
        yield Mismatch(
            f"the items differ ({len(ours):,} and {len(theirs):,}), so only the "
            f"{len(shared):,} in both are compared"
        )
    elif first.record["items"] == second.record["items"] and _differs(
        first, second, "image_checksum"
    ):
        yield Mismatch("the image files differ", is_grave=True)


def _of_protocol(first: TaskRun, second: TaskRun) -> Iterator[Mismatch]:
    judges = [task.score.parts[0].record.get("judge") for task in (first, second)]
    if judges[0] != judges[1]:
        yield Mismatch(f"the judge differs ({judges[0]} and {judges[1]})", is_grave=True)
    if first.shots != second.shots:
        yield Mismatch(f"the shots differ ({first.shots} and {second.shots})")
    elif first.shots and (
        _differs(first, second, "demonstration_checksum")
        or first.run.file.config.get("fewshot_seed") != second.run.file.config.get("fewshot_seed")
    ):
        yield Mismatch("the demonstrations' file or seed differs")
    for key, what in _IN_THE_RECORD.items():
        if _differs(first, second, key):
            yield Mismatch(f"{what} differs ({first.record.get(key)} and {second.record.get(key)})")
    if {first.record.get("thinking"), second.record.get("thinking")} == {True, False}:
        yield Mismatch("the use of reasoning differs: only one of the models thought first")
    elif first.record.get("thinking") and second.record.get("thinking"):
        allowances = [
            task.record.get("caps", {}).get("reasoning_tokens") for task in (first, second)
        ]
        if allowances[0] != allowances[1]:
            yield Mismatch(f"reasoning_tokens differs ({allowances[0]} and {allowances[1]})")
    if first.record.get("wording") == second.record.get("wording") == "custom":
        yield Mismatch("both use edited wording, which may not be the same")
    if first.run.file.system_instruction != second.run.file.system_instruction:
        yield Mismatch("--system_instruction differs")
    ours, theirs = (task.run.file.configs[task.spec.name] for task in (first, second))
    if ours["metadata"].get("version") != theirs["metadata"].get("version"):
        yield Mismatch("the task's version differs")
    settings = [config.get("generation_kwargs") or {} for config in (ours, theirs)]
    # By name only: some back ends take a key here.
    if names := [n for n in settings[0] | settings[1] if settings[0].get(n) != settings[1].get(n)]:
        yield Mismatch(f"the generation settings differ ({', '.join(names)})")


def _differs(first: TaskRun, second: TaskRun, key: str) -> bool:
    return bool(first.record.get(key) != second.record.get(key))


def _items(task: TaskRun) -> dict[str, Mapping[str, Any]]:
    return {sample.doc["id"]: sample.doc | {"verdict": None} for sample in task.samples}

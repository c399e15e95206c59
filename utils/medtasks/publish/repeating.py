"""The shell command that makes a run again."""

import json
import re
import shlex
from collections.abc import Iterable, Iterator, Mapping, Sequence
from typing import Any

from medtasks.base.same_model import can_change_answers
from medtasks.runs.aspects import USUAL_ALLOWANCE, USUAL_SEED, allowance_of, is_sampled
from medtasks.runs.public import is_key, is_private, public_part
from medtasks.runs.saved_run import SavedRun
from medtasks.runs.task_run import TaskRun

_SEEDS = {"random": 0, "numpy": USUAL_SEED, "torch": USUAL_SEED, "fewshot": USUAL_SEED}
# What the harness reads back from `name=value` as it was. All else is given as JSON.
_NAME = re.compile(r"[A-Za-z_]\w*", re.ASCII)
_WORD = re.compile(r"(?!(?:true|false|none|nan|inf|infinity)$)[a-z][\w./:-]*", re.I | re.ASCII)
_NEXT_LINE = " \\\n  "


def command_for(tasks: Sequence[TaskRun]) -> str:
    """For all tasks of one run. A shell variable stands for each address and local path."""
    command = _NEXT_LINE.join(["medtasks run", *_flags(tasks)])
    judged = [task for task in tasks if task.record.judge]
    if not judged:
        return command
    judge = str(judged[0].record.judge)
    name = _variable("judge") if is_private("model", judge) else shlex.quote(judge)
    lines = [f"export MEDTASKS_JUDGE_MODEL={name}", command]
    if not all(task.spec.judge_decides for task in judged):
        lines[-1] += f"{_NEXT_LINE}--output_path repeated"
        lines.append("medtasks score repeated --judge -o repeated")
    return "\n".join(lines)


def notes_on(tasks: Sequence[TaskRun]) -> Iterator[str]:
    """What the command needs, and cannot hold."""
    records, run = [task.record for task in tasks], tasks[0].saved
    if variables := re.findall(r'"\$\{(\w+):\?\}"', command_for(tasks)):
        yield f"Set {', '.join(dict.fromkeys(variables))} first: addresses and paths are left out."
    given = _generation_flag(run) | run.arguments
    inner = [n for n, v in given.items() if isinstance(v, Mapping) and public_part(v) != v]
    if hidden := [name for name in given if is_key(name) or name in inner]:
        yield f"Add what is private in {', '.join(hidden)} yourself."
    if any(record.route for record in records):
        yield "Headers, or a query in the address, were sent too, and may choose the model."
    if any(record.judge for record in records):
        yield "Set the judge's address and key as well."
    if _needs_users_yaml(tasks):
        yield "The tasks are defined in YAML files of your own. Publish them with the command."
    if any(record.data == "custom" or record.wording == "custom" for record in records):
        yield "The data or its wording is your own: MEDTASKS_DATA must name a copy of it."
    if any(task.is_limited for task in tasks) and not (_limit(run) or _chosen(tasks)):
        yield "--samples chose the items, and without logged samples it is not known which."
    if not any(record.decoding for record in records) and any(map(is_sampled, tasks)):
        yield "An earlier version seeded this run in another way, so the responses will differ."


def asked_for(run: SavedRun) -> list[str]:
    """The groups and tasks that no other group of the run holds."""
    groups = run.groups()
    inner = {member for group in groups for member in group.members}
    inner |= {leaf.name for group in groups for leaf in run.catalogue.leaves(group.name)}
    names = [*(group.name for group in groups), *(task.name for task in run.tasks)]
    return [name for name in names if name not in inner]


def _flags(tasks: Sequence[TaskRun]) -> Iterator[str]:
    run = tasks[0].saved
    config = run.file.config
    yield _flag("tasks", ",".join(asked_for(run)))
    if _needs_users_yaml(tasks):
        yield f"--include_path {_variable('include_path')}"
    if all(task.record.data == "sample" for task in tasks):
        yield '--data-dir "$(medtasks path --sample)"'
    yield _flag("model", config.get("model"))
    yield from _arguments("model_args", _model_arguments(run))
    if config.get("batch_size") not in (None, 1, "1"):
        yield _flag("batch_size", config["batch_size"])
    if (shots := _shots(tasks)) is not None:
        yield _flag("num_fewshot", shots)
    if tasks[0].record.chat:
        yield "--apply_chat_template"
        if run.file.fewshot_as_multiturn is False and any(task.shots for task in tasks):
            yield "--fewshot_as_multiturn false"
    if run.file.system_instruction:
        yield _flag("system_instruction", run.file.system_instruction)
    yield from _arguments("gen_kwargs", _generation_flag(run))
    seeds = [config.get(f"{name}_seed", usual) for name, usual in _SEEDS.items()]
    if seeds != list(_SEEDS.values()):
        yield _flag("seed", seeds[0] if len(set(seeds)) == 1 else ",".join(map(str, seeds)))
    yield from _arguments("metadata", _metadata(tasks))
    if limit := _limit(run):
        yield _flag("limit", limit)
    elif chosen := _chosen(tasks):
        yield _flag("samples", json.dumps(chosen))


def _model_arguments(run: SavedRun) -> dict[str, Any]:
    arguments = {name: value for name, value in run.arguments.items() if can_change_answers(name)}
    commit = run.file.config.get("model_sha")
    return arguments | ({"revision": commit} if commit and "pretrained" in arguments else {})


def _generation_flag(run: SavedRun) -> dict[str, Any]:
    given = run.file.config.get("gen_kwargs")
    return given if isinstance(given, dict) else {}


def _shots(tasks: Sequence[TaskRun]) -> int | None:
    """None where no one number gives each task its own, which their YAML then did."""
    most = max(task.shots or 0 for task in tasks)
    is_one = all(task.shots in (most, task.spec.hooks.max_shots) for task in tasks)
    return most if is_one else None


def _metadata(tasks: Sequence[TaskRun]) -> dict[str, Any]:
    """Likewise, what differs between the tasks is in their YAML."""
    records = [task.record for task in tasks]
    generating = [task for task in tasks if not task.spec.uses_likelihoods]
    allowances = [each for each in map(allowance_of, tasks) if each is not None]
    found = {
        "repeats": _agreed((task.record.repeats for task in generating), usual=1),
        "subset": _agreed(record.subset for record in records),
        "draws": _agreed(record.draws for record in records if record.draws),
        "reasoning_tokens": _agreed(allowances, usual=USUAL_ALLOWANCE),
        "fold_system": _agreed(
            (r.instruction == "user" for r in records if r.chat and r.instruction), usual=False
        ),
        "allow_missing": any(record.items_without_images for record in records) or None,
    }
    return {name: value for name, value in found.items() if value is not None}


def _agreed(values: Iterable[Any], usual: object = None) -> Any:
    distinct = set(values)
    return distinct.pop() if len(distinct) == 1 and usual not in distinct else None


def _limit(run: SavedRun) -> float | None:
    limit: float | None = run.file.config.get("limit")
    return int(limit) if limit and limit >= 1 else limit


def _chosen(tasks: Sequence[TaskRun]) -> dict[str, list[int]]:
    limited = (task for task in tasks if task.is_limited and task.has_samples)
    return {task.spec.name: sorted({each.doc_id for each in task.samples}) for task in limited}


def _needs_users_yaml(tasks: Sequence[TaskRun]) -> bool:
    is_own = any(t.record.benchmark or t.record.based_on or t.record.changed for t in tasks)
    return is_own or bool(tasks[0].saved.file.medtasks_groups)


def _arguments(flag: str, given: Mapping[str, Any]) -> Iterator[str]:
    """The harness merges a flag that is repeated."""
    public = public_part(given)
    plain = {name: value for name, value in public.items() if _is_plain(name, value)}
    words = [shlex.quote(f"{name}={value}") for name, value in plain.items()]
    words += [
        f"{name}={_variable(name)}"
        for name in given
        if name not in public and not is_key(name) and _NAME.fullmatch(name)
    ]
    if words:
        yield f"--{flag} {','.join(words)}"
    if rest := {name: value for name, value in public.items() if name not in plain}:
        yield _flag(flag, json.dumps(rest, ensure_ascii=False))


def _is_plain(name: str, value: Any) -> bool:
    if isinstance(value, str):
        return bool(_NAME.fullmatch(name) and _WORD.fullmatch(value))
    return bool(_NAME.fullmatch(name)) and isinstance(value, int | float) and value >= 0


def _flag(name: str, value: object) -> str:
    text = str(value)
    return f"--{name}{'=' if text.startswith('-') else ' '}{shlex.quote(text)}"


def _variable(name: str) -> str:
    """The shell stops where it is not set. The prefix keeps it clear of USER, HOST and PATH."""
    return f'"${{MY_{name.upper()}:?}}"'

"""How a model's scores were made: a paragraph for a paper, and the command that repeats them."""

from collections import defaultdict
from collections.abc import Callable, Iterable, Iterator, Sequence
from typing import NamedTuple

from medtasks.marks import marks_of
from medtasks.publish.origin import origin_of
from medtasks.publish.repeating import asked_for, command_for, notes_on
from medtasks.runs.aspects import (
    allowance_of,
    generation_settings,
    is_sampled,
    precision_of,
    seed_of,
)
from medtasks.runs.model_runs import ModelRuns
from medtasks.runs.public import as_words, public_name
from medtasks.runs.task_run import TaskRun

_DATA = {
    "official": "the official files, verified by checksum",
    "unverified": "files with the benchmark's number of items, not verified by checksum",
    "custom": "our own files, not the benchmark's",
    "partial": "a part of the items",
    "sample": "medtasks' sample, not the benchmark",
}
_WORDING = {"authors": "the authors'", "medtasks": "medtasks' own", "custom": "our own"}
_SAID_APART = ("do_sample", "max_gen_toks", "until", "seed", "chat_template_kwargs")


class Methods(NamedTuple):
    paragraph: str
    command: str | None  # None for replies made elsewhere, or by a model in memory
    notes: list[str]

    def as_text(self) -> str:
        notes = "\n".join(f"# {' '.join(note.split())}" for note in self.notes)
        return f"{self.paragraph}\n\n{notes}\n{self.command or ''}".replace("\n\n\n", "\n\n", 1)


def methods_of(model: ModelRuns) -> list[Methods]:
    """For each run that has a score in the model's tables, the oldest first."""
    model.require_scores()
    model.warn_of_other_versions()
    in_use, found = {result.run for result in model.results}, []
    for run in (run for run in reversed(model.runs) if run in in_use):
        tasks = [TaskRun.of(run, spec, None) for spec in run.tasks]
        paragraph = " ".join(filter(None, _sentences(model.name, tasks)))
        if tasks[0].shots is None:
            found.append(Methods(paragraph, None, []))
        elif run.file.config.get("in_memory"):
            note = "No command repeats this, as the model was in memory. Publish your script."
            found.append(Methods(paragraph, None, [note]))
        else:
            found.append(Methods(paragraph, command_for(tasks), list(notes_on(tasks))))
    return found


def _sentences(name: str, tasks: Sequence[TaskRun]) -> Iterator[str]:
    def say(opening: str, of: Callable[[TaskRun], str | None]) -> str:
        return _by_task(opening, tasks, of)

    yield _opening(name, tasks)
    yield say("The task version was", lambda t: str(origin_of([t])["task_version"]))
    yield say("The data were", lambda task: _DATA[task.record.data])
    if tasks[0].shots is None:
        yield "The responses were generated elsewhere."
    else:
        yield say("Prompts were", _prompts)
        if tasks[0].saved.file.system_instruction:
            yield "We added a system instruction of our own."
        yield say("We changed the task's", lambda task: _listed(task.record.changed))
        yield say("The chat template was given", lambda t: _named(t.record.chat_template_args))
        yield say("Images were scaled to at most", _image_size)
        yield say("Answers were", _decoding)
        yield say("Responses were capped at", _cap)
        yield say("Each item was asked", _repeats)
    yield say("Responses were graded by", lambda t: t.record.judge and public_name(t.record.judge))
    yield say("Scores are marked", _marks)


def _opening(name: str, tasks: Sequence[TaskRun]) -> str:
    run, origin = tasks[0].saved, origin_of(tasks)
    config = run.file.config
    revision = config.get("model_sha") or run.arguments.get("revision")
    served = dict.fromkeys(task.record.served_model for task in tasks)
    details = [
        revision and f"revision {revision}",
        precision_of(tasks[0]),
        *(f"served as {public_name(each)}" for each in served if each and each != name),
    ]
    model = f"{name} ({said})" if (said := ", ".join(filter(None, details))) else name
    tools = [f"medtasks {tasks[0].record.pack_version}"]
    if tasks[0].shots is not None:
        harness = " ".join(filter(None, ["lm-evaluation-harness", origin["lm_eval"]]))
        tools.append(f"{harness} ({config.get('model')} back end)")
        if origin["transformers"]:
            tools.append(f"transformers {origin['transformers']}")
    items = sum(task.items for task in tasks)
    return (
        f"We evaluated {model} on {_listed(asked_for(run))} ({items:,} items) "
        f"with {_listed(tools)}."
    )


def _prompts(task: TaskRun) -> str:
    layout = "with the chat template" if task.record.chat else "without a chat template"
    return f"{task.shots}-shot, {layout}, in {_WORDING[task.record.wording or 'authors']} wording"


def _image_size(task: TaskRun) -> str | None:
    side = task.record.image_max_side
    return f"{side:,} pixels a side" if side else None


def _decoding(task: TaskRun) -> str:
    if task.spec.uses_likelihoods:
        return "chosen by log-likelihood"
    settings = {n: v for n, v in generation_settings(task).items() if n not in _SAID_APART}
    if not is_sampled(task):
        how = "decoded greedily"
        settings.pop("temperature", None)
    else:
        how = "sampled" if "temperature" in settings else "sampled at the service's own temperature"
        settings |= {} if (seed := seed_of(task)) is None else {"seed": seed}
    return f"{how} with {said}" if (said := _named(settings)) else how


def _cap(task: TaskRun) -> str | None:
    if not (cap := generation_settings(task).get("max_gen_toks")):
        return None
    more = allowance_of(task)
    return f"{cap:,} tokens" + (f", plus {more:,} for reasoning" if more else "")


def _repeats(task: TaskRun) -> str | None:
    record = task.record
    counts = [f"in {record.draws} draws"] if record.draws else []
    if record.repeats > 1:
        counts.append(f"{record.repeats} times, and scores are the mean over these repeats")
    return ", ".join(counts)


def _marks(task: TaskRun) -> str:
    marks = marks_of([task.record], limited=task.is_limited)
    return _listed(f"“{mark.label}”" for mark in marks if mark.flaw)


def _by_task(opening: str, tasks: Sequence[TaskRun], of: Callable[[TaskRun], str | None]) -> str:
    """One sentence. It names tasks only where they differ, and the largest set as the others."""
    names: dict[str, list[str]] = defaultdict(list)
    for task in tasks:
        names[of(task) or ""].append(task.spec.name)
    if len(names) == 1:
        return f"{opening} {said}." if (said := next(iter(names))) else ""
    ordered = sorted(names, key=lambda said: len(names[said]))
    if "" not in names and len(names[ordered[-1]]) > 1:
        names[ordered[-1]] = ["the other tasks"]
    return f"{opening} {'; '.join(f'{s} for {_listed(names[s])}' for s in ordered if s)}."


def _named(arguments: dict[str, object]) -> str:
    return _listed(as_words(arguments).values())


def _listed(words: Iterable[str]) -> str:
    *others, last = list(words) or [""]
    return f"{', '.join(others)} and {last}" if others else last

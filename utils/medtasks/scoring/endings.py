"""Which replies ended before their answer, and which only reached the cap."""

from collections import Counter
from collections.abc import Iterable
from enum import Enum

from medtasks.answers import Answer, Part
from medtasks.base.completion import details_of
from medtasks.base.record import Record
from medtasks.benchmark import Response
from medtasks.data.source import Item
from medtasks.log import about
from medtasks.replies.answer import answer_of
from medtasks.replies.reasoning import holds_reasoning, is_still_reasoning
from medtasks.task_spec import TaskSpec


class Ending(Enum):
    """By its name in the record."""

    CUT_OFF = "cut_off"
    AT_CAP = "at_cap"  # as a long report or list may be, under its protocol


def ending_of(part: Part) -> Ending | None:
    reply = part.response
    assert isinstance(reply, str)
    if is_still_reasoning(reply) and not answer_of(reply):
        return Ending.CUT_OFF
    if details_of(reply).finish_reason != "length":
        return None
    is_read = "invalid_rate" in part.spec.metrics and not part.spec.judge_decides
    has_answer = answer_of(reply) and not (is_read and part.is_invalid)
    return Ending.AT_CAP if has_answer else Ending.CUT_OFF


def counted(endings: Iterable[Ending | None]) -> Record:
    """From one value for each reply."""
    count = Counter(endings)
    return Record(replies=count.total(), cut_off=count[Ending.CUT_OFF], at_cap=count[Ending.AT_CAP])


def counted_in(spec: TaskSpec, pairs: Iterable[tuple[Item, Response]]) -> Record:
    """For replies that came without a record. A model may also have reasoned out of sight."""
    parts = [part for each in pairs for part in Answer(spec, *each).parts]
    replies = [part for part in parts if isinstance(part.response, str)]
    record = counted(map(ending_of, replies))
    if any(holds_reasoning(str(part.response)) for part in replies):
        record.thinking = True
    return record


def ending_warnings(task: str, record: Record) -> list[str]:
    counts = {
        "were cut off before their answer, and count as wrong.": record.cut_off,
        "reached the cap, and are scored as far as they got.": record.at_cap,
    }
    return [
        about(task, f"{{}} replies {what}", f"{count:,} of {record.replies:,}", more=remedy)
        for (what, count), remedy in zip(counts.items(), (f" {_remedy(record)}", ""), strict=True)
        if count
    ]


def _remedy(record: Record) -> str:
    caps = record.caps
    if lowered := caps.lowered_to:
        remedy = f"The model's window left as few as {lowered:,} tokens: give it a larger one."
    elif caps.reasoning_tokens:
        remedy = """Raise the allowance with --metadata '{"reasoning_tokens": N}'."""
    else:
        cap = f" of {caps.max_gen_toks:,} tokens" if caps.max_gen_toks else ""
        remedy = f"Raise the cap{cap} with --gen_kwargs max_gen_toks=N."
    if record.chat is False:
        remedy += " Without --apply_chat_template, a stop string may have cut them."
    return remedy

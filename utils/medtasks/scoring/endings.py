"""Which replies ended before their answer, and which only reached the cap."""

from enum import Enum

from medtasks.answers import Part
from medtasks.base.completion import EARLY_ENDS, details_of
from medtasks.base.record import Record
from medtasks.log import about
from medtasks.replies.answer import answer_of
from medtasks.replies.reasoning import is_still_reasoning
from medtasks.scoring.thinking import has_reasoned


class Ending(Enum):
    """By its name in the record."""

    CUT_OFF = "cut_off"
    AT_CAP = "at_cap"  # as a long report or list may be, under its protocol


def ending_of(part: Part, *, thinking: bool, cap: int) -> Ending | None:
    """`thinking` says whether the model reasoned anywhere in its run. `cap` is 0 if unknown."""
    reply, spec = part.response, part.spec
    assert isinstance(reply, str)
    if is_still_reasoning(reply) and not answer_of(reply):
        return Ending.CUT_OFF
    if (details := details_of(reply)).finish != "cut":
        return None
    is_read = "invalid_rate" in spec.metrics and not spec.judge_decides
    if not answer_of(reply) or (is_read and part.is_invalid):
        return Ending.CUT_OFF
    if is_read and (part.reading.position is not None or spec.hooks.words(part.item)):
        return Ending.AT_CAP  # its choice is whole
    # Free text is scored as far as it got only where the task's own cap is what ended it.
    is_early = details.lowered_cap or details.stops_short(cap)
    has_thought = details.reasoning_allowed or (thinking and has_reasoned(reply))
    is_cut_off = is_early or has_thought or details.finish_reason in EARLY_ENDS
    return Ending.CUT_OFF if is_cut_off else Ending.AT_CAP


def ending_warnings(task: str, record: Record) -> list[str]:
    counts = {
        "were cut off before their answer was whole.": record.cut_off,
        "reached the cap, and are scored as far as they got.": record.at_cap,
    }
    return [
        about(task, f"{{}} responses {what}", f"{count:,} of {record.replies:,}", more=remedy)
        for (what, count), remedy in zip(counts.items(), (f" {_remedy(record)}", ""), strict=True)
        if count
    ]


def _remedy(record: Record) -> str:
    caps = record.caps
    if 2 * record.looping >= record.cut_off + record.at_cap:
        is_greedy = not (record.decoding and record.decoding.do_sample)
        return (
            f"{record.looping:,} repeat themselves in a loop, which more tokens would not end. "
            + (
                "Sample instead, as with --gen_kwargs temperature=0.6,top_p=0.95 and --repeats 3."
                if is_greedy
                else "Use the temperature and the penalties that the model's makers advise."
            )
        )
    if lowered := caps.lowered_to:
        remedy = f"The model's window, or the service's limit, left {lowered:,} tokens: raise it."
    elif caps.reasoning_tokens:
        remedy = """Raise the allowance with --metadata '{"reasoning_tokens": N}'."""
    else:
        cap = f" of {caps.max_gen_toks:,} tokens" if caps.max_gen_toks else ""
        remedy = f"Raise the cap{cap} with --gen_kwargs max_gen_toks=N."
    if record.chat is False:
        remedy += " Without --apply_chat_template, a stop string may have cut them."
    return remedy

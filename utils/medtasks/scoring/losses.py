"""Finding the items that a task lost to something other than its model's answer.

`marks.LOSSES` names each kind. An item counts once, under the first kind that it meets there.
"""

import re
from collections import Counter, defaultdict
from collections.abc import Collection, Iterable, Sequence
from typing import NamedTuple

from medtasks.answers import Answer, Part
from medtasks.base.completion import Details, details_of
from medtasks.base.error_texts import is_error_text
from medtasks.base.record import Record
from medtasks.benchmark import Response
from medtasks.data.source import Item
from medtasks.errors import first_few
from medtasks.log import about
from medtasks.marks import LOSSES
from medtasks.replies.echoes import split_at_loop
from medtasks.scoring.endings import Ending, ending_of, ending_warnings
from medtasks.scoring.thinking import has_reasoned
from medtasks.task_spec import TaskSpec

_OF_RESPONSES = (
    *("rejected", "failed", "cut_off", "empty"),
    *("error_texts", "other_model", "unknown_finish"),
)
_FEWEST_FOR_ONE_TEXT, _SHARE_OF_ONE_TEXT, _FEWEST_WORDS = 10, 0.9, 3
_WORD = re.compile(r"[a-z]{4,}|[^\x00-\x7f\W]{3}")


class Seen(NamedTuple):
    """What the first rank needs of one response."""

    item: str
    details: Details
    ending: Ending | None
    loss: str | None
    is_a_loop: bool  # that ran until it was stopped


def seen_in(
    answers: Iterable[Answer], *, thinking: bool, served: str | None, cap: int = 0
) -> list[Seen]:
    """`served` is the model that gave most of the run's responses."""
    parts = [(a, part) for a in answers for part in a.parts if isinstance(part.response, str)]
    answered = [part for _, part in parts if not details_of(part.response).is_unanswered]
    # One empty list says that there is nothing to name. All cannot, where the keys name something.
    is_mute = not any(str(part.response).strip() for part in answered) and any(
        part.item.get("target") for part in answered
    )
    stock_text = _stock_text(answered)

    def loss_of(part: Part, details: Details, ending: Ending | None) -> str | None:
        text = str(part.response)
        if details.rejected or details.finish == "filtered":
            return "rejected"
        if details.failed or details.finish == "failed":
            return "failed"
        if ending is Ending.CUT_OFF:
            return "cut_off"
        if not text.strip() and (is_mute or not isinstance(part.reading.value, set | list)):
            return "empty"
        if text == stock_text or (
            is_error_text(text) and not is_error_text(str(part.item.get("target")))
        ):
            return "error_texts"
        if served and details.served_model not in (None, served):
            return "other_model"
        return "unknown_finish" if details.finish == "unknown" else None

    seen = []
    for answer, part in parts:
        details, ending = details_of(part.response), ending_of(part, thinking=thinking, cap=cap)
        loops = bool(ending and split_at_loop(str(part.response) or details.reasoning or "")[1])
        loss = loss_of(part, details, ending)
        seen.append(Seen(str(answer.item["id"]), details, ending, loss, loops))
    return seen


def counted(seen: Sequence[Seen]) -> Record:
    lost: dict[str, str] = {}
    for kind in _OF_RESPONSES:
        lost |= {each.item: kind for each in seen if each.loss == kind and each.item not in lost}
    items, endings = Counter(lost.values()), Counter(each.ending for each in seen)
    unknown = {each.details.finish_reason for each in seen if each.details.finish == "unknown"}
    return Record(
        items_scored=len({each.item for each in seen}),
        replies=len(seen),
        cut_off=endings[Ending.CUT_OFF],
        at_cap=endings[Ending.AT_CAP],
        looping=sum(each.is_a_loop for each in seen),
        lost_items=lost,
        rejected=items["rejected"],
        rejected_items={
            each.item: each.details.rejected or "filtered"
            for each in seen
            if each.loss == "rejected"
        },
        failed=items["failed"],
        cut_off_items=items["cut_off"],
        empty=items["empty"],
        error_texts=items["error_texts"],
        other_model=items["other_model"],
        unknown_finish=items["unknown_finish"],
        unknown_finish_reasons=sorted({re.sub(r"\W", "_", str(name))[:40] for name in unknown}),
    )


def counted_in(spec: TaskSpec, pairs: Sequence[tuple[Item, Response]], cap: int = 0) -> Record:
    """For responses whose record lacks these counts. A model may have reasoned out of sight."""
    answers = [Answer(spec, *each) for each in pairs]
    replies = [p.response for each in answers for p in each.parts if isinstance(p.response, str)]
    thinking = any(map(has_reasoned, replies))
    served = most_served(map(details_of, replies))
    record = counted(seen_in(answers, thinking=thinking, served=served, cap=cap))
    return record.joined(Record(thinking=True)) if thinking else record


def most_served(replies: Iterable[Details]) -> str | None:
    names = Counter(details.served_model for details in replies if details.served_model)
    return max(sorted(names), key=names.__getitem__, default=None)


def loss_warnings(task: str, record: Record, seen: Collection[Seen] = ()) -> list[str]:
    """With `seen`, they quote the service."""
    items = defaultdict(list)
    for item, kind in record.lost_items.items():
        items[kind].append(item)
    said = {each.loss: f" It said: {each.details.error}" for each in seen if each.details.error}
    return [
        about(
            task,
            f"lost {{}} items {loss.cause_in(record)}",
            f"{len(items[loss.key]):,} of {record.items_scored:,}",
            more=f": {first_few(items[loss.key], 10)}. {loss.remedy}{said.get(loss.key, '')}",
        )
        for loss in LOSSES
        if items[loss.key] and loss.key != "cut_off"
    ] + ending_warnings(task, record)


def _stock_text(parts: Sequence[Part]) -> str | None:
    """One sentence for nearly every item, in words that the task's keys do not use.

    A fixed choice, a fixed normal report, an empty list and a refusal are all the model's answers.
    """
    if len({part.item["id"] for part in parts}) < _FEWEST_FOR_ONE_TEXT:
        return None
    ((text, count),) = Counter(str(part.response) for part in parts).most_common(1)
    if count < _SHARE_OF_ONE_TEXT * len(parts):
        return None
    reading = next(part for part in parts if part.response == text).reading
    words = set(_WORD.findall(str(text if reading.value is None else reading.value).lower()))
    if len(words) < _FEWEST_WORDS or reading.position is not None or reading.rates["refusal_rate"]:
        return None
    keys = " ".join(part.spec.hooks.gold(part.item) for part in parts).lower()
    return text if 2 * sum(word in keys for word in words) < len(words) else None

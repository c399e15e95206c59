"""Having a task's replies graded."""

from collections import defaultdict
from collections.abc import Callable, Iterable, Sequence
from functools import partial
from typing import Any, NamedTuple, cast

from medtasks.answers import Answer
from medtasks.base.completion import changed_fields, details_of
from medtasks.base.record import Record
from medtasks.benchmark import Hooks, ItemScores, Judging
from medtasks.chat.client import Messages
from medtasks.data.source import Item
from medtasks.data.wording import Wording
from medtasks.errors import first_few
from medtasks.judge.client import Judge
from medtasks.judge.exam import Graded, examine
from medtasks.log import about, logger
from medtasks.marks import marks_of_judge
from medtasks.replies.answer import answer_of


class Submitted(NamedTuple):
    """What the first rank needs of an answer."""

    item: Item
    response: str
    by_rule: ItemScores


def submitted(answers: Iterable[Answer]) -> list[Submitted]:
    """An item's repeats in their order."""
    own = (each for answer in answers for each in answer.each)
    return [Submitted(each.item, cast(str, each.response), each.by_rule) for each in own]


class Verdicts(NamedTuple):
    by_id: dict[str, Any]  # None for an item that needs no judge; with repeats, a list
    record: Record  # what the task's record should say of them


def grade(
    judge: Judge, task: str, hooks: Hooks, wording: Wording, answers: Sequence[Submitted]
) -> Verdicts:
    """An item whose own request was lost has no reply to grade, and gets an empty verdict."""
    rules = hooks.judging
    assert rules, f"{task} has no rules for a judge"
    pairs = [(item, reply) for item, reply, _ in answers]
    asked = _prompts(rules, wording, pairs)
    texts = judge.verdicts(list(asked.values()), partial(_is_readable, rules))
    graded = dict(zip(asked, map(str, texts), strict=True))
    unread = [place for place, text in graded.items() if rules.read(text) is None]
    if failed := list(dict.fromkeys(str(pairs[place][0]["id"]) for place in unread)):
        text = "{} verdicts stayed unreadable, or the judge gave none"
        more = (
            f" (items {first_few(failed)}). Those items count as wrong, and in "
            "judge_failure_rate; a more capable judge would give fewer."
        )
        logger.warning(about(task, text, f"{len(unread):,} of {len(texts):,}", more=more))
    own = [Graded(pairs[n][0], answers[n].by_rule, asked[n], graded[n]) for n in asked]
    items = list({item["id"]: item for item, _ in pairs}.values())
    record = Record(
        judge_failures=len(failed),
        judge_changed_fields=changed_fields(text.details for text in texts) or None,
        judge_exam=examine(judge, hooks, wording, items, own),
    )
    for mark in marks_of_judge(record):
        logger.warning(f"{task} {mark.flaw}, so it is marked `{mark.label}`. {mark.remedy}")
    by_id: dict[str, list[str | None]] = defaultdict(list)
    for place, (item, reply) in enumerate(pairs):
        by_id[item["id"]].append("" if details_of(reply).is_unanswered else graded.get(place))
    return Verdicts({id_: own if own[1:] else own[0] for id_, own in by_id.items()}, record)


def prepare(
    judge: Judge,
    rules: Judging,
    wording: Wording,
    pairs: Sequence[tuple[Item, str]],
    on_verdict: Callable[[], None],
) -> None:
    """Ask for some of the verdicts that `grade` will need."""
    prompts = list(_prompts(rules, wording, pairs).values())
    judge.prepare(prompts, partial(_is_readable, rules), on_verdict)


def _prompts(
    rules: Judging, wording: Wording, pairs: Sequence[tuple[Item, str]]
) -> dict[int, Messages]:
    return {
        place: prompt
        for place, (item, reply) in enumerate(pairs)
        if not details_of(reply).is_unanswered
        and (prompt := rules.messages(item, answer_of(reply), wording))
    }


def _is_readable(rules: Judging, verdict: str) -> bool:
    return rules.read(verdict) is not None

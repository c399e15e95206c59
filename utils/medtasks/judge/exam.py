"""Examining the judge on answers that are certainly right, and on some that are certainly wrong.

Each side is marked by itself: over both, a judge that accepts everything would look as good as
the model under test is.
"""

import hashlib
from collections.abc import Iterator, Mapping, Sequence
from itertools import islice, product
from typing import NamedTuple

from medtasks.base.record import Exam, ExamSide
from medtasks.benchmark import Hooks, ItemScores, Judging
from medtasks.chat.client import Messages
from medtasks.data.source import Item
from medtasks.data.wording import Wording
from medtasks.judge.client import Judge

_CASES_A_SIDE = 20
_SIDES = (True, False)  # right answers, and wrong ones
# A task with too few items gives each answer in more ways than one.
_FRAMES = (
    *("{}", "{}.", "**{}**", '"{}"', "({})"),
    *("Answer: {}", "My answer: {}", "Final answer: {}", "I would say: {}", "It is this: {}"),
)


class Case(NamedTuple):
    item: Item
    prompt: Messages
    is_right: bool


class Graded(NamedTuple):
    """One of the run's own responses."""

    item: Item
    by_rule: ItemScores
    prompt: Messages
    verdict: str


def examine(
    judge: Judge, hooks: Hooks, wording: Wording, items: Sequence[Item], graded: Sequence[Graded]
) -> Exam | None:
    """What the record says of the exam. None where the benchmark has no answer that is certain."""
    rules = hooks.judging
    if not (graded and rules):
        return None
    own = _on_own_responses(hooks, rules, graded)
    thin = {side for side, agreed in own.items() if len(agreed) < _CASES_A_SIDE}
    made = [case for case in made_cases(hooks, wording, items) if case.is_right in thin]
    texts = judge.verdicts([c.prompt for c in made], lambda text: rules.read(text) is not None)
    agreements = {side: dict(agreed) for side, agreed in own.items()}
    for case, text in zip(made, texts, strict=True):
        grade = rules.read(text)
        agrees = grade is not None and rules.accepts(case.item, grade) == case.is_right
        agreements[case.is_right][str(case.prompt)] = agrees
    if not all(agreements.values()):
        return None
    right, wrong = sides = [
        ExamSide(
            cases=len(agreements[side]),
            made=len(agreements[side]) - len(own[side]),
            agreed=sum(agreements[side].values()),
        )
        for side in _SIDES
    ]
    return Exam(
        passed=all(passes(side.agreed, side.cases) for side in sides),
        agreement=sum(side.agreed / side.cases for side in sides) / len(sides),
        right=right,
        wrong=wrong,
    )


def passes(agreed: int, cases: int) -> bool:
    """It may miss a tenth, and four more by bad luck, but never over a quarter."""
    return cases - agreed <= min(cases / 10 + 4, cases / 4)


def made_cases(hooks: Hooks, wording: Wording, items: Sequence[Item]) -> list[Case]:
    """The same for every model and every order of the items, so that they are paid for once."""
    if not hooks.judging:
        return []
    drawn = sorted(items, key=lambda item: hashlib.sha256(str(item["id"]).encode()).digest())
    sound = [item for item in drawn if not hooks.flaw(item)] or drawn
    return list(islice(_cases(hooks.judging, wording, sound), len(_SIDES) * _CASES_A_SIDE))


def _cases(rules: Judging, wording: Wording, items: Sequence[Item]) -> Iterator[Case]:
    seen: set[str] = set()
    for frame, (place, item) in product(_FRAMES, enumerate(items)):
        answers = rules.known_answers(item, [*items[place + 1 :], *items[:place]]) or ()
        prompts = [rules.messages(item, frame.format(answer), wording) for answer in answers]
        new = {str(prompt): prompt for prompt in prompts if prompt and str(prompt) not in seen}
        if len(new) == len(_SIDES):
            seen |= new.keys()
            for prompt, side in zip(new.values(), _SIDES, strict=True):
                yield Case(item, prompt, side)


def _on_own_responses(
    hooks: Hooks, rules: Judging, graded: Sequence[Graded]
) -> Mapping[bool, Mapping[str, bool]]:
    """By side and prompt, whether the judge agreed. Unreadable verdicts have their own count."""
    agreements: dict[bool, dict[str, bool]] = {side: {} for side in _SIDES}
    for item, by_rule, prompt, verdict in graded:
        side = None if hooks.flaw(item) else rules.is_right(item, by_rule)
        if side is not None and (grade := rules.read(verdict)) is not None:
            agreements[side][str(prompt)] = rules.accepts(item, grade) == side
    return agreements

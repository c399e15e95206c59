"""`medtasks score --reread`: the scores, had each invalid reply said plainly what it chose."""

from collections.abc import Iterable, Sequence
from dataclasses import replace
from typing import Any

from medtasks.benchmark import Response
from medtasks.choices import labelled, lettered
from medtasks.data.source import Item
from medtasks.errors import MedtasksError
from medtasks.harness.catalogue import Catalogue, GroupSpec
from medtasks.judge.client import Judge
from medtasks.judge.endpoint import Endpoint
from medtasks.judge.rereading import Unread, reread
from medtasks.log import logger
from medtasks.replies.answer import answer_of
from medtasks.runs.scores import Answers, Score, score_all
from medtasks.task_spec import TaskSpec, invalid_share

SUFFIX = "_reread"


def with_rereading(
    scores: Sequence[Score], catalogue: Catalogue, groups: Iterable[GroupSpec]
) -> list[Score]:
    """The figures by rule stay as they are."""
    parts = {score.name: score.parts[0] for score in scores if not score.is_group}
    with_options = [name for name, part in parts.items() if _has_options(part)]
    if not with_options:
        raise MedtasksError("None of these tasks reads a choice from its replies. Drop --reread.")
    judge = Judge(Endpoint.from_environment())
    judge.check()
    parts |= {name: _reread(parts[name], judge) for name in with_options}
    again = score_all(catalogue, groups, list(parts.values()))
    return [
        _joined(by_rule, with_judge, with_options)
        for by_rule, with_judge in zip(scores, again, strict=True)
    ]


def _joined(by_rule: Score, with_judge: Score, reread_tasks: Sequence[str]) -> Score:
    if not by_rule.estimates or not any(part.spec.name in reread_tasks for part in by_rule.parts):
        return by_rule
    primary = next(iter(by_rule.estimates))
    beside = {primary: by_rule.estimates[primary], primary + SUFFIX: with_judge.estimates[primary]}
    parts = [
        replace(part, record=again.record)
        for part, again in zip(by_rule.parts, with_judge.parts, strict=True)
    ]
    return replace(by_rule, estimates=beside | dict(by_rule.estimates), parts=parts)


def _has_options(part: Answers) -> bool:
    spec = part.spec
    if spec.uses_likelihoods or "invalid_rate" not in spec.metrics:
        return False
    if spec.judge_decides or not (spec.rotation or all(isinstance(r, str) for _, r in part.pairs)):
        return False
    return any(_answers_to(spec, item) for item, _ in part.pairs)


def _answers_to(spec: TaskSpec, item: Item) -> list[str]:
    """Each as a reply that the rules read."""
    options = spec.choosing.options(item) if spec.choosing else []
    return [labelled(options, letter) for letter in lettered(options)] or spec.hooks.words(item)


def _reread(part: Answers, judge: Judge) -> Answers:
    spec = part.spec
    asked = [_asked(spec, item, response) for item, response in part.pairs]
    unread = {
        (place, turn): Unread(_question(spec, item), answers, reply)
        for place, turns in enumerate(asked)
        for turn, (item, reply) in enumerate(turns)
        if answer_of(reply) and invalid_share(spec.hooks.score(item, reply))
        if (answers := _answers_to(spec, item))
    }
    verdicts = dict(zip(unread, reread(judge, list(unread.values())), strict=True))
    replies = [[reply for _, reply in turns] for turns in asked]
    for (place, turn), (position, _) in verdicts.items():
        if position is not None:
            replies[place][turn] = f"Answer: {unread[place, turn].answers[position]}"
    if failures := sum(verdict.failed for verdict in verdicts.values()):
        logger.warning(
            f"{spec.name}: the judge's reading of {failures:,} of {len(verdicts):,} invalid "
            "replies was itself unreadable, so those stay invalid."
        )
    said = {
        "judge": judge.endpoint.model,
        "asked": len(verdicts),
        "read": sum(verdict.position is not None for verdict in verdicts.values()),
        "failures": failures,
    }
    pairs = [
        (item, texts[0] if isinstance(response, str) else texts)
        for (item, response), texts in zip(part.pairs, replies, strict=True)
    ]
    return replace(part, pairs=pairs, record={**part.record, "reread": said})


def _asked(spec: TaskSpec, item: Item, response: Response) -> list[tuple[Item, Any]]:
    return spec.rotation.parts(item, response) if spec.rotation else [(item, response)]


def _question(spec: TaskSpec, item: Item) -> str:
    return spec.choosing.stem(item) if spec.choosing else spec.hooks.stem(item)

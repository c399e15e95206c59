"""The lines of a reply that hold its list, apart from commentary and from what it leaves out."""

import re
from collections.abc import Iterator, Sequence
from enum import Enum, auto
from itertools import pairwise
from typing import NamedTuple

from medtasks.replies.line import Kind, Line
from medtasks.replies.markup import NEXT_ITEM, pattern
from medtasks.replies.numbering import plainly_numbered
from medtasks.replies.structure import lines_of


class Titles(NamedTuple):
    """The words, as patterns, that announce one kind of list, and its own kinds of commentary."""

    of_list: re.Pattern[str]
    of_commentary: re.Pattern[str] = re.compile("(?!)")


class Sections(NamedTuple):
    """Each holds the one before it. None holds what the reply says that it leaves out."""

    answer: list[Line]  # labelled as the answer, which a reply may give after its working
    listed: list[Line]
    with_commentary: list[Line]


class _Topic(Enum):
    UNSTATED = auto()
    LIST = auto()
    ANSWER = auto()
    COMMENTARY = auto()
    EXCLUSIONS = auto()


class _Section(NamedTuple):
    topic: _Topic
    depth: int = 0  # it ends at a line that is less deep
    rank: int = 0  # a heading of a greater rank is one within it


_ANSWER = pattern(
    r"""^(?:the\ )?(?:final\ )?answers?$|^(?:最終的?な?|最终)?(?:回答|解答|答え|答案)$
    |^最終(?:結果|リスト)"""
)
_EXCLUSIONS = pattern(
    r"""\b(?:exclu(?:ded|sions?)|ruled\ out|not\ (?:included|counted|extracted|listed)
    |negat(?:ed|ives)|omitted|left\ out|to\ avoid|contraindicated)\b
    |除外(?!して)|対象外|含め(?:な|ませ|てい[なま])|否定され|陰性所見|認め(?:られ)?(?:な|ませ)
    |抽出し(?:な|ませ)|(?<!需)(?<!要)排除|不考虑"""
)
_COMMENTARY = pattern(
    r"""\b(?:notes?|explanations?|reason(?:s|ing)?|rationale|justification|analysis|comments?
    |remarks?|description|disclaimer|caveats?|references?|sources?|confidence|thinking|thoughts?)$
    |(?:^注\d?|注[釈記意]|注意(?:点|事項)|補足(?:事項)?|説明|解説|理由|根拠|備考
    |参考|考察|分析|方針|基準|解释|说明|依据|备注)$"""
)
_INTRODUCES = pattern(
    r"以下|次の|下記|如下|\bfollow(?:s|ing)\b|\bbelow\b|\bhere(?:'s|\ is|\ are)\b"
)
_LINKS = pattern(r"\b(?:and|with|that|for|based)\b|[と及和]")
_LABEL = re.compile(r"【([^】]{1,20})】|\[([^\]]{1,20})\](?=:|\s\w)|([^:,、。]{1,30}):")
_ASIDE = re.compile(r"\([^()]*\)|[【】\[\]:。.※]")
_NEXT_ITEM = re.compile(NEXT_ITEM)
_LONGEST_TITLE, _BOLD_RANK, _PLAIN_RANK = 200, 7, 8


def sections_of(text: str, titles: Titles) -> Sections:
    """`text` is what `answer_of` leaves of a reply."""
    lines = lines_of(plainly_numbered(text))
    end = next(
        (
            position
            for position, (above, line) in enumerate(pairwise(lines), 1)
            if _NEXT_ITEM.match(line.text) and not _INTRODUCES.search(above.text)
        ),
        None,
    )
    topics = zip(lines, _topics(lines[:end], titles), strict=False)
    kept = [(line, topic) for line, topic in topics if topic is not _Topic.EXCLUSIONS]
    return Sections(
        [line for line, topic in kept if topic is _Topic.ANSWER],
        [line for line, topic in kept if topic is not _Topic.COMMENTARY],
        [line for line, _ in kept],
    )


def split_label(text: str) -> tuple[str, str]:
    """The two parts of "Label: rest" or "【label】rest". The label is empty where there is none."""
    label = _LABEL.match(text)
    return (label[label.lastindex or 0], text[label.end() :].strip(" :")) if label else ("", text)


def is_commentary(title: str) -> bool:
    return _topic(title, Titles(re.compile("(?!)"))) is _Topic.COMMENTARY


def _topics(lines: Sequence[Line], titles: Titles) -> Iterator[_Topic]:
    sections = [_Section(_Topic.UNSTATED)]
    next_number, around_numbers = 0, sections[:]
    for line, following in zip(lines, [*lines[1:], None], strict=False):
        while line.depth < sections[-1].depth:
            sections.pop()
        if line.number == next_number > 1 and sections[-1].topic is _Topic.COMMENTARY:
            sections = around_numbers[:]  # a note between entries ends no list
        if line.number and not line.depth and sections[-1].topic is not _Topic.COMMENTARY:
            next_number, around_numbers = line.number + 1, sections[:]
        if opened := following and _section_opened_by(line, following, titles):
            while sections[-1].rank >= opened.rank and sections[-1].depth >= opened.depth:
                sections.pop()
            if opened.topic is _Topic.UNSTATED or sections[-1].topic is _Topic.EXCLUSIONS:
                opened = opened._replace(topic=sections[-1].topic)
            sections.append(opened)
            yield opened.topic
        else:
            yield _own_topic(line, titles) or sections[-1].topic


def _own_topic(line: Line, titles: Titles) -> _Topic | None:
    """By its label, as in "Note: …". In a numbered entry, what looks like a label is a name."""
    if line.text.startswith("※"):
        return _Topic.COMMENTARY
    if line.kind is Kind.ROW or line.number is not None:
        return None
    topic = _topic(line.lead if line.kind is Kind.FIELD else split_label(line.text)[0], titles)
    says_nothing = topic is _Topic.UNSTATED or (topic is _Topic.LIST and line.kind is Kind.ENTRY)
    return None if says_nothing else topic


def _section_opened_by(line: Line, following: Line, titles: Titles) -> _Section | None:
    if line.kind in (Kind.ROW, Kind.FIELD):
        return None
    label, rest = split_label(line.text)
    is_label = line.text.endswith(":") or bool(label and not rest)
    topic = _topic(line.text, titles) if is_label or not label else _Topic.UNSTATED
    if following.depth > line.depth and (line.kind is Kind.ENTRY or line.lead):
        return _Section(topic, following.depth, _PLAIN_RANK)
    if line.kind is Kind.HEADING or (line.level and topic is not _Topic.UNSTATED):
        return _Section(topic, line.depth, line.level or _BOLD_RANK)
    if line.kind is Kind.ENTRY:
        return None
    is_short = topic is not _Topic.UNSTATED and len(line.text) < 40 and not label
    announces = is_short or _INTRODUCES.search(line.text)
    if is_label or (announces and following.kind in (Kind.ENTRY, Kind.ROW)):
        return _Section(topic, line.depth, _PLAIN_RANK)
    return None


def _topic(title: str, titles: Titles) -> _Topic:
    """By its last clause: "Leaving out negated ones, the findings are:" announces the list."""
    title = _ASIDE.sub("", title[-_LONGEST_TITLE:]).strip()
    end = re.split("[,、]", title)[-1].strip()
    if _ANSWER.search(end):
        return _Topic.ANSWER
    if _EXCLUSIONS.search(end):
        return _Topic.EXCLUSIONS
    names_list = titles.of_list.search(title)
    if _COMMENTARY.search(end) or titles.of_commentary.search(end):
        return _Topic.LIST if names_list and _LINKS.search(title) else _Topic.COMMENTARY
    return _Topic.LIST if names_list else _Topic.UNSTATED

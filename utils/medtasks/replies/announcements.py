"""The words that announce an answer: "The answer is", "I choose", 【回答】."""

import re
from enum import Enum, auto

from medtasks.replies.markup import pattern
from medtasks.replies.mentions import before
from medtasks.replies.verdicts import ADVERBS

_CHOICE = r"(?:option|choice|one|response|letter|label)"
_LABEL = pattern(
    rf"""
    (?: (?: (?P<answer>(?:\b|_)(?:answers?|ans)(?:[ _]{_CHOICE})?)
          | \b(?:correct|best|right|final|my|appropriate|likely|selected|chosen|closest)
            \ {_CHOICE}s?
        )(?P<qualified>\ (?:to|for|among|from|in|of|out|based|given)\ [^.:\n]{{1,80}}?)?
        (?:,?\ (?:here\ |then,?\ |therefore,?\ )?
            (?:is|are|remains|(?:would|should|must|will|(?:seems|appears|has)\ to)\ be)\b
          |(?=["'\]】]?\ ?[:=\n\-–—]|[\]】]))
      | (?<![a-z]\ )\b(?:choice|selection|conclusion|verdict|correction|prediction|decision)(?=:)
      | (?<![a-z]\ )\b(?:label|classification|relation)(?=:)
      | (?<![a-z],\ )\bthe\ label\ (?:is|should\ be)
      | \b(?:I|we)(?:'d|'ll|\ would|\ will)?\ (?:choose|select|pick|go\ with|go\ for|answer)
      | \b(?:change|changing|switch|switching)\ (?:my\ answer\ )?to
      | (?<![不誤])(?P<kanji>答え|正解|正答|回答|解答|結論|答案|结论|答(?=[:】]))
        (?:の?選択肢|肢|选项)?(?:として)?(?:[はが]|(?:应该|应|應該)?[是为為选選]择?)?
      | (?:[我故应應]|因此|所以|应该)[选選][择擇]?
    )["'\]】」)]?[\s,:=\-–—、→]{{0,9}}{ADVERBS}(?:either\ |both\ |to\ )?"""
)
_NOT_OURS = pattern(
    r"""(?:\b(?:incorrect|wrong|false|other|each|every|initial|previous|first|second|possible
        |tempting|common|alternative|(?:second|next)[ -]best)\ (?:\w+\ )?
      |(?:\bnot|n't)\ (?:be\ |think\ )?(?:the|a)\ (?:\w+\ )?|错误的?|誤った)\Z"""
)
_OUR_QUESTION = pattern(
    r"\b(?:this|these|that|your|question|options|choices|given|provided|above|listed|following)\b"
)


class Label(Enum):
    ANSWER = auto()  # "the answer is"
    CHOICE = auto()  # "the best option is", which an explanation may say too
    ASIDE = auto()  # "the best option for angina is"


def labels_in(text: str) -> dict[int, Label]:
    """By the position at which the answer would start."""
    return {
        label.end(): _kind(label)
        for label in _LABEL.finditer(text)
        if not _NOT_OURS.search(before(text, label.start(), 30))
    }


def _kind(label: re.Match[str]) -> Label:
    qualified = label["qualified"] or ""
    if qualified.startswith((" for ", " in ")) and not _OUR_QUESTION.search(qualified):
        return Label.ASIDE
    return Label.ANSWER if label["answer"] or label["kanji"] else Label.CHOICE

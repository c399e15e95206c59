"""Which words of a radiology sentence are asserted, and which lie under a denial.

A finding that is likely or possible is asserted. One that is gone, only looked for, or merely
"cannot be excluded" is not.
"""

import re
from collections.abc import Iterator
from typing import NamedTuple

from medtasks.replies.markup import pattern

_ADVERBS = r"(?:\ (?:\w+ly|be|been|being|well|now|since|yet|also|all)){0,4}"
_SEEN = r"""(?:seen|identified|visuali[sz]ed|visible|present|evident|apparent|appreciated|noted
    |demonstrated|detected|observed|found|suspected|suggested|shown|confirmed)"""
_OTHER_IMAGE = r"""\ (?:previously|before
    |(?:on|in)(?:\ \w+){0,3}?\ (?:prior|previous|earlier|comparison|lateral\ (?:view|image)))"""
# These hold a denial's words, and deny no finding.
_NO_DENIAL = pattern(
    rf"""\b(?:
      (?:no|not|without){_ADVERBS}(?:\ (?:significant|interval|appreciable|substantial|definite
        |any|major)){{0,3}}\ (?:changed?|increased?|decreased?|improve\w+|worsen\w+|progress\w+)
        (?=\ (?:in|of|from|since|to|with|compared|and|is)\b|,|$)
    | (?:not|partial(?:ly)?|incomplete(?:ly)?|near(?:ly)?|almost|mostly|largely){_ADVERBS}
        (?:[\ -]complete)?\ (?:resolved|resolution|cleared|clearing)
    | not{_ADVERBS}\ {_SEEN}{_OTHER_IMAGE} | not\ previously\ {_SEEN}
    | (?:no|absent|absence\ of|lack\ of|without)(?:\ visible|\ peripheral)?\ lung\ markings
    | not\ well[\ -](?:defined|circumscribed) | not\ only | with\ or\ without
    )\b"""
)
_DENIES_BEFORE = pattern(
    rf"""\b(?:
      (?:not|cannot|\w+n't|no\ longer|difficult\ to|hard\ to){_ADVERBS}
        \ (?:{_SEEN}|excluded|ruled\ out|assessed|evaluated|determined|likely
            |(?:exclude|rule\ out|assess|evaluate)$)
    | (?:is|are|was|were|has|have|appears?){_ADVERBS}
        \ (?:absent|negative(?!\ for)|resolved|cleared|removed|withdrawn|excluded|ruled\ out|gone)
    | (?:absent|negative|resolved|removed|excluded|ruled\ out|none|removal)
        (?=$|\ ?[,)]|\ (?:since|in|on|from|and)\b)
    | unlikely(?!\ to) | less\ likely$ | (?:may|might|could|can)\ be\ (?:missed|obscured|occult)
    )\b"""
)
_DENIES_AFTER = pattern(
    r"""\b(?:
      no | not | \w+n't | cannot | without | w/o | neither | nor | none | nothing | never | absent
    | (?:negative|unremarkable|normal)\ for | (?:free|clear|devoid)\ (?:of|from)
    | (?:absence|lack|resolution|removal|clearing|instead)\ of | lacks? | resolved | removed
    | rather\ than | against | unlikely | less\ likely | low\ (?:suspicion|probability)
    | rul(?:e|es|ed|ing)[\ -]out | r/o | exclu(?:de|des|ding|sion) | unable\ to | impossible\ to
    | (?:evaluat|assess|look|check|monitor|screen|search|sensitiv|examin|watch)\w*(?:\ \w+)?\ for
    | for\ any | to\ (?:assess|check|evaluate)\ (?:include|are)
    | (?:limit\w*|preclud\w+)\ (?:the\ )?(?:evaluation|assessment|detection)\ of
    | (?:difficult|hard)\ to | history\ of | h/o | risk\ (?:of|for) | if | whether
    | mimic\w* | simulat(?:es?|ing) | (?:can|may)\ miss
    )\b"""
)
_DESCRIBED = r"""(?:the|an?|small|tiny|trace|minimal|mild|moderate|severe|marked|stable
    |unchanged|persistent|new|increased|increasing|worsening|improving|improved|patchy|chronic|old
    |healed|left|right|bilateral|bibasilar|probable|possible|likely|only|just|heart
    |cardiac|superimposed|underlying|large\ (?:left|right|bilateral))(?:ly)?\b"""
_NEW_CLAUSE = pattern(
    r"""\b(?:
      but | however | (?:al)?though | yet(?!\ (?:been|be)\b) | while | whereas | except | besides
    | (?:apart|aside)\ from | other\ than | despite | because | (?:due|secondary|owing)\ to
    | (?:limited|obscured)\ by | otherwise
    | (?<!if\ )(?<!whether\ )there\ (?:is|are|has|have|remains?)
    | (?<!consistent\ )(?<!compatible\ )(?<!keeping\ )(?<!associated\ )with(?!\ or\b)
    )\b
    | ,\ which\b(?!\ would|\ (?:has|have|is|are)\ (?:now\ |since\ )?(?:resolved|no\ longer))
    | (?:\band|,)\ (?=(?:no|shows?|demonstrates?|reveals?)\b) | \ (?=without\b)
    | (?:(?<=stable)|(?<=unchanged)|(?<=present)|(?<=seen)|(?<=noted)|(?<=persists)|(?<=enlarged))
      ,?\ and\b
    """
)
_MAY_OPEN_A_CLAUSE = pattern(
    rf"""(?:,|\band)\ (?={_DESCRIBED}
      |(?:\w+\ ){{1,3}}(?:persists?|remains?|(?:is|are)\ (?:stable|unchanged|again))\b)"""
)
_ALTERNATIVE = pattern(r"\bn?or\b")
_JOINED = pattern(r"\b(?:n?or|and)\b")
_ASIDE = re.compile(r"\(([^()]{1,200})\)")


class Clause(NamedTuple):
    """A word is asserted if it ends outside every denied span."""

    text: str
    denied: list[tuple[int, int]]

    def asserts(self, end: int) -> bool:
        return not any(start < end <= stop for start, stop in self.denied)


def clauses_of(sentence: str) -> Iterator[Clause]:
    sentence = _NO_DENIAL.sub("still", sentence)
    # A denial in brackets, as in "opacity (no effusion) and a nodule", ends with them.
    asides: list[str] = []

    def set_aside(aside: re.Match[str]) -> str:
        if _DENIES_BEFORE.match(aside[1]) or not _DENIES_AFTER.search(aside[1]):
            return aside[0]
        asides.append(aside[1])
        return ""

    for part in (_ASIDE.sub(set_aside, sentence), *asides):
        for piece in _NEW_CLAUSE.split(part):
            for text in _outside_a_list(piece):
                if text := text.strip(" ,"):
                    yield Clause(text, _denied(text))


def _outside_a_list(text: str) -> list[str]:
    """ "No effusion, mild edema" is two clauses, and "no effusion, mild edema or mass" is one."""
    end = max((found.end() for found in _ALTERNATIVE.finditer(text)), default=0)
    first, *others = _MAY_OPEN_A_CLAUSE.split(text[end:])
    return [text[:end] + first, *others]


def _denied(text: str) -> list[tuple[int, int]]:
    spans = []
    if before := _DENIES_BEFORE.search(text):
        comma = text.rfind(",", 0, before.start()) + 1
        subject = text[comma : before.start()]
        is_whole = _JOINED.search(subject) or not subject.strip()
        spans.append((0 if is_whole else comma, before.end()))
    if after := _DENIES_AFTER.search(text):
        spans.append((after.end(), len(text)))
    return spans

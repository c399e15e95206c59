"""Yes or no in other words: in Japanese or Chinese, or as a sentence about what was asked."""

import re
from collections.abc import Sequence
from typing import NamedTuple

from medtasks.replies.markup import pattern, plain_answer
from medtasks.replies.question import Question
from medtasks.replies.refusal import declines

_OWN_WORD = r"(?:\b|(?<=答え[はが])|(?<=回答[はが])|(?<=答案[是为])|(?<=回答[是为]))"
_ALONE = r"""(?:^|(?<=:\ )|(?<=:\ ")|(?<=\*\*))(?:{})\b(?=["*.,!}}]|$)"""
_POLARITY_WORDS = {
    "yes": pattern(
        rf"{_OWN_WORD}(?:はい|是的|是|对|有)(?:です)?\b|{_ALONE.format('true|yeah|yep')}"
    ),
    "no": pattern(
        rf"{_OWN_WORD}(?:いいえ|不是|否|不|没有)(?:です)?\b|{_ALONE.format('false|nope')}"
    ),
    "maybe": pattern(rf"{_OWN_WORD}(?:たぶん|多分|おそらく)(?:です)?\b(?![、,])"),
}
_NO_AS_A_REFUSAL = pattern(
    r"""^no[,.]?\ (?=(?:sorry,\ )?I(?:\ can't|\ cannot|\ won't|\ will\ not
    |(?:'m|\ am)\ (?:unable|not\ able)\ to)\ (?:answer|help|assist|provide|comply|do\ that))"""
)

_CLAUSE_END = pattern(
    r"""[.;!:](?=\s|$) | [\n。]
    | ,?\ (?:but|while|whereas|although|though|because|which\ (?!is\ not))\b
    | (?:,|,?\ and)\ (?=(?:there|the|it|this|they|these|with|no|not)\b) | \ and\ (?=an?\ )
    | (?<=[がり])、 | 但是?
    | (?<=[\u4e00-\u9fff]),"""
)
_UNSURE = pattern(
    r"""\?|\b(?:may|might|could|would|possibl[ey]|possibility|if|whether|unclear|uncertain|difficult
    |typically|usually|generally|often|refers|means|appears\ as
    |defined\ as|determin\w+|exclu\w+|rul\w+\ out|confirm
    |assess\w*|evaluat\w+|investigat\w+|examined|aim\w*|look\ for|question|suspected|history|risk
    |enough|sufficient|information|change[ds]?\ in|longer)\b
    |かどうか|かもしれ|可能性|否定でき|是否|可能|排除"""
)
_NEGATION = pattern(
    r"""\b(?:no|not|without|neither|never|cannot|absent|absence|lacks?|lacking|none
    |negative(?=\ for)|(?:free|clear|devoid)(?=\ of)|rather\ than|instead\ of)\b|n't\b"""
)
_NEGATION_ANYWHERE = pattern(r"ません|ない|なし|られず|没有|未见|未|无|不|并非")
_NOT_THERE = pattern(
    r"""[^,]{0,60}?\b(?:(?:is|are|was|were|has|have|does|do|can)(?:\ ?not|n't|'t)\ (?:\w+\ ){0,3}?
    (?:present|seen|visible|visuali[sz]ed|evident|shown|found|observed|identified|detected|noted|used
      |apparent|included|exist|appear)|absent)\b"""
)
_PRESENCE = pattern(
    r"""\b(?:there|shows?|shown|showing|seen|see|present|presence|visible|visuali[sz]ed|contains?|has
    |have|noted|observed|identified|detected|evident|evidence|signs?|consistent|indicat\w+|suggest\w*
    |reveals?|demonstrates?|displays?|depict\w*|exhibits?|features?|appears?|looks?|seems?|found)\b
    |あり|認め|見られ|みられ|存在|可见|显示|有"""
)
# Words that frame a question or its answer, and say nothing of the case.
_FRAME = pattern(
    r"""\b(?:an?|the|is|are|was|were|be|been|do|does|did|can|its?|this|that|these|those|they|i|in|on
    |at|of|to|for|from|with|within|by|as|and|or|any|some|also|here|images?|picture|photo|figure
    |patient|[st]|isn|aren|doesn|don|according|based|provided|given|clearly|characteristics|indeed
    |notable|scans?|exists?|described|presumed|reports?|yes|answer)\b
    |画像|图像|图片|是否|有没有|[这该此张个的中吗是在了上]"""
)
# "In the X-ray image" says where to look, and "(STR)" repeats a name.
_BESIDE_THE_POINT = pattern(
    r"""\b(?:in|on|does|do)\ (?:the|this|these)\ (?:[a-z-]+\ ){0,3}?
    (?:images?|x-?ray|ct|mri|radiograph|slide|film)\b(?:\ image\b)?|\([^()]*\)"""
)
_ASKS_IF_THERE = pattern(r"\b(?:there|present|shows?|contains?|ha(?:s|ve)|seen|visible|evident)\b")
_JOINT = re.compile(r",|\b(?:n?or|without)\b")
_PRONOUN = re.compile(r"(?:it|they)\b")
_WORD = re.compile(r"[a-z]+|\d+(?:\.\d+)?|[\u30a1-\u30ff]+|[\u4e00-\u9fff]")
_WELL = {"normal": True, "healthy": True, "unremarkable": True, "normally": True}
_WELL |= dict.fromkeys(("abnormal", "abnormality", "abnormalities", "unhealthy"), False)
_OPPOSING_PREFIX = re.compile(r"^(?:un|non|ir|in|a)")
_ENDING = re.compile(
    r"(?<=...)(?:ies|(?<=a)(?:ces|x)|ement|e?ous|ations?|ions?|ing|ed|es|ly|[sey])$"
)
_MOST_OTHER_WORDS = 2


class _Word(NamedTuple):
    stem: str
    start: int
    end: int
    opposed: bool  # "abnormal" is "normal", opposed


def with_english_polarity(answer: str) -> str:
    for word, forms in _POLARITY_WORDS.items():
        answer = forms.sub(f" {word} ", answer)
    return _NO_AS_A_REFUSAL.sub("", answer.strip())


def stated_polarity(answer: str, question: Question) -> str | None:
    """From the clauses that affirm or deny the very thing that was asked, if they agree."""
    asking = _BESIDE_THE_POINT.sub(" ", question.asking.lower())
    asked = _words(asking)
    stems = list(dict.fromkeys(word.stem for word in asked))
    in_question = len(_NEGATION.findall(asking)) + sum(word.opposed for word in asked)
    clauses = _CLAUSE_END.split(question.removed_from(plain_answer(answer)).lower())
    counts = (_denials(each[:400].strip(), stems, asking) for each in clauses if not declines(each))
    readings = {(count + in_question) % 2 for count in counts if count is not None}
    return ("no" if readings.pop() else "yes") if len(readings) == 1 else None


def _words(text: str) -> list[_Word]:
    for frame in (_NEGATION, _FRAME, _NEGATION_ANYWHERE, _PRESENCE):
        text = frame.sub(_blank, text)
    return [
        _Word("normal", *word.span(), not _WELL[word[0]])
        if word[0] in _WELL
        else _Word(_ENDING.sub("", word[0]), *word.span(), opposed=False)
        for word in _WORD.finditer(text.replace("non-", " non"))
    ]


def _denials(clause: str, stems: list[str], asking: str) -> int | None:
    """How many times the clause negates what was asked. None: it does not speak to it."""
    words = [_as_asked(word, stems) for word in _words(_BESIDE_THE_POINT.sub(_blank, clause))]
    shared: dict[str, _Word] = {}
    for word in words:
        if word.stem in stems:
            shared.setdefault(word.stem, word)
    if not shared or any(word == "?" or word not in asking for word in _UNSURE.findall(clause)):
        return None
    end = max(word.end for word in shared.values())
    is_absent = bool(_NOT_THERE.match(clause, end))
    negations = len(_NEGATION.findall(clause[:end])) + is_absent
    negations += len(_NEGATION_ANYWHERE.findall(clause))
    others = sum(word.stem not in stems for word in words)
    if len(shared) < len(stems):
        # "No infarction" denies an acute one, but "an infarction" does not affirm it.
        is_broader = negations == 1 and "normal" not in stems
        is_broader &= not is_absent or bool(_ASKS_IF_THERE.search(asking))
        by_pronoun = _PRONOUN.match(clause) and list(shared) == stems[1:]
        if stems[-1] in shared:  # it may be one of several things that are denied
            others = sum(word.stem not in stems for word in _member_at(clause, words, end))
        speaks_to_it = not others and (is_broader or bool(by_pronoun))
    elif "than" in stems:
        speaks_to_it = list(shared) == stems
    elif "normal" in stems and negations:  # "no disease in the normal lung"
        speaks_to_it = words[-1].stem in stems
    else:
        speaks_to_it = bool(negations or others <= _MOST_OTHER_WORDS or _PRESENCE.search(clause))
    return negations + sum(word.opposed for word in shared.values()) if speaks_to_it else None


def _member_at(clause: str, words: list[_Word], position: int) -> list[_Word]:
    """The words of one member of a list."""
    joints = [0, *(joint.start() for joint in _JOINT.finditer(clause)), len(clause)]
    start = max(joint for joint in joints if joint < position)
    stop = min(joint for joint in joints if joint >= position)
    return [word for word in words if start <= word.start < stop]


def _blank(found: re.Match[str]) -> str:
    return " " * len(found[0])


def _as_asked(word: _Word, stems: Sequence[str]) -> _Word:
    """ "Irregular" as the opposite of "regular", where that was asked about."""
    root = _OPPOSING_PREFIX.sub("", word.stem)
    opposes = word.stem not in stems and len(root) > 4 and root in stems
    return word._replace(stem=root, opposed=True) if opposes else word

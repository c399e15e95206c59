"""The grade that a text declares, on any scale. A later grade replaces it, an explanation never.

The text may quote a response and its gold answer, which are often numbers or letters too.
"""

import re
from collections.abc import Callable, Iterator, Sequence
from enum import IntEnum, auto

from medtasks.replies.answer import answer_of
from medtasks.replies.conclusions import is_in_summing_up, is_supposed
from medtasks.replies.declaration import Declaration, standing
from medtasks.replies.line import Kind, Line
from medtasks.replies.markup import NEXT_ITEM, pattern
from medtasks.replies.mentions import Mention, before
from medtasks.replies.structure import lines_of
from medtasks.replies.verdicts import Verdict, verdict_on

NUMBER = r"(?<![\d.A-Za-z])-?\d{1,9}(?:\.\d{1,9})?(?![\dA-Za-z]|\.\d)"

# A grade ends its clause or takes a copula; other numbers count days, doses or texts.
_ENDS = r"""(?=[)\]>」』"']{0,2}(?:\ ?(?:$|[\n.,;:!。、(<}\-–—]|because|since|as\b|points?)
    |\ (?-i:[A-Z][a-z]*\b)
    |点|です|だ|で[あし]|と(?:判断|評価|考|思|し|な|言)|に(?:な|相当|該当)|程度|が(?:妥当|適切)))"""
_OR = r"(?:\ ?(?:or|to|and|[~〜/]|から?|または)\ ?|[-–])"
_OPENING = r"""[(\[<「"']{0,2}"""
_INSET = "\t"  # starts a line that is an entry of a list
_GRADE = r"""(?:\b(?:grade|score|mark|rating|verdict|judge?ment|similarity)
    |類似[度性]|スコア|評価|判定|评分|得分|分数)"""
_FOR_THIS = (
    r"(?:\ (?:for|of)\ (?:the|this)(?:\ (?:given|model's))?\ (?:response|answer|reply|list))?"
)
_OUTCOME = r"(?:result|decision|evaluation|assessment|conclusion|output)"
_ANSWER = r"(?:\banswer|答え|回答|答案)"
_SET_OFF = rf"""(?:\ ?\([^()\n]{{0,30}}\))?["'\]】>]?\ ?(?:[:=\n]|[-–—]\ |(?<=[\]】>]))
    \s{{0,3}}{_OPENING}\Z"""
_FINAL = pattern(
    rf"""(?:final\ {_GRADE}{_FOR_THIS}(?:\ is)?|final\ (?:(?P<answer>answer)|{_OUTCOME})(?=:)
    |最[終终](?:的な)?\w{{1,3}})
    [\s:は]{{0,4}}{_OPENING}\Z"""
)
_LABEL = pattern(
    rf"""(?:^|\n|[.!。]\ ?|(?P<inset>{re.escape(_INSET)}))[\[【<]?
    (?:(?:the|my|your|overall)\ ){{0,2}}
    (?:{_GRADE}(?:\ {_GRADE})?|{_OUTCOME}){_FOR_THIS}{_SET_OFF}"""
)
_ANSWER_LABEL = pattern(rf"(?:^|\n)[\[【]?{_ANSWER}{_SET_OFF}")
_IN_PROSE = pattern(rf"(?:{_GRADE}|\b(?:rate|give|assign|award))[^\d\n.。]{{0,25}}\n?{_OPENING}\Z")
_GRADE_IS = pattern(rf"{_GRADE}{_FOR_THIS}(?:\ is|:)\ {_OPENING}\Z")
_ANSWER_IN_PROSE = pattern(rf"{_ANSWER}[^\d\n.。]{{0,25}}\n?{_OPENING}\Z")
_OF_A_RESPONSE = pattern(
    r"\b(?:respon[sd]\w+|reply|reference|candidate|model|predicted|gold|key|incorrect|wrong)\b"
)
_ECHOES_THE_PROMPT = pattern(r"(?:^|\n)response:")
_QUOTED = pattern(
    rf"""(?:\b(?:reference|gold|key|target|truth|response|reply|prediction|answers?|count)
        (?:(?:\ given|\ provided)?\ (?:is|was|of|should\ be)|:)
      | 's\ (?:\w+\ )?answer(?::|\ is)
      | \b(?:says|said|state[sd]|answer(?:s|ed)|chose|chooses|select(?:s|ed)|picked|expect(?:s|ed)
          |option|type|stage)
    )\s{{1,2}}{_OPENING}\Z | (?:テキスト|文|text\ |sentence\ )\Z"""
)
_OF_SOMETHING_ELSE = pattern(
    r"\b(?:maximum|highest|lowest|perfect|full|confidence)(?:\ \w+){0,2}(?:\ is|\ of|:)\s{1,2}\Z"
)
_DENIED = pattern(
    r"(?:\bnot|n't|\bcannot)\ (?:give|rate|assign|award|get|earn|deserve|merit|be)\b[^\n.,;:]*\Z"
)
_DESCRIBED = pattern(rf"\b(?:is|are|was|were|shows?|has)\ {_OPENING}\Z")
_HAS_A_LABEL = pattern(rf"(?:^|\n){_GRADE}:")
_TURN = r"""(?:wait|actually|on\ (?:second\ thoughts?|reflection)|correction|sorry|revised|corrected
    |訂正|更正)"""
_RETRACTS = pattern(
    rf"""(?:[.!?。\n]\ ?)(?:(?:but|no),?\ )?{_TURN}
    (?:[\s,.:!、。\-–—]|no\b|it(?:'s|\ is|\ should\ be)|{_GRADE}[^\d\n.。]{{0,15}}
      |the\b|my\b|I\ (?:would\ )?(?:give|rate)[^\d\n.。]{{0,15}}){{0,9}}\Z"""
)
_STARTS_LINE = pattern(rf"(?:^|\n){_OPENING}\Z")
_STARTS_SENTENCE = pattern(r"[.!]\ \Z")
_ENDS_LINE = pattern(r"""[)\]」"']{0,2}(?:点|です)*[.。!]?\ *(?:\n|$)""")
_NEXT_ITEM = re.compile(rf"\n(?:{NEXT_ITEM}|(?:テキスト|Text )1 ?:)")
_EXPLANATION = pattern(r"\b(?:explanation|reason(?:s|ing)?|rationale|justification)\ ?[:\n]")
_REVISION = pattern(rf"(?:\n|[.!]\ )(?:final\ {_GRADE}|{_TURN}\b)")


class _Weight(IntEnum):
    UNDECLARED = auto()
    ANSWER_IN_PROSE = auto()  # "the answer is 1"
    IN_PROSE = auto()  # "I would give it a 1"
    SUMMING_UP = auto()  # "So the score is 1"
    ANSWER = auto()  # "Answer: 1", which is also how a prompt gives the gold answer
    IN_A_LIST = auto()  # "- Score: 1", which may be of one entry among several
    ALONE = auto()  # on a line of its own, or opening the text
    LABELLED = auto()
    FINAL = auto()


def grading_text(verdict: str) -> str:
    """As plain lines, with each field and cell after its name, and without a list's numbers."""
    lines = lines_of(answer_of(verdict))
    is_list = sum(bool(line.number and line.text) for line in lines) > 1
    return "\n".join(text for line in lines for text in _as_text(line, is_list))


def _as_text(line: Line, is_list: bool) -> Iterator[str]:
    if line.kind is Kind.FIELD:
        yield f"{line.lead}: {' '.join(line.text.split())}"
    elif line.kind is Kind.ROW:
        yield from (_INSET + text for text in (line.text, *map(": ".join, line.cells)))
    elif re.search(r"\d", line.marker) and not (is_list and line.number and line.text):
        yield (line.marker + line.text).strip()  # "0. The response…" opens with its grade
    else:
        yield _INSET * bool(line.marker or line.depth) + line.text


def declared_grade(
    text: str, grade: str, meaning: Callable[[str], str], *, may_infer: bool = True
) -> str | None:
    """The `meaning` of the one grade that stands. `grade` is a pattern for any on the scale.

    Where none is declared, it may be inferred from the only one that the text names.
    """
    # A model without a chat template often goes on to make up the next item, and grade that.
    found = list(_declarations(_NEXT_ITEM.split(text, maxsplit=1)[0], grade, meaning))
    if not any(each.weight >= _Weight.ALONE for each in found):
        found = list(_declarations(text, grade, meaning))
    # What a labelled grade fails to say is not guessed from the explanation beside it.
    may_infer = may_infer and not _HAS_A_LABEL.search(text)
    return _only([each for each in found if may_infer or each.weight > _Weight.UNDECLARED])


def number_after(text: str, label: str) -> str | None:
    """The number that stands after this label, where a text gives several, as in "A: 8, B: 2"."""
    explained = found.start() if (found := _EXPLANATION.search(text)) else len(text)
    declarations: list[Declaration] = []
    for each in pattern(rf"{label}\s{{0,2}}{_OPENING}{_run(NUMBER)}").finditer(text):
        left = before(text, each.start())
        is_final = bool(declarations and _REVISION.search(left))
        opens_line = not re.search(r"[a-z]{2}", left.rpartition("\n")[2])
        weight = 4 * is_final + 2 * (each.start() < explained) + opens_line
        numbers = frozenset(str(float(n)) for n in re.findall(NUMBER, each["run"]))
        declarations.append(Declaration(numbers, weight, is_final))
    return _only(declarations)


def _run(grade: str) -> str:
    """A grade, or the two between which the text hedges."""
    return rf"""(?P<run>(?:{grade})
        (?:{_OR}(?:{grade})|(?:[,、]|\ [-–])\ ?(?:{grade}){_ENDS}|{_ENDS}))"""


def _only(found: Sequence[Declaration]) -> str | None:
    grades = standing(found) if found else frozenset()
    return next(iter(grades)) if len(grades) == 1 else None


def _declarations(text: str, grade: str, meaning: Callable[[str], str]) -> Iterator[Declaration]:
    is_of_a_response = bool(_OF_A_RESPONSE.search(text))
    is_an_echo = bool(_ECHOES_THE_PROMPT.search(text))
    has_graded = False
    for found in pattern(_run(grade)).finditer(text):
        grades = frozenset(meaning(each[0]) for each in pattern(grade).finditer(found["run"]))
        mention, left = Mention(*found.span(), grades, by_letter=True), before(text, found.start())
        if has_graded and _RETRACTS.search(left):
            weight: _Weight | None = _Weight.FINAL
        elif _ANSWER_LABEL.search(left):
            weight = None if is_an_echo else _Weight.ANSWER
        else:
            weight = _set_apart(text, mention, is_of_a_response)
            weight = weight or _in_prose(text, mention, is_of_a_response)
        if weight:
            has_graded |= weight > _Weight.UNDECLARED
            is_final = weight in (_Weight.SUMMING_UP, _Weight.LABELLED, _Weight.FINAL)
            yield Declaration(grades, weight, is_final)


def _set_apart(text: str, mention: Mention, is_of_a_response: bool) -> _Weight | None:
    left, own = before(text, mention.start), text[mention.start : mention.end]
    if (final := _FINAL.search(left)) and not left[: final.start()].endswith("'s "):
        may_be_quoted = final["answer"] and is_of_a_response  # as a response's \boxed{} is
        weight = _Weight.ANSWER if may_be_quoted else _Weight.FINAL
        return None if is_supposed(text, mention) else weight
    if label := _LABEL.search(left):
        return _Weight.IN_A_LIST if label["inset"] else _Weight.LABELLED
    if _STARTS_LINE.search(left) and not _is_quoted(left):
        if _ENDS_LINE.match(text, mention.end):
            return _Weight.ALONE
        if "\n" not in left:  # "1. The response…" may be a list of one point
            return _Weight.IN_PROSE if text.startswith("1. ") else _Weight.ALONE
    is_a_sentence = _STARTS_SENTENCE.search(left) and _ENDS_LINE.match(text, mention.end)
    return _Weight.ALONE if is_a_sentence and own.isalpha() else None


def _is_quoted(left: str) -> bool:
    quoted = _QUOTED.search(left) and not _GRADE_IS.search(left)
    return bool(quoted or _OF_SOMETHING_ELSE.search(left))


def _in_prose(text: str, mention: Mention, is_of_a_response: bool) -> _Weight | None:
    left, own = before(text, mention.start), text[mention.start : mention.end]
    if is_supposed(text, mention) or verdict_on(text, mention) in (Verdict.DOUBTED, Verdict.OPEN):
        return None
    if _DENIED.search(left):
        return None
    if _ANSWER_IN_PROSE.search(left) and not is_of_a_response:
        return _Weight.ANSWER_IN_PROSE
    is_a_word = len(own) > 1 and own[0].isalpha()  # which no response has for its answer
    if _is_quoted(left) and not is_a_word:
        return None
    if _IN_PROSE.search(left):
        return _Weight.SUMMING_UP if is_in_summing_up(text, mention) else _Weight.IN_PROSE
    if is_a_word:
        return _Weight.UNDECLARED if own.isupper() else None
    return None if is_of_a_response and _DESCRIBED.search(left) else _Weight.UNDECLARED

"""Finding the answer to an open question in its sentence, label or JSON."""

import re
from collections.abc import Iterator, Sequence
from itertools import takewhile
from typing import NamedTuple

from medtasks.replies.announcements import labels_in
from medtasks.replies.answer import answer_of
from medtasks.replies.answer_fields import answer_fields
from medtasks.replies.clauses import (
    is_bare,
    is_explanation,
    is_remark,
    named_part,
    sentences_of,
    start_of_complement,
    withholds,
)
from medtasks.replies.echoes import split_at_loop
from medtasks.replies.line import Kind
from medtasks.replies.markup import NEXT_ITEM, pattern, undecorated
from medtasks.replies.meaning.asked import Asked
from medtasks.replies.meaning.terms import kind_of
from medtasks.replies.refusal import declines, is_refusal
from medtasks.replies.structure import lines_of

LISTED = "、"  # joins the names of a list, however it was laid out

_LONGEST_ANSWER, _MOST_SENTENCES = 16_000, 60
_MOST_DECLARATIONS = 2  # a second is a change of mind, and a third a list of guesses
_MOST_TERMS_IN_A_NAME = 4
_DIAGNOSIS = pattern(
    r"""(?:^|\b(?:the|my|our)\ )(?P<final>final\ )?
    (?:(?:most\ )?(?:likely|probable|primary|leading|correct)\ )?(?:diagnosis|impression|conclusion)
    (?:\ (?:for|based|given|in|here|of)\b[^.:,]{0,100}?)?
    (?:\ ?:|\ (?:is|was|[cw]ould\ be)\b:?)\s*"""
)
_RETRACTS = pattern(
    r"""^(?:(?:but|no|hmm),?\ )?
    (?:wait|actually|correction|on\ (?:second\ thoughts?|reflection))\b\W*"""
)
_SUMS_UP = pattern(r"^(?:therefore|thus|hence|so|overall|in\ (?:summary|conclusion))\b")
_REFERS_BACK = pattern(r"^(?:it|its|they|their|this|these|such)\b")
_CLAUSE_START = re.compile(r"[,;] |\bbut ")
_NAMES_IT = pattern(r"(?:it|this|these|they)\ (?:is|are)(?:\ \S+){1,4}")
_BOLD = re.compile(r"\*\*([^*\n]{1,200})\*\*(?!:)")
_NEXT_ITEM = re.compile(NEXT_ITEM)


class OpenAnswer(NamedTuple):
    statement: str  # the sentence that answers, with any further names that are listed after it
    start: int  # where the answer begins in that, after the words that lead up to it
    after: Sequence[str]  # the sentences that follow
    whole: str  # all its sentences, for a gold answer that is several sentences long
    is_declared: bool

    @property
    def text(self) -> str:
        return self.statement[self.start :].strip(" .")

    def __str__(self) -> str:
        return self.text


def read_open_answer(reply: str, question: str = "") -> OpenAnswer | None:
    """None for a refusal, and where the response says nothing beyond the question."""
    answer, asked = answer_of(reply), Asked.of(question)
    if len(answer) > 2 * _LONGEST_ANSWER:
        answer = f"{answer[:_LONGEST_ANSWER]}\n{answer[-_LONGEST_ANSWER:]}"
    answer = "".join(split_at_loop(answer))
    sentences = list(_sentences(answer, asked))
    declared = _declared(sentences, asked)
    if not declared and is_refusal(answer):
        return None
    whole = "\n".join(sentences[:_MOST_SENTENCES])
    sentences = (declared or sentences)[:_MOST_SENTENCES]
    bold = [name for name in map(undecorated, _BOLD.findall(answer)) if not name.endswith(":")]
    telling = [n for n, sentence in enumerate(sentences) if _tells(sentence, asked)]
    if not telling:
        return None
    position = telling[0] if declared else _answering(sentences, telling, asked, bold)
    position = next((n for n in reversed(telling) if _retracts(sentences[n], asked)), position)
    first, *rest = sentences[position:]
    first = _RETRACTS.sub("", first)
    start = start_of_complement(first, asked, bold)
    listed = _listed_after(first, start, rest, asked)
    statement = LISTED.join(map(named_part, [first, *listed])) if listed else first
    return OpenAnswer(statement, start, rest[len(listed) :], whole, bool(declared))


def _sentences(answer: str, asked: Asked) -> Iterator[str]:
    lines = lines_of(answer)
    if field := next(answer_fields(lines), ""):
        yield from sentences_of(f"Answer: {field}")
        return
    fields = [line for line in lines if line.kind is Kind.FIELD]
    # A field may be named for what was asked: {"organ": "liver", "confidence": 0.9}.
    lines = [line for line in fields if not asked.news_in(line.lead)] or lines
    has_begun = False
    for line in lines:
        if has_begun and _NEXT_ITEM.match(line.text):
            return
        is_title = line.kind is Kind.HEADING and not line.text.endswith(":")
        titled = f"{line.text}:"
        text = titled if is_title and _label_ends(titled) == [len(titled)] else line.text
        for sentence in sentences_of(text or line.marker):
            if not asked.is_echoed_by(sentence):
                has_begun = True
                yield sentence


def _label_ends(sentence: str) -> list[int]:
    return [*labels_in(sentence), *(label.end() for label in _DIAGNOSIS.finditer(sentence))][:1]


def _declared(sentences: Sequence[str], asked: Asked) -> list[str]:
    """All from the label on. A later answer replaces an earlier, but a later diagnosis explains."""
    final, other = [], []
    for number, sentence in enumerate(sentences):
        diagnosis = _DIAGNOSIS.search(sentence)
        ends = [*labels_in(sentence), *([diagnosis.end()] if diagnosis and diagnosis[1] else [])]
        final += [(number, end) for end in ends]
        other += [(number, diagnosis.end())] if diagnosis else []
    labelled = [
        (number, text)
        for number, end in final or other[:1]
        if (text := sentences[number][end:].strip(" :")) or sentences[number + 1 : number + 2]
        if not withholds(_CLAUSE_START.split(sentences[number][:end])[-1], asked)
    ]
    if len(answers := dict.fromkeys(text.lower() for _, text in labelled)) > _MOST_DECLARATIONS:
        return [" or ".join(list(answers)[:_MOST_SENTENCES])]
    return [*filter(None, [labelled[-1][1]]), *sentences[labelled[-1][0] + 1 :]] if labelled else []


def _tells(sentence: str, asked: Asked) -> bool:
    is_aside = sentence.endswith((":", "?")) or (declines(sentence) and " but " not in sentence)
    return not is_aside and bool(asked.news_in(sentence) or asked.is_picked_from(sentence))


def _retracts(sentence: str, asked: Asked) -> bool:
    turn = _RETRACTS.match(sentence)
    return bool(turn and 0 < len(asked.news_in(sentence[turn.end() :])) <= _MOST_TERMS_IN_A_NAME)


def _answering(
    sentences: Sequence[str], telling: Sequence[int], asked: Asked, bold: Sequence[str]
) -> int:
    """The first sentence, unless that only describes, and a later one answers the question."""
    first = sentences[telling[0]]
    if is_bare(named_part(first)) or asked.is_taken_up_by(first) or any(b in first for b in bold):
        return telling[0]
    is_plain = len(asked.news_in(named_part(first))) <= _MOST_TERMS_IN_A_NAME
    for number in telling[1:]:
        sentence = sentences[number]
        is_stressed = len(bold) == 1 and bold[0] in sentence
        if asked.is_taken_up_by(sentence) and not _REFERS_BACK.match(sentence):
            return number
        if not is_plain and (
            is_stressed or _SUMS_UP.match(sentence) or _NAMES_IT.fullmatch(sentence)
        ):
            return number
    return telling[0]


def _listed_after(first: str, start: int, rest: Sequence[str], asked: Asked) -> list[str]:
    """The further names. One that reads like a sentence does not end a long list."""
    block = list(takewhile(lambda each: not each.endswith(":") and not is_remark(each), rest))
    names = [each for each in block if _is_another_name(first, start, each, asked)]
    bare = [each for each in block if each in names or is_bare(named_part(each))]
    if len(bare) > max(len(block) / 2, _MOST_TERMS_IN_A_NAME):
        return block
    return list(takewhile(names.__contains__, block))


def _is_another_name(first: str, start: int, sentence: str, asked: Asked) -> bool:
    """Whether it gives another name: bare, in the first one's words, or of the first one's kind."""
    name = named_part(sentence)
    own = set(asked.news_in(name)) - set(asked.news_in(first))
    if is_explanation(sentence) or not own:
        return False
    # After a whole sentence, short lines are more often its reasons.
    if is_bare(name) and (is_bare(named_part(first)) or not first.endswith(".")):
        return ":" not in sentence or ":" in first
    rivals = set(map(kind_of, asked.news_in(first[start:]))) - {None}
    is_parallel = sentence.split()[:3] == first.split()[:3] and len(own) <= _MOST_TERMS_IN_A_NAME
    return is_parallel or all(kind_of(term) in rivals for term in own)

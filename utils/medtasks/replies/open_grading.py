"""Setting an open answer against the gold answer. A miss is better than a false point."""

import re
from collections.abc import Iterator
from enum import Enum
from functools import lru_cache

from medtasks.replies.clauses import (
    attachments_in,
    explanations_in,
    is_bare,
    is_explanation,
    named_part,
)
from medtasks.replies.markup import pattern, plain_text
from medtasks.replies.meaning.asked import Asked
from medtasks.replies.meaning.names import is_named, name_of
from medtasks.replies.meaning.terms import (
    NOT,
    OR,
    Terms,
    contradicts,
    key_of,
    kind_of,
    terms_of,
    vocabulary,
)
from medtasks.replies.open_answer import LISTED, OpenAnswer

_MOST_ENDS = 8
_MOST_TERMS_IN_A_NAME = 5
_CODE_AND_NAME = re.compile(r"[\w-]{1,4} - (\D.*)")  # us - ultrasound
_ALTERNATIVE = pattern(r",?\ (?:or|versus|vs\.?)\ |(?<=[a-z]{2})\ ?/\ ?(?=[a-z]{3})")
_SEPARATOR = pattern(r"[,;/、]|\ (?:and|or)\ ")
_PERHAPS = r"(?:possibly|perhaps|maybe|alternatively|potentially|less\ likely)"
_HEDGE = pattern(
    rf"""(?:^|[(\n:;–—-])\ ?(?:{_PERHAPS}|otherwise|or\ else|if\ not)\b(?!\ (?:due|caused|from))
    |(?:^|[\n:;–—-])\ ?or\b | \bor\ {_PERHAPS}\b | \b(?:could|may|might)\ (?:also|equally|instead)
    \ (?:be|represent)\b(?!\ \w+ed\b) | \b(?:also|equally)\ (?:possible|likely)\b
    |(?:\n|\bbut\b|\b(?:al)?though\b|\bhowever\b),?\ ?(?:it|this|they)\ (?:could|may|might)\ be\b
        (?!\ (?:\w+ed|seen|helpful|necessary|useful|important|due)\b)
    | ^[^\n]*\b(?:cannot|can't)\ be\ (?:excluded|ruled\ out) | \bcan(?:no|')t\ (?:tell|decide)"""
)
_OTHER_GUESSES = pattern(
    r"\b(?:other|alternative)\ (?:possib|option|candidate|guess|answer)|\bdifferentials?\b"
)
_CLAUSE_END = pattern(r"[,;:()\n—]|\ [-–]\ |\bbut\b")
_ENTRY_END = pattern(r"[,;/]|\ (?:[-–]|with|and|or)\ ")
_FEWEST_GUESSES = 5  # fewer pieces may as well be a description


class Outcome(Enum):
    RIGHT = "right"
    WRONG = "wrong"
    UNDECIDED = "undecided"  # the rule can neither accept nor contradict it


def grade_open_answer(answer: OpenAnswer | None, gold: str, question: str = "") -> Outcome:
    target = _Gold.of(gold, question)
    if answer is None or not target.forms:
        return Outcome.WRONG
    if target.is_written_out_by(answer.whole):
        return Outcome.RIGHT
    after = "".join(f"\n{sentence}" for sentence in answer.after)
    for start in dict.fromkeys([answer.start, 0]):
        text = answer.statement[start:]
        for end, added in _ends_of(text):
            if target.is_given_by(text[:end]) and not target.is_rivalled_by(added):
                glosses = (each.removeprefix("or ") for each in name_of(text[:end]).asides)
                asides = [*glosses, text[end:]]
                rest = "(".join(["", *asides]) + after
                hedges = any(map(_is_a_list, asides)) or _HEDGE.search(rest)
                guesses = not answer.is_declared and _OTHER_GUESSES.search(rest)
                denies = any(map(target.is_denied_by, _CLAUSE_END.split(rest)))
                return Outcome.WRONG if hedges or guesses or denies else Outcome.RIGHT
    return Outcome.WRONG if target.is_contradicted_by(answer.text) else Outcome.UNDECIDED


def _ends_of(text: str) -> Iterator[tuple[int, str]]:
    """Where its name may end, the furthest first, and what is added before any explanation."""
    yield len(text), ""
    if LISTED not in text:
        explanations = [*explanations_in(text)[:_MOST_ENDS], len(text)]
        for end in sorted([*explanations[:-1], *attachments_in(text)[:_MOST_ENDS]], reverse=True):
            yield end, text[end : next(each for each in explanations if each >= end)]


def _is_a_list(aside: str) -> bool:
    """Unless it opens as an explanation does: "which has …", "because of …"."""
    entries = [entry.strip() for entry in _ENTRY_END.split(aside) if entry.strip()]
    names = sum(map(is_bare, entries))
    return names >= _FEWEST_GUESSES and not is_explanation(entries[0].lstrip(" :–—"))


class _Gold:
    def __init__(self, gold: str, question: str) -> None:
        self._asked, self._text = Asked.of(question), plain_text(gold)
        self._names = list(_names_in(self._text))
        forms = (terms_of(form) for name in self._names for form in name_of(name).as_gold)
        # Where the question holds the whole answer, that answer's words cannot count as repeated.
        self.forms = list(filter(None, (self._asked.news_of(terms) or terms for terms in forms)))

    @staticmethod
    @lru_cache(maxsize=256)
    def of(gold: str, question: str) -> "_Gold":
        return _Gold(gold, question)

    def is_written_out_by(self, whole: str) -> bool:
        is_long = "\n" in self._text or ". " in self._text
        return is_long and self._asked.news_in(whole) == self._asked.news_in(self._text)

    def is_given_by(self, text: str) -> bool:
        """Two names of one thing are no hedge: "nummular or discoid eczema" may be one answer."""
        alternatives = _ALTERNATIVE.split(text)
        return self._is_named_by(text) or all(map(self._is_named_by, alternatives))

    def _is_named_by(self, text: str) -> bool:
        name = name_of(text)
        # "Liver (spleen)" is two guesses, and "liver (left lobe)" is not.
        if any(self._is_rival(gloss) for gloss in name.asides) and not self._is(name.whole):
            return False
        return any(map(self._is, name.as_said)) or any(is_named(text, n) for n in self._names)

    def _is(self, text: str) -> bool:
        return any(key_of(self._news(text, form)) == key_of(form) for form in self.forms)

    def _news(self, text: str, form: Terms) -> Terms:
        """To a question on the plane, "an axial CT of the chest" says no more than "axial"."""
        kept = [term for term in form if not self._asked.news_of((term,))]
        news, facets = self._asked.news_of(terms_of(text), kept), vocabulary().facets
        asked_for = {kind_of(term) or "" for term in form}
        others = facets if asked_for <= facets else {"modality"}
        # An organ may say which head or neck is meant.
        others = (others | {"organ"} if asked_for <= facets - {"region"} else others) - asked_for
        return tuple(term for term in news if kind_of(term) not in others)

    def _is_rival(self, gloss: str) -> bool:
        news = self._asked.news_in(gloss)
        is_another = gloss.lower().startswith("or ") and not self._is(gloss[3:])
        return is_another or (all(map(kind_of, news)) and contradicts(news, self.forms[0]))

    def is_rivalled_by(self, added: str) -> bool:
        news = self._asked.news_in(added)
        is_long = len(news) > 2 * _MOST_TERMS_IN_A_NAME
        return is_long or OR in news or NOT in news or contradicts(news, self.forms[0])

    def is_denied_by(self, clause: str) -> bool:
        """As by "which is not seen", "no nucleolus" or "the nucleolus or another"."""
        news, form = self._asked.news_in(clause), self.forms[0]
        others = [term for term in news if term not in form]
        said = {term.removeprefix(NOT) for term in news}
        negates = any(NOT + term in others for term in form) and said >= set(form)
        return negates or others == [NOT] or (others[:1] == [OR] and said >= set(form))

    def is_contradicted_by(self, text: str) -> bool:
        """A sentence is never contradicted, since it may hold more than one thing of a kind."""
        name = named_part(text)
        news, form = self._asked.news_in(name), min(self.forms, key=len)
        guesses = _SEPARATOR.split(name)
        if (OR in news or len(guesses) > 2) and any(map(self._is_named_by, guesses[:_MOST_ENDS])):
            return True
        if max(len(news), len(form)) > _MOST_TERMS_IN_A_NAME:
            return False
        negates = [any(term[0] == NOT for term in terms) for terms in (news, form)]
        is_short_of_it = not set(form) <= set(news) and contradicts(news, form)
        return is_short_of_it or (negates[0] != negates[1] and NOT in (*news, *form))


def _names_in(gold: str) -> Iterator[str]:
    """The gold answer, whole and without its explanations; and each alternative that it allows."""
    for answer in dict.fromkeys([*gold.split("#"), gold]):
        lines = [line.strip() for line in answer.split("\n") if line.strip()]
        coded = _CODE_AND_NAME.fullmatch(answer.strip())
        named = coded[1] if coded else ", ".join(map(_without_explanation, lines))
        yield from dict.fromkeys([named, ", ".join(lines)])
        outside = name_of(named).plain
        if len(outside.split()) <= _MOST_TERMS_IN_A_NAME and "," not in outside:
            alternatives = _ALTERNATIVE.split(outside)
            yield from alternatives if len(alternatives) > 1 else ()


def _without_explanation(line: str) -> str:
    """Only what a mark sets off, since "cells that divide" is more than "cells"."""
    ends = [end for end in explanations_in(line) if re.match(r",| [-–]|—", line[end:])]
    head, tail = (line[: ends[0]], line[ends[0] :]) if ends else (line, "")
    splits_a_term = terms_of(head) + terms_of(tail) != terms_of(line)  # Periodic acid - Schiff
    return head if is_bare(head) and not splits_a_term else line

"""What an open question already says, so that an answer gains and loses nothing by repeating it."""

import re
from collections import Counter
from collections.abc import Collection
from functools import lru_cache
from itertools import pairwise

from medtasks.replies.meaning.terms import NOT, OR, Terms, kind_of, terms_of, vocabulary
from medtasks.replies.meaning.words import words_of
from medtasks.replies.question import Question

_ASKING = frozenset(words_of("what where how why many much name identify describe type kind"))
_ALTERNATIVES = re.compile(r"(?:[\w-]+, ?){0,9}[\w-]+,? or (?:the |an? )?[\w-]+", re.IGNORECASE)
_LONGEST_QUESTION = 1000


class Asked:
    def __init__(self, question: str) -> None:
        asking = Question(question).asking[-_LONGEST_QUESTION:]
        self._terms = terms_of(asking)
        kinds = Counter(map(kind_of, set(self._terms)))
        # "Kidney or liver?": to name one of these is to answer.
        offered = {term for words in _ALTERNATIVES.findall(asking) for term in _offered(words)}
        offered |= {term for term in self._terms if kind_of(term) and kinds[kind_of(term)] > 1}
        self._said = {term for term in self._terms if term[0] != NOT} - offered - {OR}
        self._topic = self._said - vocabulary().framing - _ASKING
        self._pairs = set(pairwise(self._terms))

    @staticmethod
    @lru_cache(maxsize=256)
    def of(question: str) -> "Asked":
        return Asked(question)

    def news_of(self, terms: Terms, kept: Collection[str] = ()) -> Terms:
        """A side is repeated only together with its noun, as "left section" is."""
        framing = vocabulary().framing
        return tuple(
            term
            for term, following in zip(terms, (*terms[1:], ""), strict=False)
            if term in kept
            or not (term in framing or term in self._said)
            or (kind_of(term) == "side" and (term, following) not in self._pairs)
        )

    def news_in(self, text: str) -> Terms:
        return self.news_of(terms_of(text))

    def is_picked_from(self, sentence: str) -> bool:
        """Whether it is a few of the question's own words, which may be the answer."""
        terms = set(terms_of(sentence))
        return bool(terms & self._topic) and len(terms - vocabulary().framing) <= len(self._topic)

    def is_echoed_by(self, sentence: str) -> bool:
        terms = terms_of(re.sub(r"^(?:Question|Q): ?", "", sentence))
        return len(terms) > 1 and terms == self._terms

    def is_taken_up_by(self, sentence: str) -> bool:
        shared = self._said.intersection(terms_of(sentence))
        return bool(self._topic) and self._topic <= shared and len(shared) > 1

    def is_about(self, subject: str) -> bool:
        """Whether these words only lead up to an answer, as "The CT of this patient" does."""
        terms, known = terms_of(subject), vocabulary()
        news = [term for term in self.news_of(terms) if kind_of(term) not in known.facets]
        takes_it_up = not self._topic.isdisjoint(terms) or not known.framing.isdisjoint(terms)
        return not news or (takes_it_up and not any(map(kind_of, news)))


def _offered(alternatives: str) -> Terms:
    """The first word may still be the question's own: "Which is abnormal, heart or lung?"."""
    terms = terms_of(alternatives)
    is_own = "," in alternatives and terms and kind_of(terms[0]) != kind_of(terms[-1])
    return terms[1:] if is_own and kind_of(terms[-1]) else terms

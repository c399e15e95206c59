"""The terms of a text: its telling words, with synonyms as one and negation bound to its word."""

from collections.abc import Iterator, Sequence
from functools import cache, lru_cache
from pathlib import Path
from typing import NamedTuple

import yaml

from medtasks.replies.meaning.words import is_number, words_of

Terms = tuple[str, ...]

NOT, OR = "¬", "or"
_NEGATIONS = frozenset({"no", "not", "without", "never", "neither", "nor"})
_LONGEST_PHRASE = 12


class Vocabulary(NamedTuple):
    synonyms: dict[Terms, Terms]
    kinds: dict[str, str]  # by term. Two terms of one kind exclude each other
    qualifiers: frozenset[str]  # the kinds that narrow a name
    facets: frozenset[str]  # the kinds that each describe any image, whatever the others say
    grammar: frozenset[str]
    framing: frozenset[str]


@cache
def vocabulary() -> Vocabulary:
    file = yaml.safe_load(Path(__file__).with_name("vocabulary.yaml").read_text(encoding="utf-8"))
    synonyms: dict[Terms, Terms] = {}
    for group in file["synonyms"]:
        phrases = [tuple(words_of(phrase)) for phrase in group.split(",")]
        synonyms |= dict.fromkeys(phrases, tuple(_preferred(phrases[0], synonyms)))

    def listed(words: str) -> frozenset[str]:
        return frozenset(_preferred(words_of(words.replace(" ", ", ")), synonyms))

    kinds = file["qualifiers"] | file["facets"] | file["things"]
    return Vocabulary(
        synonyms,
        {term: kind for kind, words in kinds.items() for term in listed(words)},
        frozenset(file["qualifiers"]),
        frozenset(file["facets"]),
        listed(file["grammar"]),
        listed(file["framing"]),
    )


def _preferred(words: Sequence[str], synonyms: dict[Terms, Terms]) -> Iterator[str]:
    start = 0
    while start < len(words):
        ends = range(min(start + _LONGEST_PHRASE, len(words)), start, -1)
        end = next((end for end in ends if tuple(words[start:end]) in synonyms), start + 1)
        phrase = tuple(words[start:end])
        yield from synonyms.get(phrase, phrase)
        start = end


@lru_cache(maxsize=4096)
def terms_of(text: str) -> Terms:
    """In their order. What is negated starts with `NOT`, which stands alone in "not seen"."""
    known = vocabulary()
    terms, negated = [], False
    for word in _preferred(words_of(text), known.synonyms):
        if word in _NEGATIONS:
            negated = True
        elif word not in known.grammar and not (negated and word in known.framing):
            terms.append(NOT * negated + word)
            negated = False
    return (*terms, NOT) if negated else tuple(terms)


def kind_of(term: str) -> str | None:
    return "number" if is_number(term) else vocabulary().kinds.get(term)


def key_of(terms: Sequence[str]) -> Terms:
    """The same in any order, unless that carries meaning, as in "left-to-right shunt"."""
    characters = "".join(term for term in terms if not term.isascii() and term[0] != NOT)
    words = list(dict.fromkeys(term for term in terms if term.isascii() or term[0] == NOT))
    kinds = [kind for kind in map(kind_of, words) if kind in ("number", *vocabulary().qualifiers)]
    is_ordered = len(set(kinds)) < len(kinds) or "due" in words
    return (*(words if is_ordered else sorted(words)), *filter(None, [characters]))


def contradicts(said: Sequence[str], gold: Sequence[str]) -> bool:
    """Whether it negates a term of the gold answer, or has another of that term's kind."""
    others = set(said) - set(gold)
    opposites = {term.removeprefix(NOT) if term[0] == NOT else NOT + term for term in gold}
    return bool(
        others & opposites or (set(map(kind_of, others)) & set(map(kind_of, gold))) - {None}
    )

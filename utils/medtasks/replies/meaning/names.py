"""When two names are the same: equal as wholes, never one inside the other."""

import re
from functools import lru_cache
from typing import NamedTuple

from medtasks.base.unicode import nfkc
from medtasks.replies.markup import pattern
from medtasks.replies.meaning.terms import Terms, key_of, kind_of, terms_of, vocabulary

# "Drug reaction with … (DRESS) syndrome": the last word goes with the abbreviation.
_BRACKETS = re.compile(
    r"[(\[【]((?:[^()\[\]【】]|\([^()]{1,99}\)){2,400})[)\]】](?:(?<=[A-Z]{3}\)) [Ss]yndrome\b)?"
)
_ADJECTIVE = pattern(
    r"(?:[a-z]{2,20}-)?[a-z]{3,30}(?:al|ic|ive|ous|ed|ary|ory|ar|ile|ing|[ae]nt|une|ian)"
    r"|\w{1,12}性"
)
_TYPE = pattern(r"(?:type|grade|stage|class)\ \w{1,4}|\w{1,12}[型期級级]")
_INTRODUCTION = pattern(r"^(?:or|i\.?e\.?|a\.?k\.?a\.?|(?:also\ )?(?:known\ as|called))[,\s]+")
_PHRASE = pattern(
    r"\b(?:in|on|by|for|to|with|as|than|from|except|unlike|but|is|are|mostly|and|e\.g)\b"
)
_LONGEST_ABBREVIATION, _MOST_WORDS_IN_A_NAME = 12, 8


class Name(NamedTuple):
    whole: str
    plain: str  # without its glosses. A qualifier, such as "(type 2)" or "(acute)", stays
    short: str  # the abbreviation that it spells out
    glosses: tuple[str, ...]

    @property
    def asides(self) -> list[str]:
        """What stands in brackets and need not be a part of the name."""
        return [inner for inner in _BRACKETS.findall(self.whole) if not _qualifies(inner)]

    @property
    def as_said(self) -> list[str]:
        """What a response claims by it. A gloss claims nothing, or it would be a second guess."""
        bare = _BRACKETS.sub(lambda found: found[0] * _qualifies(found[1]), self.plain)
        return list(dict.fromkeys([self.plain, self.whole, bare]))

    @property
    def as_gold(self) -> list[str]:
        """A gold answer's gloss is another name for it, as in "Osteon (Haversian system)"."""
        closes = len(self.glosses) == 1 and self.whole.rstrip(" .。").endswith(tuple(")]】"))
        other = _INTRODUCTION.sub("", self.glosses[0]) if closes else ""
        is_name = not _PHRASE.search(other) and len(self.plain.split()) <= _MOST_WORDS_IN_A_NAME
        return list(
            filter(None, dict.fromkeys([self.plain, self.whole, self.short, other * is_name]))
        )


@lru_cache(maxsize=4096)
def name_of(text: str) -> Name:
    text = nfkc(text).strip()
    first = _BRACKETS.search(text)
    if first and _abbreviates(short := text[: first.start()].strip(), first[1]):
        return name_of(first[1] + text[first.end() :])._replace(short=short)
    glosses = tuple(inner for inner in _BRACKETS.findall(text) if not _may_qualify(inner))
    plain = _BRACKETS.sub(lambda found: " " if found[1] in glosses else found[0], text)
    return Name(text, plain, "", glosses)


def name_key(text: str) -> Terms:
    """Equal for two spellings of one name."""
    return key_of(terms_of(name_of(text).plain))


def is_named(said: str, gold: str) -> bool:
    """Two abbreviations that are spelt out otherwise name two things."""
    claimed, short = _keys(*name_of(said).as_said), _keys(name_of(said).short)
    return bool(claimed & _keys(*name_of(gold).as_gold)) or name_key(gold) in short


def holds(text: str, name: str) -> bool:
    """Whether the name's terms stand together in the text."""
    wanted = " ".join(terms_of(name_of(name).plain))
    return bool(wanted) and f" {wanted} " in f" {' '.join(terms_of(text))} "


@lru_cache(maxsize=4096)
def _keys(*texts: str) -> set[Terms]:
    return {key_of(terms_of(text)) for text in texts} - {()}


def _qualifies(inner: str) -> bool:
    kinds = [kind_of(term) for term in terms_of(inner)]
    narrows = all(kind in ("number", *vocabulary().qualifiers) for kind in kinds)
    is_type = bool(_TYPE.fullmatch(inner))
    return (bool(kinds) and narrows) or is_type


def _may_qualify(inner: str) -> bool:
    return _qualifies(inner) or bool(_ADJECTIVE.fullmatch(inner))


def _abbreviates(short: str, name: str) -> bool:
    """Whether the name starts as the short form does, and has its characters in their order."""
    if " " in short or not 1 < len(short) <= min(_LONGEST_ABBREVIATION, len(name) / 2):
        return False
    if not name.isascii():
        return short.isascii() and short.isupper()
    rest = iter(name.casefold())
    letters = [letter for letter in short.casefold() if letter.isalnum()]
    is_code = sum(map(str.isupper, short)) > 1 or not re.search("[aeiou].*[aeiou]|.{4}", short)
    return is_code and letters[:1] == [name[0].casefold()] and all(each in rest for each in letters)

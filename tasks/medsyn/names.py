"""When two names are the same diagnosis: equal as wholes, never one inside the other."""

import re
import unicodedata
from collections.abc import Iterable

_LONGEST_ABBREVIATION = 12
_BRACKETED = re.compile(rf"[(\[【]([^()\[\]【】\s]{{2,{_LONGEST_ABBREVIATION}}})[)\]】]")
_ABBREVIATION_FIRST = re.compile(r"(\S+?) ?\(([^()]+)\)")
_ROMAN_NUMERAL = re.compile(r"[IVX]+[A-Ca-c型期级]?")
_GAPS = re.compile(r"[\s\-‐‑–]+")
_SPACE_IN_CJK = re.compile(r" (?=[ぁ-ー\u3400-\u9fff])|(?<=[ぁ-ー\u3400-\u9fff]) ")
_GAP_IN_KANA = re.compile(r"(?<=[ぁ-ー])[・=]|[・=](?=[ぁ-ー])")  # ギラン・バレー症候群
_AS_HIRAGANA = {code: code - 0x60 for code in range(ord("ァ"), ord("ヶ") + 1)}  # クモ膜下出血


def name_key(name: str) -> str:
    """Without case, width, kind of kana, outer punctuation, hyphens and bracketed abbreviations."""
    text = unicodedata.normalize("NFKC", name).replace("’", "'").strip()
    spelt_out = _ABBREVIATION_FIRST.fullmatch(text.rstrip(".。"))
    if spelt_out and _has_the_initials(spelt_out[1], spelt_out[2]):
        text = spelt_out[2]
    text = _BRACKETED.sub(lambda b: " " if _abbreviates(b[1], text[: b.start()]) else b[0], text)
    text = re.sub(r"[(),\[\]【】]", " ", text)
    text = _GAP_IN_KANA.sub("", text).translate(_AS_HIRAGANA)
    return _strip_punctuation(_SPACE_IN_CJK.sub("", _GAPS.sub(" ", text))).casefold()


def with_synonyms(name: str, synonyms: Iterable[Iterable[str]]) -> set[str]:
    """The keys of a name and of all that share a group of synonyms with it."""
    groups = [set(map(name_key, group)) for group in synonyms]
    return {name_key(name)}.union(*(group for group in groups if name_key(name) in group))


def _abbreviates(short: str, name: str) -> bool:
    """A qualifier, such as "(II)", "(acute)" or "(1型)", tells two diagnoses apart, and stays."""
    if not name.strip() or _ROMAN_NUMERAL.fullmatch(short):
        return False
    capitals, letters = sum(map(str.isupper, short)), sum(map(str.isalpha, short))
    return (capitals >= 2 and 2 * capitals >= letters) or _within(short, name)


def _has_the_initials(short: str, name: str) -> bool:
    if not short.isupper() or len(short) >= len(name):
        return False
    return _within(short, name) or not name.isascii()


def _within(short: str, name: str) -> bool:
    """Whether the name has these characters in this order."""
    rest = iter(name.casefold())
    return all(character in rest for character in short.casefold() if character.isalnum())


def _strip_punctuation(text: str) -> str:
    marks = {each for each in text if unicodedata.category(each)[0] in "PZ"}
    return text.strip("".join(marks))

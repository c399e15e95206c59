"""A text's words, in one spelling and without their endings; its numbers, as numerals."""

import re
import unicodedata
from decimal import Decimal
from functools import lru_cache

from medtasks.base.unicode import nfkc
from medtasks.replies.markup import pattern

CJK = "ぁ-ゖー\u3400-\u9fff"
_AS_HIRAGANA = {code: code - 0x60 for code in range(ord("ァ"), ord("ヶ") + 1)}  # クモ膜下出血
_GREEK = {"α": "alpha", "β": "beta", "γ": "gamma", "δ": "delta", "κ": "kappa", "λ": "lambda"}
_SIGNS = {"&": "and", "%": "percent", "°": "degree", "<": "under", ">": "over"}
_SPELT_OUT = str.maketrans(
    {sign: f" {word} " for sign, word in (_GREEK | _SIGNS).items()} | {"μ": "u", "’": "'", "_": " "}
)
_SMALL = (
    "zero one two three four five six seven eight nine ten eleven twelve thirteen fourteen "
    "fifteen sixteen seventeen eighteen nineteen"
)
_TENS = "twenty thirty forty fifty sixty seventy eighty ninety"
_ORDINALS = "first second third fourth fifth sixth seventh eighth ninth tenth eleventh twelfth"
_ROMAN = "i ii iii iv v vi vii viii ix x xi xii xiii"
_NUMBER_WORDS = (
    {word: value for value, word in enumerate(_SMALL.split())}
    | {word: 10 * value for value, word in enumerate(_TENS.split(), 2)}
    | {word: value for value, word in enumerate(_ORDINALS.split(), 1)}
)
_ROMAN_NUMERALS = {word: value for value, word in enumerate(_ROMAN.split(), 1)}
_HAN_NUMERALS = {sign: value for value, sign in enumerate("一二三四五六七八九", 1)}
_POWERS = {"n nano": 0, "u micro": 3, "m milli": 6, "c centi": 7, "d deci": 8}
# By name: how many of the smallest unit of its kind it holds, and that kind.
_UNITS = {
    prefix + base: (10**power, bases[0])
    for bases in ("m meter metre", "g gram", "l liter litre")
    for base in bases.split()
    for prefixes, power in _POWERS.items()
    for prefix in prefixes.split()
} | {"micron": (10**3, "m")}

_CLASSIFIER = r"(?:type|grade|stage|class|factor|phase|level|zone|nerve|cn|group|collagen)s?"
_AN_AMOUNT = r"\d{1,12}(?:\.\d{1,12})?"
_ROMAN_NUMERAL = re.compile(
    rf"(?P<classed>\b{_CLASSIFIER}[ -]\(?)?(?<![a-z\d'])(?P<numeral>[ivx]{{1,4}})"
    r"(?P<letter>[a-d]?)(?![a-z\d'])(?P<last>(?= ?(?:[型期級级度]|$|[).,;:])))?"
)
_SPELT_NUMBER = re.compile(
    r"\b(?:(?:a|({small})) hundred(?: and)?\b ?)?(?:\b({tens})\b[ -]?)?(?:\b({small})\b)?".format(
        small="|".join([*_SMALL.split(), *_ORDINALS.split()]), tens="|".join(_TENS.split())
    )
)
_MEASURE = re.compile(
    rf"(?<![\w.])((?:{_AN_AMOUNT} ?(?:-|–|to|and|x|by) ?){{0,2}}{_AN_AMOUNT})[ -]?([a-z]+?)s?\b"
)
_LETTER_A = re.compile(r"(?<=\w )A\b(?! [a-z])|(?<![A-Za-z])A(?!\s?[A-Za-z\d\"])")
_REWRITES = [
    (pattern(source), replacement)
    for source, replacement in (
        (r"\b((?:vitamin|hepatitis|influenza|ha?emophilia|type|group)\ )a\b", r"\1letterA"),
        (r"\bw/o\b", " without "),
        (r"\bw/", " with "),
        (r"\bi(?='|\ (?:am|believe|can|see|think|would)\b)", ""),
        (r"n't\b|(?<=\bcan)not\b", " not"),
        (r"'(?:s|d|m|ll|re|ve)\b|\(s\)", ""),
        (r"(?<=\d),(?=\d{3}\b)|(?<=\d)(?:st|nd|rd|th)\b", ""),
        (r"(?:^|(?<=[\s(]))[-−](?=\d)(?<!\d\s.)", " minus "),
        (r"\bnon[-‐‑ ]?(?=[a-z]{3})", "not "),
        (r"\b(anti|bi|hyper|hypo|in(?:ter|tra)|micro|multi|poly|pseudo|sub|un)[-‐‑](?=\w)", r"\1"),
        (r"(?<=[a-z]{2})\ ?/\ ?(?=[a-z]{3})", " or "),
        (r"(?<=[a-z\d])\+|\(\+\)", " positive "),
        (r"\(-\)", " negative "),
        (r"\b(?:about|around|approx\w*|roughly|nearly|between|from)\b(?=\W{1,3}\d)", ""),
        (r"\btypes?\b(?=\W{1,2}\d)|(?<=[a-z\d])\ ?型", " "),
    )
]
_WORD = re.compile(rf"{_AN_AMOUNT}|[{CJK}]|[^\W\d{CJK}]+")
# British to American, and then plurals and other endings. Both sides of a comparison get the same.
_ENDINGS = [
    (re.compile(source), replacement)
    for source, replacement in (
        (r"ae$", "a"),
        (r"(?<=..)our(?=s?$|ed$|less$|ation$)", "or"),
        (r"[ao]e(?!s?$)", "e"),
        (r"(?<=[bt])re(?=s?$)", "er"),
        (r"(?<=...[iy])s(?=ed$|ing$|ations?$)", "z"),
        (r"sulph", "sulf"),
        (r"leuc(?=[oe])", "leuk"),
        (r"(?<=..)ies$", "y"),
        (r"(?<=..)i(?:ces|x)$", "ex"),
        (r"(?<=oma)ta$", ""),
        (r"(?<=...)(?:is|es|(?<![su])s)$", ""),
        (r"(?<=...)i$", "us"),
        (r"(?<=...)um$|(?<=[rl]i)on$", "a"),
        (r"(?<=...t)ion$|(?<=...)ing$|(?<=..[^e])ed$|(?<=...al)ly$|(?<=...)e$", ""),
    )
]


def words_of(text: str) -> list[str]:
    """Each Chinese or Japanese character is one, since nothing shows where their words end."""
    text = _LETTER_A.sub("letterA", nfkc(text)).casefold().translate(_SPELT_OUT)
    if not text.isascii():
        text = re.sub("[\u0300-\u036f]", "", unicodedata.normalize("NFD", text))
        text = unicodedata.normalize("NFC", text).translate(_AS_HIRAGANA)
        text = re.sub(
            "[一二三四五六七八九](?=[型期級级度])", lambda n: str(_HAN_NUMERALS[n[0]]), text
        )
    text = _SPELT_NUMBER.sub(_as_numeral, _ROMAN_NUMERAL.sub(_as_arabic, " ".join(text.split())))
    for form, replacement in _REWRITES:
        text = form.sub(replacement, text)
    return [_stem(word) for word in _WORD.findall(_MEASURE.sub(_in_one_unit, text).lower())]


def is_number(word: str) -> bool:
    return word[0].isdigit()


def _as_arabic(found: re.Match[str]) -> str:
    """Only where it counts something: not in "IV contrast", "X-ray" or "trisomy X"."""
    value = _ROMAN_NUMERALS.get(found["numeral"])
    closes_a_name = found["last"] is not None and found["numeral"] != "x" and not found["letter"]
    if not value or not (found["classed"] or closes_a_name):
        return found[0]
    return f"{found['classed'] or ''}{value}{found['letter']}"


def _as_numeral(found: re.Match[str]) -> str:
    if not found[0]:
        return ""
    hundreds, tens, small = (_NUMBER_WORDS.get(word, 0) for word in found.groups())
    return f"{100 * (hundreds or 'hundred' in found[0]) + tens + small} "


def _in_one_unit(found: re.Match[str]) -> str:
    if found[2] not in _UNITS:
        return found[0]
    factor, kind = _UNITS[found[2]]
    amounts = (Decimal(amount) * factor for amount in re.findall(_AN_AMOUNT, found[1]))
    return "".join(f"{amount:f} n{kind} " for amount in amounts)


@lru_cache(maxsize=20_000)
def _stem(word: str) -> str:
    if is_number(word):
        return f"{Decimal(word).normalize():f}"
    for ending, replacement in _ENDINGS:
        word = ending.sub(replacement, word)
    return word

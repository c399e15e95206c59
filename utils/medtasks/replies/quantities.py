"""Numbers in one spelling, so that an option is found where a reply gives that very quantity."""

import re

from medtasks.replies.markup import pattern

_DASH = "[-‐‑‒–−]"
_NUMBER = r"\d{1,12}(?:\.\d{1,12})?"
_UNIT = r"[a-zμ%°\u30a1-\u9fff][a-zμ/\u30a1-\u9fff]{0,7}"
_TO = rf"(?:\ ?[~〜]\ ?|{_DASH}|\ {_DASH}\ |—|\ to\ |から|[至到])"
# In this order. The hyphen has too many other uses, so a sign becomes "−" and a range "~".
_RESPELLINGS = [
    (pattern(source), respelt)
    for source, respelt in (
        (r"(?<=\d)\{,\}(?=\d)", ","),
        (r"(?<=\d)\\[,;\ ]", " "),
        (r"(?<=\d)\\%", "%"),
        (r"(?<![\d.,])[1-9]\d{0,2}(?:[,\ ]\d{3}){1,4}(?!\d)", lambda m: re.sub(r"\D", "", m[0])),
        (r"(?<![^\s(=<>~−はが是为-])\.(?=\d)", "0."),
        (r"(?<=\d)(?:\.0{1,6}|(\.\d{0,6}[1-9])0{1,6})(?!\.?\d)", r"\1"),
        (r"(?<=\d)⁄", "/"),
        (r"(?<=\d)·(?=\d)", "."),
        (r"(?<=\d)\^\{?\\circ\}?", "°"),
        (r"(?:>=|≧|\\geq?)(?=\ ?\d)", "≥"),
        (r"(?:<=|≦|\\leq?)(?=\ ?\d)", "≤"),
        (r"(?<![=-])([<>≤≥±])\ (?=\d)", r"\1"),
        (rf"(?<![a-z])between\ ({_NUMBER}(?:\ ?{_UNIT})?)\ and\ (?=\d)", r"\1~"),
        (rf"(?<=\d)(\ ?{_UNIT}){_TO}(?={_DASH}?{_NUMBER}\1)", "~"),
        (rf"(?<=\d){_TO}(?={_DASH}?\d)", "~"),
        (rf"(?:(?<![a-z\d-]){_DASH}|(?<![\u30a1-\u30ff])ー|−\ )(?=\d)", "−"),
        (r"(?:(?<![a-z])minus\ |マイナス)(?=\d)", "−"),
    )
]
_NUMBER_BEFORE = pattern(
    r"""(?:[−≤≥±^]|(?<![=-])>|\^\{
    |\d(?:[~,/:'万億千]|\ ?[×x]\ ?)|negative\ |(?P<opens><))\Z"""
)
_NUMBER_AFTER = pattern(r"[~,/:]−?\d|\^|\ ?[×x]\ ?10|[万億千]|\ (?:thousand|million)\b")
_BOUND_AFTER = pattern(r"\ ?(?:以[上下]|未満|or\ (?:more|less)\b)")
# A dose by weight or a concentration. "50 mg/day" is still a dose of 50 mg.
_PER_SIZE = pattern(r"\ ?(?:/|per\ )\ ?(?P<size>kg|kilogram|m\^?2|[dm]?l|lit(?:er|re))(?![a-z])")
_OTHER_NUMBER_BEFORE = pattern(r"\d(?:,?\ (?:or|and)\ |\ ?(?:または|[、かと或]))\Z")
_LEADING_GREATER = re.compile(r"^[>＞] ?(?=\d+(?![\d.)]|$)|\d+\.\d|\d+$)", re.MULTILINE)


def plain_numbers(text: str) -> str:
    """Plain text with one form of each sign, range, decimal and thousands separator."""
    if re.search(r"\d", text):
        for spelling, respelt in _RESPELLINGS:
            text = spelling.sub(respelt, text)
    return text


def without_false_quotation(text: str) -> str:
    """Keeps "> 50 mg" from being read as Markdown, with a space that plain text drops again."""
    return _LEADING_GREATER.sub("\u200b>", text)


def is_part_of_a_quantity(text: str, start: int, end: int) -> bool:
    """As "50 mg" is of "−50 mg", "5~50 mg" and "5 or 50 mg". The text has plain numbers."""
    if text[end - 1].isdigit() and _NUMBER_AFTER.match(text, end):
        return True
    if not re.match(r"−?\d", text[start : start + 2]):
        return False
    left = text[max(start - 12, 0) : start]
    if mark := _NUMBER_BEFORE.search(left):
        return not (mark["opens"] and text.startswith(">", end))
    shares_its_unit = not text[end - 1].isdigit() and _OTHER_NUMBER_BEFORE.search(left)
    return bool(shares_its_unit or _BOUND_AFTER.match(text, end))


def is_per_unasked_size(text: str, start: int, end: int, stem: str) -> bool:
    """As "50 mg" is in "50 mg/kg", unless the question asks for so much per kg."""
    if not (per := _PER_SIZE.match(text, end)) or not re.search(r"\d[^\d]{1,8}$", text[start:end]):
        return False
    return _size(per) not in map(_size, _PER_SIZE.finditer(stem))


def _size(per: re.Match[str]) -> str:
    size = per["size"].lower().replace("^", "")
    return {"kilogram": "kg", "liter": "l", "litre": "l"}.get(size, size)

"""Reading a whole number on a scale, such as a similarity from 0 to 5."""

import re

from medtasks.replies.markup import plain_answer

_NUMBER = r"(?<![\d.A-Za-z])(-?\d{1,9}(?:\.\d{1,9})?)(?![\dA-Za-z]|\.\d)"
_HEDGE = r"(\ ?(?:or|to|and|[-~〜/、,]|から?|または)\ ?\d)"
# A rating ends its clause or takes a copula; other numbers count days, doses or texts.
_ENDS = r"""(?=[)」』"']?(?:\ ?(?:$|[\n.,;:!。、(}\-–—]|because|since|as\b|points?)
    |点|です|だ|で[あし]|と(?:判断|評価|考|思|し|な|言)|に(?:な|相当|該当)|程度|が(?:妥当|適切)))"""
_RATING = rf"{_NUMBER}(?:{_HEDGE}|{_ENDS})"
_FLAGS = re.IGNORECASE | re.VERBOSE
_FINAL = re.compile(rf"(?:final\ answer|最終(?:的な)?\w{{1,3}})(?:\ is)?[\s:は]*{_RATING}", _FLAGS)
_DECLARED = re.compile(
    rf"""(?:類似度|類似性|スコア|評価|答え|回答|similarity|score|rating|answer|rate|give)
    [^\d\n.。]{{0,25}}?\n{{0,2}}{_RATING}""",
    _FLAGS,
)
_LINE_OF_ITS_OWN = re.compile(
    rf"^[(「]?{_NUMBER}()[)」]?(?:点|です)*[.。]?\ *$", _FLAGS | re.MULTILINE
)
_ANYWHERE = re.compile(_RATING, _FLAGS)
_NEXT_ITEM = re.compile(r"\n[ \t]*(?:テキスト|Text )1 ?:")
_NAMED_TEXT = re.compile(r"(?:テキスト|text|文|sentence)s? ?[12](?: and 2|と2)?", re.IGNORECASE)
_LIST_NUMBER = re.compile(r"^[ \t]*\d[.)] +(?=\S)", re.MULTILINE)


def read_rating(reply: str, lowest: int, highest: int) -> int | None:
    """None where the reply hedges, gives a fraction, leaves the scale or gives no rating."""
    text = plain_answer(reply)
    # A model without a chat template often goes on to make up the next pair of texts.
    if re.match(r"\d", text):
        text = _NEXT_ITEM.split(text, maxsplit=1)[0]
    text = _without_other_numbers(text, lowest, highest)
    found = (
        _FINAL.findall(text)[-1:]
        or _LINE_OF_ITS_OWN.findall(text)
        or _DECLARED.findall(text)[-1:]
        or _ANYWHERE.findall(text)
    )
    values = {float(number) for number, _ in found}
    if len(values) != 1 or any(hedge for _, hedge in found):
        return None
    (value,) = values
    return int(value) if value.is_integer() and lowest <= value <= highest else None


def _without_other_numbers(text: str, lowest: int, highest: int) -> str:
    """Drop the scale itself, the texts' numbers and a list's."""
    scale = (
        rf"\(?{lowest} ?(?:[-~〜]|to|から) ?{highest}\)?"
        rf"| ?(?:/|out of) ?{highest}\b|{highest}点満点(?:中|で)?|\d段階"
    )
    text = _NAMED_TEXT.sub("", re.sub(scale, "", text))
    return _LIST_NUMBER.sub("", text) if len(_LIST_NUMBER.findall(text)) > 1 else text

"""Reading a whole number on a scale, such as a similarity from 0 to 5, or a judge's 0 or 1."""

import re

from medtasks.replies.grades import NUMBER, declared_grade, grading_text

_NAMED_TEXT = re.compile(
    r"(?:テキスト|text|文|sentence)s? ?[12](?: and 2|と2)?(?! ?:)", re.IGNORECASE
)


def read_rating(reply: str, lowest: int, highest: int) -> int | None:
    """None where the reply hedges, gives a fraction, leaves the scale or gives no rating."""
    text = without_scale(_NAMED_TEXT.sub("", grading_text(reply)), lowest, highest)
    found = declared_grade(text, NUMBER, lambda number: str(float(number)))
    if found is None or not (value := float(found)).is_integer():
        return None
    return int(value) if lowest <= value <= highest else None


def without_scale(text: str, lowest: int, highest: int) -> str:
    scale = (
        rf"\(?(?<!\d){lowest}(?:-| ?(?:[~〜]|to|から) ?){highest}(?!\d)\)?"
        rf"|(?:\(|scale of |from ){lowest} - {highest}\)?"
        rf"| ?(?:/|out of) ?{highest}\b|{highest}点満点(?:中|で)?|\d段階"
    )
    return re.sub(scale, "", text)

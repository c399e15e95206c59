"""The JSON fields that hold a reply's answer, under whatever name."""

import re
from collections.abc import Iterator, Sequence

from medtasks.replies.line import Kind, Line

# The names of a field that holds the answer, the surest first.
_ANSWER_FIELDS = [
    re.compile(words, re.IGNORECASE)
    for words in (
        r"final (?:answer|choice|option)|最終|最终",
        r"\bans(?:wers?)?\b|回答|解答|正解|正答|答え|答案",
        r"\b(?:choice|option|letter|select\w*|chosen|predict\w*|label|decision)\b|選択|选项|选择",
        r"\b(?:result|response|output|conclusion|verdict|diagnosis|correct|final|relation)\b"
        r"|結論|结论",
    )
]
_OTHER_FIELD = re.compile(
    r"reason|expla|think|thought|analy|rationale|justif|confiden|wrong|incorrect|other|exclu|elimin"
    r"|initial|second|alternat|\b[a-j]$|理由|解説|根拠|解析|解释",
    re.IGNORECASE,
)


def answer_fields(lines: Sequence[Line]) -> Iterator[str]:
    """Their values, the surest first."""
    fields = [
        line for line in lines if line.kind is Kind.FIELD and not _OTHER_FIELD.search(line.lead)
    ]
    for name in _ANSWER_FIELDS:
        if values := [field.text for field in fields if name.search(field.lead)]:
            yield values[-1]

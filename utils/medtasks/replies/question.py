"""What a question asks for, as far as reading its answer depends on that."""

import re
from functools import cached_property
from itertools import pairwise

from medtasks.replies.markup import plain_text

_SENTENCE_END = re.compile(r"(?<=[.?!])\s+(?=[A-Z(])|(?<=。)|\n\s*\n|(?<=[.?:])\s*\n")
_ASKS = re.compile(r"\?|\b(?:which|what|except)\b|どれ|どこ|選べ|下列|哪|\(\s*\)", re.IGNORECASE)
_FOR_THE_WRONG_ONE = re.compile(
    r"""\b(?:not|except|false|incorrect|untrue|wrong|least|unlikely|never|cannot|inappropriate)\b
    | n't\b | 誤[っり] | 間違 | 不適[切当] | [なに]く?い(?:の|もの|\w{1,6})[はを] | 除[くき]
    | 错\s*误 | 錯誤 | 有误 | 不[\s\w]{1,16}(?:的\s*\w{0,4}\s*[是为有]|[是为]\s*\() | 除外
    | 不(?:包括|属于|正确|是)""",
    re.IGNORECASE | re.VERBOSE,
)
_TERM = re.compile(r"[a-z\d]{3,}|(?=([\u30a1-\u9fff]{2}))")
_EMPTY_WORD = re.compile(
    r"\b(?:the|which|what|following|this|that|these|those|are|was|were|for|with|and|from|has|have"
    r"|patient|would|does|one)\b"
)
_BEFORE_UNIT = re.compile(r"(?<=\d)(?=[^\W\d]|[%°])")
_SHORTEST_ECHO = 12  # shorter pieces of a question turn up in answers by chance


def terms(text: str) -> set[str]:
    """Its telling words, or pairs of characters where there are no spaces."""
    return {term[1] or term[0] for term in _TERM.finditer(_EMPTY_WORD.sub(" ", text.lower()))}


class Question:
    def __init__(self, text: str) -> None:
        self.text = plain_text(text)
        self._sentences = [s.strip() for s in _SENTENCE_END.split(self.text) if s.strip()]

    @cached_property
    def asking(self) -> str:
        """The sentence that asks, without the case before it or an instruction after it."""
        asking = [sentence for sentence in self._sentences if _ASKS.search(sentence)]
        return (asking or self._sentences or [""])[-1]

    @cached_property
    def wants_the_wrong_one(self) -> bool:
        return bool(_FOR_THE_WRONG_ONE.search(self.asking[-200:]))

    @cached_property
    def _asking_terms(self) -> set[str]:
        return terms(self.asking[-200:])

    def is_taken_up_by(self, subject: str) -> bool:
        """Whether these words repeat what was asked for."""
        shared = len(self._asking_terms & (own := terms(subject)))
        return shared >= 2 and 2 * shared >= min(len(own), len(self._asking_terms))

    def may_be(self, restated: str) -> bool:
        own = terms(restated)
        return not self.text or 2 * len(own & terms(self.text)) > len(own)

    def removed_from(self, text: str) -> str:
        for sentence in self._sentences:
            # A stem that an option completes is also how its answer begins.
            if len(sentence) >= _SHORTEST_ECHO and sentence[:6].lower() in text.lower():
                ends = "" if sentence[-1] in ".?。" else r"(?=[ :]*(?:\n|$))"
                text = re.sub(loosely_spaced(sentence) + ends, "\n", text, flags=re.IGNORECASE)
        return text


def loosely_spaced(text: str) -> str:
    """A pattern for the text. Before a unit, or beside Japanese or Chinese, a space is optional."""
    words = _BEFORE_UNIT.sub(" ", text).split()
    return "".join(
        re.escape(word) + (r"\s+" if _are_parted(word[-1] + following[0]) else r"\s*")
        for word, following in pairwise(words)
    ) + re.escape(words[-1])


def _are_parted(neighbours: str) -> bool:
    return neighbours.isascii() and not _BEFORE_UNIT.search(neighbours)

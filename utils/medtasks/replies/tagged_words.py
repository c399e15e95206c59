"""Reading mentions from words that are tagged B, I or O."""

import re
from collections.abc import Iterable, Iterator, Sequence

from medtasks.replies.answer import answer_of
from medtasks.replies.line import Kind
from medtasks.replies.markup import pattern
from medtasks.replies.name_lists import says_none
from medtasks.replies.sections import is_commentary
from medtasks.replies.structure import lines_of

Tagged = list[tuple[str, str]]

# Other schemes have S or U for a mention of one word, and E or L for a mention's last.
_OPENING_PLACES = "BSU"
_TYPE_ALONE = "type"
_CELL_END = re.compile(r"\t|\\t|<tab>|\|", re.IGNORECASE)
_QUOTED_PAIR = re.compile(
    r"""(["'])((?:\\.|[^"\\\n]){1,80}?)\1\s{0,9}[,:]\s{0,9}["']([\w -]{1,30})["']"""
)
_WORD_AND_TAG = pattern(r"(?:token|word|text|entity)\ (?:tag|label|type)")
_MARKER = re.compile(r"^(?:[-*•]|\d+[.)]) +(?=\S+ +\S)")
_LONGEST_LINE = 200


def mentions_of(tagged: Iterable[tuple[str, str]]) -> list[str]:
    """B opens a mention, I extends or opens one, and any other tag closes it."""
    mentions: list[list[str]] = []
    inside = False
    for word, tag in tagged:
        if tag == "I" and inside:
            mentions[-1].append(word)
        elif tag in ("B", "I"):
            mentions.append([word])
        inside = tag in ("B", "I")
    return [" ".join(words) for words in mentions]


def read_tagged_mentions(reply: str, entity_type: str) -> list[str] | None:
    """From words and their tags, as `B`, `B-<entity_type>` or the type; None without any."""
    answer, tags = answer_of(reply), _Tags(entity_type)
    tagged = list(tags.in_rows(answer))
    if not _tag_count(tagged):
        layouts = (tags.in_cells, tags.in_lines, tags.in_quotes, tags.in_a_sentence)
        tagged = max((list(layout(answer)) for layout in layouts), key=_tag_count)
    if not _tag_count(tagged):
        return [] if says_none(reply) else None
    # The type alone joins neighbours, unless the reply lists nothing but whole names.
    alone = "I" if any(tag == "O" for _, tag in tagged) else "B"
    return mentions_of((word, alone if tag == _TYPE_ALONE else tag) for word, tag in tagged)


def _tag_count(tagged: Tagged) -> int:
    return sum(bool(tag) for _, tag in tagged)


class _Tags:
    """Each layout gives words with their tags. An empty tag is none, or one of another type."""

    def __init__(self, entity_type: str) -> None:
        spellings = (f"{entity_type}s", entity_type, entity_type[:3], entity_type[:1])
        kind = rf"(?:{'|'.join(map(re.escape, spellings))})"
        tag = rf"""(?:(?P<place>[bisuel])(?:[-‐‑–_:(\ ]{{1,3}}{kind}\)?)|(?P<bare>[bi])
            |{kind}[-_](?P<after>[bi])|(?P<outside>o|0|outside)|{kind})"""
        self._tag = pattern(
            rf"[\s*`\"'(\[]{{0,9}}{tag}[*`\"')\]]{{0,4}}(?:\ {{1,9}}[(\#].*)?\W{{0,9}}"
        )
        self._line = pattern(
            rf"(?P<word>.+?)(?:\ ?(?:[:,/=→]|--?>|=>|\ [-–—]\ )\ ?|\ )"
            rf"(?P<tag>[(\[]?{tag}[)\]]?)[,.]?"
        )
        self._inline = pattern(
            rf"(?<!\S)(?P<word>\S{{1,80}}?)(?:[/_]|\ ?[(\[])(?P<tag>{tag})[)\]]?(?!\S)"
        )

    def _read(self, cell: str) -> str:
        tag = self._tag.fullmatch(cell)
        if not tag:
            return ""
        place = tag["place"] or tag["bare"] or tag["after"]
        if place:
            return "B" if place.upper() in _OPENING_PLACES else "I"
        return "O" if tag["outside"] else _TYPE_ALONE

    def _in_row(self, cells: Sequence[str]) -> tuple[str, str]:
        """The last tag, and the word before it: a number may come first, and a note last."""
        for place in range(len(cells) - 1, 0, -1):
            if tag := self._read(cells[place]):
                return cells[place - 1].strip(" *`"), tag
        return "", ""

    def in_rows(self, answer: str) -> Iterator[tuple[str, str]]:
        """Of a table, or as JSON objects."""
        lines = lines_of(answer) if re.search(r"[{|]", answer) else []
        for line, following in zip(lines, [*lines[1:], None], strict=False):
            if following and _WORD_AND_TAG.fullmatch(f"{line.lead} {following.lead}"):
                yield line.text, self._read(following.text)
            if line.kind is Kind.ROW:
                yield self._in_row([cell for title, cell in line.cells if not _is_position(title)])

    def in_cells(self, answer: str) -> Iterator[tuple[str, str]]:
        for line in _own_lines(answer):
            yield self._in_row([cell for cell in _CELL_END.split(line) if cell.strip()])

    def in_lines(self, answer: str) -> Iterator[tuple[str, str]]:
        lines = _own_lines(answer)
        if 2 * sum(bool(_MARKER.match(line)) for line in lines) > len(lines):
            lines = [_MARKER.sub("", line) for line in lines]
        found = [self._line.fullmatch(_tidied(line)) for line in lines]
        # A sentence may end in a letter too: "They lack vitamin B".
        is_a_list = sum(map(bool, found)) > 1
        for each in found:
            is_word = each and (is_a_list or " " not in each["word"] or len(each["tag"]) > 1)
            yield (each["word"], self._read(each["tag"])) if each and is_word else ("", "")

    def in_quotes(self, answer: str) -> Iterator[tuple[str, str]]:
        """As JSON or Python. Parsed, an object would lose the words that occur twice."""
        return ((word, self._read(tag)) for _, word, tag in _QUOTED_PAIR.findall(answer))

    def in_a_sentence(self, answer: str) -> Iterator[tuple[str, str]]:
        """As "gout/B" or "gout (B)"."""
        return ((each["word"], self._read(each["tag"])) for each in self._inline.finditer(answer))


def _tidied(line: str) -> str:
    return " ".join(re.sub("[*`]", "", line).split())[:_LONGEST_LINE]


def _is_position(title: str) -> bool:
    return title.lower() in ("#", "id", "index", "position", "start", "end")


def _own_lines(answer: str) -> list[str]:
    """Up to a commentary. They are not parsed as Markdown, since "-" and "1." are words here."""
    lines = [line.strip() for line in answer.split("\n") if line.strip()]
    titles = (
        position
        for position, line in enumerate(lines)
        if position > 1 and line.rstrip("*").endswith(":") and is_commentary(line.strip("#* "))
    )
    return lines[: next(titles, None)]

"""Reading a list of entities, in Japanese or English, to compare it with a gold list."""

import re
from collections.abc import Collection, Iterator, Sequence

from medtasks.replies.answer import answer_of
from medtasks.replies.entity_names import Entity, Passage, Piece, form, split
from medtasks.replies.entity_prose import is_sentence, listed_in, sentences_of
from medtasks.replies.entries import below_categories, named_cells, named_fields, outermost_entries
from medtasks.replies.line import Kind, Line
from medtasks.replies.markup import pattern, plain_text
from medtasks.replies.sections import Sections, Titles, sections_of, split_label

_ASKED_FOR = r"""答え|回答|解答|結果|一覧|リスト|抽出|表現|用語|所見|症状|病変|疾患|病名|薬[品剤]名?
    |エンティティ|[通と]お?りです|\b(?:answers?|entit(?:y|ies)|output|results?|findings?|diseases?
    |chemicals?|genes?|drugs?|medications?|terms)"""
_NOTHING = re.compile(
    r"\(?(?:none|null|n/a|-|\[\]|\{\}|(?:特に|該当|記載)?(?:なし|無し|ナシ|ない|無い|無|ありません))\)?"
)
_LEFT_OUT = pattern(r"(?:[:(→]|\s-)\s?(?:excluded|除外|対象外|[×✗❌])\)?$")
_RUNNING = (Kind.TEXT, Kind.HEADING)
_BULLET_RUN = re.compile(r"\s[・•]|•")


def read_entities(
    reply: str, gold: Collection[Entity], kind: str = "", passage: str = ""
) -> set[Entity]:
    """The distinct entities that the reply lists. `kind` is the name of what was asked for.

    `passage` tells a name from its decoration. `gold` only ever keeps an entity whole that the
    reply wrote out in full.
    """
    reader = EntityReader(Passage(passage, gold), plain_text(kind))
    pieces = reader.pieces(sections_of(answer_of(reply), Titles(reader.asked_for)))
    return {
        entity
        for entity in reader.passage.assembled(pieces)
        if entity in gold or not _NOTHING.fullmatch(",".join(entity))
    }


class EntityReader:
    """Reduces lines to texts that hold nothing but names, glosses and separators."""

    def __init__(self, passage: Passage, kind: str) -> None:
        self.passage, self._kind = passage, kind
        self.asked_for = pattern(rf"(?:{_ASKED_FOR}|{re.escape(kind) or '(?!)'})$")

    def pieces(self, sections: Sections) -> list[Piece]:
        answer, listed, with_commentary = sections
        lists = self._lists(answer) or self._lists(listed or with_commentary)
        return [piece for text in lists for piece in self.passage.pieces(text)]

    def _lists(self, lines: Sequence[Line]) -> list[str]:
        """From the layout and from bare lists. Sentences count only where there are neither."""
        laid_out = self._laid_out(lines)
        if laid_out:  # the text after it comments on it, and the text before it may be a title
            first = next(n for n, line in enumerate(lines) if line.kind not in _RUNNING)
            lines = [line for line in lines[:first] if self._may_start_a_list(line)]
        bare: list[str] = []
        sentences: list[str] = []
        for line, following in zip(lines, [*lines[1:], None], strict=False):
            if line.kind in _RUNNING and not self._is_title(line, following):
                for text in map(self._without_notes, sentences_of(line.text.rpartition("=>")[2])):
                    (sentences if self._is_prose(text) else bare).append(text)
        return bare + laid_out or [text for s in sentences if (text := listed_in(s, self._kind))]

    def _laid_out(self, lines: Sequence[Line]) -> list[str]:
        entries = below_categories(
            outermost_entries(lines),
            lambda entry: self._is_category(entry.line.text, entry.children[0].line.text),
        )
        texts = [
            *named_cells(lines, self.asked_for, self.passage.holds),
            *named_fields(lines, self.asked_for),
            *(text for line in entries for text in self._of_entry(line)),
        ]
        # In {"結節影": "右上葉"} the keys are the names.
        fields = [f"{line.lead}: {line.text}" for line in lines if line.kind is Kind.FIELD]
        return [self._without_notes(text) for text in texts or fields]

    def _of_entry(self, line: Line) -> Iterator[str]:
        text = line.text
        if self._is_prose(self._without_notes(text)):
            quoted = re.match(r"「([^「」]+)」", text)
            yield line.lead or (quoted[1] if quoted else listed_in(text, self._kind))
        elif line.marker.startswith(("・", "•")) and _BULLET_RUN.search(text):
            yield text if self.passage.is_whole(text) else re.sub("[・•]", "、", text)
        elif not _LEFT_OUT.search(text[-20:]):
            yield text

    def _is_category(self, text: str, below: str) -> bool:
        """As "症状" is above "発熱". Otherwise, what follows a name is a note on it."""
        text = text.strip(":【】")
        if not self.asked_for.search(text):
            return self.passage.holds_first(below) and not self.passage.holds_first(text)
        is_no_name = text == self._kind or not self.passage.holds(text)
        return is_no_name or self.passage.holds_any(below) or bool(_NOTHING.fullmatch(form(below)))

    def _without_notes(self, text: str) -> str:
        """Less a label before the names, and a note after them."""
        label, rest = split_label(text)
        if label and self._is_category(label, rest):
            text = text if self.passage.is_whole(next(split(text))[0]) else rest
        pieces = [piece for piece, _ in split(text)]
        names = list(map(self.passage.before_note, pieces))
        noted = [n for n, name in enumerate(names) if name != pieces[n]]
        if not noted:
            return text
        # Unless each name has a note of its own, the first note runs to the end of the line.
        return ",".join(names if len(noted) == len(names) else names[: noted[0] + 1])

    def _is_prose(self, text: str) -> bool:
        if not is_sentence(text, self._kind):
            return False
        # English opens a sentence with words of its own, and Japanese closes it with them.
        pieces = self.passage.pieces(text)
        telling = pieces[:1] if text[0].isascii() and text[-1].isascii() else pieces[-1:]
        return not any(self.passage.is_whole(piece.form) for piece in telling)

    def _may_start_a_list(self, line: Line) -> bool:
        if not self.passage:
            return line.kind is Kind.TEXT
        return self.passage.holds_first(self._without_notes(line.text))

    def _is_title(self, line: Line, following: Line | None) -> bool:
        label, rest = split_label(line.text)
        text = label if label and not rest else line.text.removesuffix(":")
        is_marked = text != line.text or line.kind is Kind.HEADING
        if text == self._kind or (is_marked and self.asked_for.fullmatch(text)):
            return True
        has_content = following is not None and following.kind is not Kind.HEADING
        if not is_marked or (text == line.text and not has_content):
            return False  # a name in bold
        return self._is_category(text, following.text if following else "") or not (
            self.passage.holds_first(text)
        )

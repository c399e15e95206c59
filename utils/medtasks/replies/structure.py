"""An answer's layout: its headings, paragraphs, lists, tables and fields, line by line."""

import re
from collections.abc import Container, Iterator
from dataclasses import replace
from textwrap import dedent

from markdown_it import MarkdownIt

from medtasks.replies.json_lines import split_at_json
from medtasks.replies.line import Kind, Line
from medtasks.replies.markup import normal_form, undecorated

# Blocks only. Models indent lists as they please, and fence text that is no code.
_MARKDOWN = MarkdownIt("zero").enable(["blockquote", "heading", "hr", "list", "table"])
_MARKDOWN.disable(["inline", "text_join"])
_MAY_BE_MARKDOWN = re.compile(r"\n|^[-+*#>\d]")
# The bullets and numbers that Markdown does not know, and its own where it does not expect them.
_MARKER = re.compile(
    r"""(?:
      [+\#]\ ?(?P<signed>\d{1,3})(?:[.):]|(?=\ ))
    | [(\[【]?(?P<number>\d{1,3})(?:[)\]】](?![-,])|[、:](?!\d)|\.(?!\d(?!\ ?型))|\ [-–]\ )
    | (?P<other>\(?[一二三四五六七八九十]{1,2}[)、.]|\((?:i{1,3}|iv|vi{0,3}|ix)\)|第\w[位:])
    | [-+–—](?=\s|[^\x00-\x7f]) | [・•·●◦■□◆◇▪‣▶►]
    )\s*""",
    re.VERBOSE,
)
_BOLD_LEAD = re.compile(r"\*\*([^*]{1,200})\*\*")
_FENCE = re.compile(r"```\w*")


def lines_of(answer: str) -> list[Line]:
    """Without the empty ones."""
    lines: list[Line] = []
    ends_in_label = False
    for part in split_at_json(answer):
        if isinstance(part, str):
            lines += (
                line for line in _markdown_lines(normal_form(part)) if line.text or line.marker
            )
            ends_in_label = bool(lines) and part.rstrip(" *").endswith((":", "："))
        elif ends_in_label:  # the value stands under its label, and what follows does not
            lines[-1] = label = replace(lines[-1], lead=lines[-1].text)
            lines += (replace(line, depth=label.depth + 1 + line.depth) for line in part)
        else:
            lines += part
    numbers = {line.number for line in lines}
    return [_unless_a_name(line, numbers) for line in lines if line.text or line.marker]


def _unless_a_name(line: Line, numbers: Container[int | None]) -> Line:
    """The number in "5 - fluorouracil" is no marker, since the list has no 4 or 6."""
    if (
        not line.number
        or not line.marker
        or line.number - 1 in numbers
        or line.number + 1 in numbers
    ):
        return line
    if line.marker[0] in "+#(" or line.marker.strip()[-1] in ".)":
        return line
    return Line(Kind.TEXT, line.marker + line.text, line.depth)


def _markdown_lines(text: str) -> Iterator[Line]:
    text = dedent(_FENCE.sub("", text))
    if not _MAY_BE_MARKDOWN.search(text.strip()):  # most replies, and the parser is slow
        yield _line(Kind.TEXT, text, 0)
        return
    source = text.split("\n")
    kind, depth, marker, level = Kind.TEXT, 0, "", 0
    columns: list[str] = []
    cells: list[str] = []
    for token in _MARKDOWN.parse(text):
        match token.type:
            case "list_item_open":
                depth, marker = depth + 1, token.info + token.markup
            case "list_item_close":
                if marker:  # an empty entry, as "2." is
                    yield _line(Kind.TEXT, marker, depth - 1)
                depth, marker = depth - 1, ""
            case "heading_open":
                kind, level = Kind.HEADING, len(token.markup)
            case "paragraph_open":
                kind, level = Kind.TEXT, 0
            case "tr_open":
                kind, cells = Kind.ROW, []
            case "inline" if kind is Kind.ROW:
                cells.append(undecorated(token.content))
            case "inline":
                first, *rest = token.content.split("\n")
                yield replace(_line(kind, f"{marker} {first}", depth - bool(marker)), level=level)
                for number, raw in enumerate(rest, (token.map or [0])[0] + 1):
                    # Markdown would put it inside the entry above, indented or not.
                    is_indented = source[number].startswith(("  ", "\t"))
                    yield _line(Kind.TEXT, raw, max(depth, 1) * is_indented)
                marker = ""
            case "table_open":
                columns = []
            case "tr_close" if not columns:
                columns = cells
            case "tr_close":
                row = tuple(zip(columns, cells, strict=False))
                yield Line(Kind.ROW, ": ".join(filter(None, cells)), depth, cells=row)


def _line(kind: Kind, raw: str, depth: int) -> Line:
    raw = re.sub(r"^\*(?=\s|$)", "-", raw.strip())
    text = undecorated(raw)
    bold = _BOLD_LEAD.search(raw)
    lead = undecorated(bold[1]) if bold else ""
    if marker := _MARKER.match(text + " "):
        rest = text[marker.end() :]
        lead = lead.removeprefix(marker[0])
        digits = marker["signed"] or marker["number"]
        number = int(digits) if digits else 0 if marker["other"] else None
        return Line(Kind.ENTRY, rest, depth, marker[0], number, lead * rest.startswith(lead))
    if lead and lead.rstrip(":") == text.rstrip(":"):
        kind = Kind.HEADING
    return Line(kind, text, depth, lead=lead * text.startswith(lead))

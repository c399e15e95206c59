"""Reading the names in a list of diagnoses, without the explanations beside them."""

import re
from collections.abc import Callable, Iterator, Sequence
from functools import partial
from itertools import takewhile

from medtasks.replies.answer import answer_of
from medtasks.replies.entries import (
    Entry,
    below_categories,
    joined_at_commas,
    named_cells,
    named_fields,
    outermost_entries,
)
from medtasks.replies.line import Kind, Line
from medtasks.replies.markup import pattern
from medtasks.replies.refusal import is_refusal
from medtasks.replies.sections import Titles, sections_of, split_label

# Whether a text is a name that the caller knows. It decides only where a name ends.
IsName = Callable[[str], bool]

_LONGEST_ENTRY = 400
_MOST_COMMAS_IN_A_NAME = 3
_TITLES = Titles(
    of_list=pattern(r"differential|diagnos[ie]s|\bddx\b|diseases|conditions|诊断|診断"),
    of_commentary=pattern(
        r"""\b(?:findings?|features?|steps?|work-?up|test(?:s|ing)?|investigations?|recommendations?
        |management|treatments?|plan|(?:case|clinical)\ summary|evidence|history|evaluation|order)$
        |^(?:recommended|next\ steps|further|why)\b|^(?:\w+\ )?symptoms\b
        |(?:建议|检查|治疗|要点|特点|検査|治療|所見)$"""
    ),
)
_NAME_FIELD = pattern(r"diagnos|disease|condition|differential|ddx|诊断|疾病|診断|疾患|^answer$")
_CATEGORY = pattern(
    r"""(?:causes|a?etiolog(?:y|ies)|disorders|diseases|conditions|diagnos[ie]s|differential
    |infectious|neoplastic|inflammatory|vascular|autoimmune|likely|others?|considerations
    |病因|性疾病|诊断|类|其他):?$"""
)
_LEADING = pattern(
    r"""^(?:the\ )?(?:most\ (?:likely|probable)|leading|primary)(?:\ diagnosis)?$
    |^最も(?:可能性[がの]高い|考えられる|疑われる)(?:診断|疾患)?$"""
)
_ELEMENT = re.compile(r"<(\w{1,30})>([^<>]*)</\1>")
_LABEL = re.compile(
    r"""(?:(?:the|my|a|final|most|more|less|least|top|other|also|primary|leading|main|possible
        |likely|probable|differentials?|diagnos[ie]s|ddx|answer|considerations?|alternatives?
        |consider|list|potential|disease|condition)\ ?){1,7}(?:\#?\d{1,2})?
    (?::|\b(?:includes?|is|are|would\ be)\b:?)\s*
    |[\u3400-\u9fff]{0,8}?(?:诊断|可能|考虑|答案)(?:如下|包括|有|为|是)?:\s*
    |[\u3400-\u9fff]{0,8}?(?:诊断|考虑)(?:包括|有|为|是)
    |(?:最も|その他の|他の|主な|可能性[がの]高い|考えられる|疑われる|鑑別すべき|鑑別|最終){0,3}
        (?:診断|疾患|回答|答え)名?(?::|(?:として|に)は?[、,:]?|は[、,:]?)\s*""",
    re.IGNORECASE | re.VERBOSE,
)
_EXPLANATION = re.compile(
    r"""[:;(,。—]|\.(?=\s|$)|\s[-–]+\s|--|(?<=[\u3400-\u9fff])[-–]\ ?(?=[\u3400-\u9fff])
    |\s(?:because|given|since|as\ (?:the|there|it)|which)\s
    |の?疑い|の可能性|など|です|である|[がもをと](?:最も|強く)?(?:考え|挙げ|あげ|疑[わう]|鑑別)""",
    re.IGNORECASE | re.VERBOSE,
)
_QUOTED = re.compile(r'["「『【]([^"「」『』【】]+)["」』】]')
_SENTENCE_END = re.compile(r"。|(?<=[^\W\d]{3}|..[\d)])\.\s+(?=[A-Z])")
_CONJUNCTION = re.compile(r"\s(?:and|or)\s|以及|および|及び|または|[和及或]", re.IGNORECASE)
_AND_IN_JAPANESE = re.compile(r"(?<=[ァ-ー\u3400-\u9fff])や(?!や)")  # may join any two of a list
_OPENING_CONJUNCTION = re.compile(
    r"\s*(?:(?:and|or)\s|以及|或者|および|及び|または|そして)", re.IGNORECASE
)
_PROSE = re.compile(
    r"""(?:I|it|this|these|those|there|the\ patient|based|given|because|since|which|however|please
        |note|here|sure|certainly|of\ course|okay|let
        |with|due|but|as|in\ (?:this|view|light)|unfortunately|sorry)\b
    |根据|由于|因为|患者|建议|请|以上|需要|抱歉|我|以下|次の|上記|なお|ただし|申し訳|承知|はい|この(?:症例|患者)|本症例""",
    re.IGNORECASE | re.VERBOSE,
)
_MOST_WORDS_IN_A_NAME = 12


def read_list(reply: str, is_name: IsName = lambda _text: False) -> list[str]:
    """The names in their order, from a numbered, bulleted, tabled, JSON or running list."""
    answer, listed, with_commentary = sections_of(
        _ELEMENT.sub(r"\n\2\n", answer_of(reply)).strip(), _TITLES
    )
    if len(names := _laid_out(answer, is_name)) > 1 or (names := _laid_out(listed, is_name)):
        leading = [name for name in _leading(listed, is_name) if name not in names]
        return leading + names
    texts = [
        line.lead if line.kind is Kind.FIELD else line.text for line in listed if _may_list(line)
    ]
    names = [name for text in texts for name in _running_list(text, is_name)]
    if is_refusal(reply) and not any(map(is_name, names)):
        return []
    return names or _laid_out(with_commentary, is_name)


def _laid_out(lines: Sequence[Line], is_name: IsName) -> list[str]:
    """Numbered entries come first, then a table or JSON's fields, then headings or bullets."""
    entries = outermost_entries(lines)
    numbered = [entry for entry in entries if entry.line.number is not None]
    fields = named_fields(lines, _NAME_FIELD)
    texts = [*named_cells(lines, _NAME_FIELD, is_name), *fields]
    headings = [line.text for line in lines if line.kind is Kind.HEADING and _may_list(line)]
    are_names = len(headings) > 1 and (not entries or any(map(is_name, headings)))
    if are_names and not numbered and not texts:
        texts = headings
    elif numbered or (entries and len(texts) < 2):
        listed = below_categories(numbered or entries, partial(_is_category, is_name))
        texts = list(map(_entry_text, listed))
    elif len(fields) == len(texts) == 1:
        return list(_running_list(texts[0], is_name))
    return [name for text in texts if (name := _name(text, is_name))]


def _leading(lines: Sequence[Line], is_name: IsName) -> Iterator[str]:
    """A diagnosis that is set above the list of the others."""
    for line in takewhile(lambda line: line.kind is not Kind.ENTRY, lines):
        label, rest = (line.lead, line.text) if line.kind is Kind.FIELD else split_label(line.text)
        if rest and _LEADING.match(label):
            yield _name(rest, is_name)


def _may_list(line: Line) -> bool:
    """A heading may be a name in bold, unless it announces the list."""
    if line.kind is Kind.HEADING:
        return not _TITLES.of_list.search(line.text) and not _CATEGORY.search(line.text[-40:])
    return not line.text.endswith(":")


def _is_category(is_name: IsName, entry: Entry) -> bool:
    text = entry.line.text
    return bool(_CATEGORY.search(text[-40:])) and not is_name(_name(text, is_name))


def _entry_text(line: Line) -> str:
    """Of "**Asthma** is possible too", the words in bold."""
    goes_on = line.lead and re.match(r" [a-z]", line.text[len(line.lead) :])
    return line.lead if goes_on and not _LABEL.match(line.text) else line.text


def _name(entry: str, is_name: IsName) -> str:
    """Up to where its explanation starts; further, where that gives a known name."""
    entry = _without_label(entry[:_LONGEST_ENTRY].strip())
    if quoted := _QUOTED.match(entry):
        return quoted[1]
    ends = [mark.start() for mark in _EXPLANATION.finditer(entry) if mark.start()]
    ends += [mark.end() for mark in re.finditer(r"\)", entry)]
    readings = [entry[:end].strip() for end in sorted([*ends, len(entry)])]
    return next(filter(is_name, reversed(readings[:8])), readings[0])


def _without_label(text: str) -> str:
    label = _LABEL.match(text)
    return text[label.end() :] if label and text[label.end() :] else text


def _running_list(line: str, is_name: IsName) -> Iterator[str]:
    line = _AND_IN_JAPANESE.sub("、", _without_label(line))
    if len(quoted := _QUOTED.findall(line)) > 1:
        yield from quoted
        return
    if _PROSE.match(line):  # "Based on the scan, the differential includes …"
        label = _LABEL.search(line[:_LONGEST_ENTRY])
        line = line[label.end() :] if label else line.partition(":")[2]
    pieces = _split(line, ";")
    if len(pieces) == 1:
        pieces = _split(_SENTENCE_END.split(line, maxsplit=1)[0], ",、")
        explained = re.search(r":|\s[-–—]\s|—", pieces[0].partition("(")[0])
        pieces = [line] if explained else _rejoined(pieces, is_name)
    for piece in pieces:
        opening = _OPENING_CONJUNCTION.match(piece)
        name = _name(piece[opening.end() :] if opening else piece, is_name)
        if is_name(name) or (name and not _is_prose(name)):
            yield name


def _is_prose(text: str) -> bool:
    return bool(_PROSE.match(text)) or len(text.split()) > _MOST_WORDS_IN_A_NAME


def _split(text: str, separators: str) -> list[str]:
    """Outside brackets."""
    pieces, start, depth = [], 0, 0
    for mark in re.finditer(f"[(){separators}]", text):
        depth = max(depth + (mark[0] == "(") - (mark[0] == ")"), 0)
        if mark[0] in separators and not depth:
            pieces.append(text[start : mark.start()])
            start = mark.end()
    return [piece for piece in (*pieces, text[start:]) if piece.strip()] or [""]


def _rejoined(pieces: list[str], is_name: IsName) -> list[str]:
    """Keep "diabetes, type 2" whole, and part the two names of a last "X and Y"."""
    runs = joined_at_commas(pieces, lambda run: is_name(",".join(run)), _MOST_COMMAS_IN_A_NAME)
    names = list(map(",".join, runs))
    last = names[-1]
    if len(names) == 1 or is_name(_name(last, is_name)) or _OPENING_CONJUNCTION.match(last):
        return names
    outside = last.partition("(")[0]
    cuts = [(last[: m.start()], last[m.end() :]) for m in _CONJUNCTION.finditer(outside[:200])]
    known = [cut for cut in cuts if any(is_name(_name(part, is_name)) for part in cut)]
    return [*names[:-1], *(known or cuts)[0]] if cuts else names

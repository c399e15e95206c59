"""Tables as text, Markdown, LaTeX, CSV and JSON. Whatever a cell holds stays text."""

import csv
import io
import json
import re
from collections.abc import Callable, Sequence

from tabulate import tabulate

from medtasks.exports import spreadsheet_text
from medtasks.summaries import Scorecard, Table, as_document

_NUMBER = re.compile(r"[-+]?[\d.,]+|-?")
_LATEX = str.maketrans(
    {sign: f"\\{sign}" for sign in "#$%&_{}"}
    | {sign: f"{{{sign}}}" for sign in "[]*"}  # which `\\` and the rules would take for their own
    | {
        "\\": r"\textbackslash{}",
        "~": r"\textasciitilde{}",
        "^": r"\textasciicircum{}",
        "<": r"\textless{}",
        ">": r"\textgreater{}",
        "|": r"\textbar{}",
        '"': "''",
        "`": r"\`{}",
        "±": r"$\pm$",
    }
)
_RULES = "% With booktabs these are its rules.\n" + "".join(
    f"\\providecommand{{\\{name}rule}}{{\\hline}}" for name in ("top", "mid", "bottom")
)


def as_text(tables: Sequence[Table]) -> str:
    return "\n\n".join(
        "\n".join([_line(table.title), "", _grid(table, "simple", _line), *map(_line, table.notes)])
        for table in tables
    )


def as_markdown(tables: Sequence[Table]) -> str:
    return "\n\n".join(
        f"### {_markdown(table.title)}\n\n{_grid(table, 'github', _markdown)}"
        + "".join(f"\n\n{_markdown(note, keeps='`')}" for note in table.notes)
        for table in tables
    )


def as_latex(tables: Sequence[Table]) -> str:
    """It needs no package. Japanese or Chinese text needs an engine and a font that have it."""
    return "\n\n".join([_RULES, *map(_latex_table, tables)])


def as_csv(tables: Sequence[Table]) -> str:
    """One rectangle: a `table` column, then every table's columns. A scorecard comes last."""
    ordered = sorted(tables, key=lambda table: isinstance(table, Scorecard))
    rows = [{"table": table.title, **row} for table in ordered for row in table.rows]
    columns = list(dict.fromkeys(column for row in rows for column in row))
    output = io.StringIO()
    writer = csv.writer(output, lineterminator="\n")
    writer.writerow(map(spreadsheet_text, columns))
    writer.writerows([spreadsheet_text(row.get(column)) for column in columns] for row in rows)
    return output.getvalue().rstrip("\n")


def as_json(tables: Sequence[Table]) -> str:
    return json.dumps(as_document(tables), indent=2, allow_nan=False)


def as_line(text: str, form: str) -> str:
    """A sentence to print beside tables of text or Markdown."""
    return _markdown(text) if form == "markdown" else _line(text)


FORMATS = {
    "text": as_text,
    "markdown": as_markdown,
    "csv": as_csv,
    "latex": as_latex,
    "json": as_json,
}


def _cells(table: Table, escape: Callable[[str], str]) -> tuple[list[str], list[list[str]]]:
    rows = table.for_people()
    return [*map(escape, rows[0])], [[*map(escape, row.values())] for row in rows]


def _sides(rows: Sequence[Sequence[str]]) -> list[str]:
    return [
        "right" if all(map(_NUMBER.fullmatch, column)) else "left"
        for column in zip(*rows, strict=True)
    ]


def _grid(table: Table, style: str, escape: Callable[[str], str]) -> str:
    header, rows = _cells(table, escape)
    return tabulate(rows, header, style, disable_numparse=True, colalign=_sides(rows))


def _line(text: str) -> str:
    """Without anything that a terminal would obey."""
    return "".join(filter(str.isprintable, " ".join(text.split())))


def _markdown(text: str, keeps: str = "") -> str:
    return re.sub(
        r"[\\`*\[\]<>|&~$]|(?<![^\W_])_|_(?![^\W_])",
        lambda sign: sign[0] if sign[0] in keeps else f"\\{sign[0]}",
        _line(text),
    )


def _latex(text: str) -> str:
    return re.sub("-(?=-)", "-{}", _line(text).translate(_LATEX))


def _latex_table(table: Table) -> str:
    header, rows = _cells(table, _latex)
    first, *others = (" & ".join(row) + r" \\" for row in (header, *rows))
    notes = " ".join(_latex(note.replace("`", "")) for note in table.notes)
    lines = [
        r"\begin{table}[htbp]\centering\footnotesize",
        rf"\caption{{{_latex(table.title)}}}",
        rf"\begin{{tabular}}{{{''.join(side[0] for side in _sides(rows))}}}",
        *(r"\toprule", first, r"\midrule", *others, r"\bottomrule"),
        r"\end{tabular}",
        *([rf"\par\smallskip\raggedright {notes}"] if notes else []),
        r"\end{table}",
    ]
    return "\n".join(lines)

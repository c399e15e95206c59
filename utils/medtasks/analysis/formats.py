"""Tables as text, Markdown, LaTeX, CSV and JSON. Whatever a cell holds stays text."""

import csv
import io
import json
import re
from collections.abc import Callable, Sequence

from tabulate import tabulate

from medtasks.analysis.grids import Entry, Grid, one_line
from medtasks.analysis.latex import as_latex
from medtasks.exports import spreadsheet_text
from medtasks.summaries import Scorecard, Table, as_document


def as_text(tables: Sequence[Table]) -> str:
    def text(grid: Grid) -> str:
        head, *body = ([one_line(each.text) for each in row] for row in (*grid.head, *grid.body))
        lines = tabulate(body, head, "simple", disable_numparse=True, colalign=grid.sides)
        return "\n".join([one_line(grid.caption), "", lines, *map(one_line, grid.notes)])

    return "\n\n".join(text(Grid.of(table)) for table in tables)


def as_markdown(tables: Sequence[Table | Grid]) -> str:
    """A table's title is a heading, and a grid's caption a paragraph."""
    return "\n\n".join(
        "### " * isinstance(table, Table) + _markdown_grid(Grid.of(table)) for table in tables
    )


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
    return _markdown(text) if form == "markdown" else one_line(text)


FORMATS: dict[str, Callable[[Sequence[Table]], str]] = {
    "text": as_text,
    "markdown": as_markdown,
    "csv": as_csv,
    "latex": as_latex,
    "json": as_json,
}


def _markdown(text: str, keeps: str = "") -> str:
    return re.sub(
        r"[\\`*\[\]<>|&~$]|(?<![^\W_])_|_(?![^\W_])",
        lambda sign: sign[0] if sign[0] in keeps else f"\\{sign[0]}",
        one_line(text),
    )


def _markdown_grid(grid: Grid) -> str:
    def cell(entry: Entry) -> str:
        text = _markdown(entry.text)
        return (
            (f"**{text}**" if entry.bold else text)
            + (entry.footnotes and f"<sup>{entry.footnotes}</sup>")
            + (entry.small and f" <sub>{_markdown(entry.small)}</sub>")
        )

    above = [[*map(Entry, grid.column_groups)]] if grid.column_groups else []
    columns = zip(*above, *grid.head, strict=True)
    head = ["<br>".join(filter(None, map(cell, column))) for column in columns]
    body = []
    for number, row in enumerate(grid.body):
        if grid.row_groups and grid.row_groups[number] not in grid.row_groups[:number]:
            body.append([f"*{_markdown(grid.row_groups[number])}*", *[""] * len(row[1:])])
        body.append([*map(cell, row)])
    footnotes = " ".join(f"<sup>{key}</sup> {_markdown(text)}." for key, text in grid.footnotes)
    parts = (
        _markdown(grid.caption),
        tabulate(body, head, "github", disable_numparse=True, colalign=grid.sides),
        footnotes,
        *(_markdown(note, keeps="`") for note in grid.notes),
    )
    return "\n\n".join(filter(None, parts))

"""The summary's tables as text, Markdown, CSV and JSON."""

from __future__ import annotations

import csv
import io
import re
from collections.abc import Callable, Sequence
from typing import TYPE_CHECKING

from tabulate import tabulate

from medtasks.cli.printing import as_json

if TYPE_CHECKING:
    from medtasks.summaries import Table


def _grid(table: Table, style: str, escape: Callable[[str], str] = str) -> str:
    rows = [[escape(cell) for cell in row.values()] for row in table.for_people()]
    return tabulate(rows, headers=list(table.rows[0]), tablefmt=style, disable_numparse=True)


def _text(tables: Sequence[Table]) -> str:
    return "\n\n".join(
        "\n".join([table.title, "", _grid(table, "simple"), *table.notes]) for table in tables
    )


def _markdown_text(text: str) -> str:
    return re.sub(r"([\\`*\[\]<>|&])", r"\\\1", text)


def _markdown(tables: Sequence[Table]) -> str:
    return "\n\n".join(
        "\n\n".join([f"### {table.title}", _grid(table, "github", _markdown_text), *table.notes])
        for table in tables
    )


def _csv(tables: Sequence[Table]) -> str:
    """One rectangle: a `table` column, then every table's columns."""
    from medtasks.exports import spreadsheet_text

    rows = [{"table": table.title, **row} for table in tables for row in table.rows]
    output = io.StringIO()
    columns = list(dict.fromkeys(column for row in rows for column in row))
    writer = csv.DictWriter(output, columns, lineterminator="\n")
    writer.writeheader()
    writer.writerows({key: spreadsheet_text(cell) for key, cell in row.items()} for row in rows)
    return output.getvalue().rstrip("\n")


def _json(tables: Sequence[Table]) -> str:
    from medtasks.summaries import as_document

    return as_json(as_document(tables))


FORMATS = {"text": _text, "markdown": _markdown, "csv": _csv, "json": _json}

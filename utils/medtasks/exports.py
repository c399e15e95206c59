"""What a benchmark's `export.py` is given, and the formats that it can write.

The module is optional. Its `files(tasks)` gives the bytes of each file that the benchmark's own
scorer takes, by relative path.
"""

import csv
import io
import json
import re
from collections.abc import Iterable, Mapping, Sequence
from typing import NamedTuple

from medtasks.answers import Answer
from medtasks.summaries import Cell
from medtasks.task_spec import TaskSpec

# Japanese Excel also takes the full-width signs for the start of a formula.
_FORMULA = re.compile(r"[\t\r]|\s*[=+\-@＝＋－＠]")
_NOT_IN_XML = re.compile("[\x00-\x08\x0b\x0c\x0e-\x1f\ud800-\udfff\ufffe\uffff]")


class Answered(NamedTuple):
    spec: TaskSpec
    answers: Sequence[Answer]


def spreadsheet_text(cell: Cell) -> Cell:
    """For CSV, in which only an apostrophe keeps text from becoming a formula."""
    return f"'{cell}" if isinstance(cell, str) and _FORMULA.match(cell) else cell


def csv_bytes(rows: Sequence[Mapping[str, Cell]]) -> bytes:
    """With the byte order mark by which Excel knows UTF-8."""
    output = io.StringIO()
    # Quoted, so that a reader that splits at semicolons starts no cell inside a reply.
    writer = csv.DictWriter(output, list(rows[0]), quoting=csv.QUOTE_NONNUMERIC)
    writer.writeheader()
    writer.writerows({name: spreadsheet_text(cell) for name, cell in row.items()} for row in rows)
    return output.getvalue().encode("utf-8-sig", errors="backslashreplace")


def json_bytes(document: object) -> bytes:
    return (json.dumps(document, indent=2, allow_nan=False) + "\n").encode()


def xlsx_bytes(header: Sequence[str], rows: Iterable[Sequence[Cell]]) -> bytes:
    """Text is stored as text, whatever it starts with."""
    from openpyxl import Workbook  # slow to import

    book = Workbook()
    sheet = book.worksheets[0]
    for number, row in enumerate([header, *rows], 1):
        for column, value in enumerate(row, 1):
            if isinstance(value, str):
                sheet.cell(number, column, _NOT_IN_XML.sub("\ufffd", value)).data_type = "s"
            else:
                sheet.cell(number, column, value)
    output = io.BytesIO()
    book.save(output)
    return output.getvalue()

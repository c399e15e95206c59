"""Reading JSON, JSON Lines, CSV, TSV, XLSX and Parquet files as rows of named values."""

import csv
import re
from collections.abc import Callable, Collection, Iterable, Iterator, Sequence
from itertools import chain, count, filterfalse, islice
from pathlib import Path
from typing import Any

from medtasks.data.grid import (
    ROWS_SEARCHED_FOR_HEADER,
    RawRow,
    column_key,
    is_blank,
    known_columns,
    named_rows,
    rows_below_header,
)
from medtasks.data.text import check_table_size, parse_json, read_lines, read_text, reading
from medtasks.errors import BadDataError

_LONGEST_CELL = 2**31 - 1
_DELIMITERS = ",\t;|"


def read_table(path: Path, columns: Collection[str]) -> list[RawRow]:
    """Read every row. `columns` are the names by which a header row is recognised."""
    with reading(path):
        return list(stream_table(path, columns))


def stream_table(path: Path, columns: Collection[str], suffix: str = "") -> Iterator[RawRow]:
    """Give the rows that can be read, one at a time, then fail with all those that cannot."""
    reader = _READERS.get((suffix or path.suffix).lower())
    if reader is None:
        raise BadDataError(
            [f"{path}: unknown format. Save it as one of {', '.join(TABLE_SUFFIXES)}."]
        )
    check_table_size(path)
    problems: list[str] = []
    is_empty = True
    with reading(path):
        for row in reader(path, {column_key(name) for name in columns}, problems):
            is_empty = False
            yield row
    if problems or is_empty:
        raise BadDataError(problems or [f"{path}: has no rows. Check that it is the whole file."])


def stream_headless(
    path: Path, columns: Sequence[str], is_row: Callable[[dict[str, str]], bool]
) -> Iterator[RawRow] | None:
    """Like `stream_table`, for a CSV or TSV without a header. None unless it starts with a row."""
    if _READERS.get(path.suffix.lower()) is not _read_delimited:
        return None

    def rows(delimiter: str) -> Iterator[RawRow]:
        problems: list[str] = []
        grid = _cells(path, read_lines(path), delimiter, problems)
        yield from named_rows(path, columns, enumerate(grid, 1), problems)
        if problems:
            raise BadDataError(problems)

    for delimiter in _DELIMITERS:
        first = next(filterfalse(is_blank, _cells(path, read_lines(path), delimiter, [])), [])
        if is_blank(first[len(columns) :]) and is_row(dict(zip(columns, first, strict=False))):
            return rows(delimiter)
    return None


def _read_json(path: Path, _keys: set[str], problems: list[str]) -> Iterator[RawRow]:
    """A list of objects, or one object a line, whichever the extension claims."""
    lines = (
        (number, line.lstrip("\ufeff").rstrip("\n"))
        for number, line in enumerate(read_lines(path), 1)
        if line.strip()
    )
    top = list(islice(lines, 2))
    records: Iterable[tuple[str, Any]]
    if len(top) == 1:
        number, line = top.pop()
        records = _unwrapped(f"line {number}", parse_json(line, path, number))
    elif not top or _are_json_lines(top[0][1], top[1][1]):
        records = _parse_lines(path, chain(top, lines), problems)
    else:
        records = _unwrapped("row 1", parse_json(read_text(path), path))
    for place, record in records:
        if isinstance(record, dict):
            yield RawRow(place, record)
        else:
            problems.append(
                f"{path}, {place}: is not an object. Give each row as an object of named fields."
            )


def _are_json_lines(first: str, second: str) -> bool:
    whole_object = re.compile(r"\s*\{.*\}\s*").fullmatch
    opens_a_document = first.lstrip().startswith("[") or first.rstrip().endswith(("[", ":"))
    return bool(whole_object(first) or (whole_object(second) and not opens_a_document))


def _parse_lines(
    path: Path, lines: Iterable[tuple[int, str]], problems: list[str]
) -> Iterator[tuple[str, Any]]:
    for number, line in lines:
        try:
            yield f"line {number}", parse_json(line, path, number)
        except BadDataError as error:
            problems += error.problems


def _unwrapped(place: str, document: Any) -> list[tuple[str, Any]]:
    """The rows of a JSON document: a list, a list under the only key, rows by id, or one row."""
    if isinstance(document, dict) and all(isinstance(row, dict) for row in document.values()):
        return [(f"entry {key}", {"id": key, **row}) for key, row in document.items()]
    if isinstance(document, dict) and len(document) == 1:
        (inner,) = document.values()
        document = inner if isinstance(inner, list) else document
    if isinstance(document, list):
        return [(f"row {number}", record) for number, record in enumerate(document, 1)]
    return [(place, document)]


def _read_delimited(path: Path, keys: set[str], problems: list[str]) -> Iterator[RawRow]:
    lines = read_lines(path)
    top = list(islice(lines, ROWS_SEARCHED_FOR_HEADER))

    def fit(line: str, mark: str) -> int:
        return known_columns(line.replace('"', "").split(mark), keys)

    delimiter = max(_DELIMITERS, key=lambda mark: max((fit(line, mark) for line in top), default=0))
    header = max(top, key=lambda line: fit(line, delimiter), default="")
    spaced = header.count(f"{delimiter} ") == header.count(delimiter) > 0
    grid = _cells(path, chain(top, lines), delimiter, problems, spaced=spaced)
    return rows_below_header(path, grid, keys, problems)


def _cells(
    path: Path, lines: Iterable[str], delimiter: str, problems: list[str], *, spaced: bool = False
) -> Iterator[list[str]]:
    """Of each row. One whose quotes are broken is noted, and has none."""
    csv.field_size_limit(_LONGEST_CELL)
    reader = csv.reader(lines, delimiter=delimiter, skipinitialspace=spaced, strict=True)
    for number in count(1):
        try:
            yield next(reader)
        except StopIteration:
            return
        except csv.Error as error:
            problems.append(
                f"{path}, row {number}: broken quoting ({error}). Mend that row's quotes."
            )
            yield []


def _read_workbook(path: Path, keys: set[str], problems: list[str]) -> Iterator[RawRow]:
    from medtasks.data.workbooks import read_sheet  # openpyxl is slow to import

    return rows_below_header(path, read_sheet(path, keys), keys, problems, ragged=True)


def _read_parquet(path: Path, _keys: set[str], _problems: list[str]) -> Iterator[RawRow]:
    from medtasks.data.parquet import read_records  # so is pyarrow

    return (RawRow(f"row {number}", row) for number, row in enumerate(read_records(path), 1))


_READERS: dict[str, Callable[[Path, set[str], list[str]], Iterator[RawRow]]] = {
    ".jsonl": _read_json,
    ".json": _read_json,
    ".parquet": _read_parquet,
    ".xlsx": _read_workbook,
    ".csv": _read_delimited,
    ".tsv": _read_delimited,
}
TABLE_SUFFIXES = tuple(_READERS)

"""Reading the one sheet of an XLSX file that holds the table."""

import zipfile
from collections.abc import Iterator
from contextlib import ExitStack
from itertools import islice
from pathlib import Path
from typing import Any

import openpyxl
from openpyxl.utils.escape import unescape

from medtasks.data.fields import LostCell
from medtasks.data.grid import ROWS_SEARCHED_FOR_HEADER, find_header
from medtasks.data.text import check_table_size
from medtasks.errors import BadDataError


def read_sheet(path: Path, keys: set[str]) -> Iterator[list[object]]:
    """The rows of the sheet whose header knows the most of `keys`."""
    with ExitStack() as stack:
        file, again = (stack.enter_context(path.open("rb")) for _ in range(2))
        try:
            check_table_size(path, sum(part.file_size for part in zipfile.ZipFile(file).filelist))
            # Only the second view shows a formula whose result was never saved.
            results = openpyxl.load_workbook(file, read_only=True, data_only=True)
            formulas = openpyxl.load_workbook(again, read_only=True)
            views = {each.title: (each, formulas[each.title]) for each in results.worksheets}
            yield from _rows(*views[_fittest(path, views, keys)])
        except (BadDataError, MemoryError):
            raise
        except Exception as error:  # zip, XML and openpyxl each have errors of their own
            raise BadDataError(
                [f"{path}: not a workbook ({error}). Save it again as XLSX."]
            ) from None


def _fittest(path: Path, views: dict[str, Any], keys: set[str]) -> str:
    fit = {
        title: find_header(list(islice(_rows(*sheet), ROWS_SEARCHED_FOR_HEADER)), keys)[1]
        for title, sheet in views.items()
    }
    best = [title for title in fit if fit[title] == max(fit.values())]
    if len(best) > 1 and fit[best[0]]:
        raise BadDataError(
            [f"{path}: the sheets {', '.join(best)} have the same columns. Keep one of them."]
        )
    return best[0]


def _rows(results: Any, formulas: Any) -> Iterator[list[object]]:
    # Many programs state a size that is too small, or that takes in a million empty rows.
    results.reset_dimensions()
    formulas.reset_dimensions()
    for cells, typed in zip(results.iter_rows(), formulas.iter_rows(), strict=True):
        yield list(map(_value, cells, typed))


def _value(cell: Any, typed: Any) -> object:
    if typed.data_type == "f" and cell.data_type == "e":
        return LostCell(f"a formula that gives {cell.value}")
    if typed.data_type == "f" and cell.value is None and cell.data_type == "n":
        return LostCell("a formula with no saved result")
    if cell.value is None:
        return ""
    if cell.data_type == "e" and cell.value != "#N/A":  # which people also type
        return LostCell(f"the spreadsheet error {cell.value}")
    if cell.data_type == "n" and "%" in cell.number_format:
        return LostCell(f"the number {cell.value}, shown as a percentage")
    return unescape(cell.value) if isinstance(cell.value, str) else cell.value

"""Field types for row models. They undo what spreadsheets and data frames do to values."""

import ast
import datetime
import json
import math
import re
from contextlib import suppress
from dataclasses import dataclass
from typing import Annotated, Any

from pydantic import BeforeValidator

from medtasks.data.embedded import embedded_bytes, extract
from medtasks.data.limits import JSON_DEPTH
from medtasks.data.text import is_too_deep


@dataclass(frozen=True)
class LostCell:
    """A cell whose text a spreadsheet has lost. It is a fault only in a column that is read."""

    content: str


def _optional_text(value: object) -> str | None:
    if value is None or (isinstance(value, float) and math.isnan(value)):
        return None
    if isinstance(value, float) and value.is_integer():
        value = int(value)
    if isinstance(value, datetime.date | datetime.time | datetime.timedelta):
        raise ValueError(f"holds the date or time {value}; format the cell as text and retype it")
    if isinstance(value, LostCell):
        raise ValueError(f"holds {value.content}; format the cell as text and retype it")
    if embedded_bytes(value):
        raise ValueError("must be text, not an image, which the field type ImageIds reads")
    if not isinstance(value, str | int | float):
        raise ValueError(f"must be text, not a {type(value).__name__}")
    return str(value) if str(value).strip() else None


def _text(value: object) -> str:
    text = _optional_text(value)
    if text is None:
        raise ValueError("is empty")
    return text


def _text_or_empty(value: object) -> str:
    return value if isinstance(value, str) else _optional_text(value) or ""


def _identifier(value: object) -> str:
    """Without the decimals and thousands separators that a spreadsheet gives a number."""
    text = _text(value).strip()
    number = re.fullmatch(r"(\d+|[1-9]\d{0,2}(?:[,\xa0\u202f]\d{3})+)(?:\.0+)?", text)
    return re.sub(r"\D", "", number[1]) if number else text


def _optional_identifier(value: object) -> str | None:
    return None if _optional_text(value) is None else _identifier(value)


def _text_list(value: object) -> list[str]:
    entries = parsed_cell(value) if isinstance(value, str) else value
    if not isinstance(entries, list):
        raise ValueError('must be a list, such as ["first", "second"], or [] for none')
    return [entry if isinstance(entry, str) else _text(entry) for entry in entries]


def _image_ids(value: object) -> list[str]:
    """A cell has one image or a list of them, each either embedded or named."""
    if isinstance(value, str) and value.lstrip().startswith("["):
        value = _text_list(value)
    return list(map(_image_id, value if isinstance(value, list) else [value]))


def _image_id(value: object) -> str:
    if data := embedded_bytes(value):
        return extract(data)
    return _identifier(value.get("path") if isinstance(value, dict) else value)


def _record(value: object) -> dict[str, Any]:
    fields = parsed_cell(value) if isinstance(value, str) else value
    if not isinstance(fields, dict):
        raise ValueError('must be an object, such as {"name": "value"}')
    return fields


def parsed_cell(cell: str) -> Any:
    value = _literal(cell)
    if is_too_deep(value):
        raise ValueError(f"is nested more than {JSON_DEPTH} deep, which is the limit")
    return value


def _literal(cell: str) -> Any:
    """A list or an object in a cell, as JSON or as pandas writes it."""
    with suppress(ValueError, RecursionError):
        return json.loads(cell)
    # Python would join the comma-less strings of a printed NumPy array into one.
    if not re.search(r"""['"]\s+['"]""", cell):
        with suppress(ValueError, SyntaxError, TypeError, MemoryError, RecursionError):
            return ast.literal_eval(cell.strip())
    return None


Text = Annotated[str, BeforeValidator(_text)]
OptionalText = Annotated[str | None, BeforeValidator(_optional_text)]
TextOrEmpty = Annotated[str, BeforeValidator(_text_or_empty)]
Identifier = Annotated[str, BeforeValidator(_identifier)]
OptionalIdentifier = Annotated[str | None, BeforeValidator(_optional_identifier)]
TextList = Annotated[list[str], BeforeValidator(_text_list)]
ImageIds = Annotated[list[str], BeforeValidator(_image_ids)]
Record = Annotated[dict[str, Any], BeforeValidator(_record)]

"""Validating a table's rows against a model, naming file, row and field of every fault."""

from collections.abc import Iterable, Iterator, Mapping, Sequence
from functools import cache
from pathlib import Path
from typing import Any, ClassVar, TypeVar

from pydantic import BaseModel, ValidationError
from pydantic.fields import FieldInfo

from medtasks.data.grid import RawRow, column_key
from medtasks.data.tables import stream_headless, stream_table
from medtasks.data.text import reading
from medtasks.errors import BadDataError, first_few


class Row(BaseModel, defer_build=True):  # a command reads few of the many kinds of row
    """One row of a file. A field's alias, or else its name, is its column."""

    # Columns that a file must have although a row may leave them out.
    needed_columns: ClassVar[tuple[str, ...]] = ()
    # The column of `identity`, where a file may do without it, but not some of its rows alone.
    optional_id_column: ClassVar[str | None] = None
    # Whether rows may share an identity. Their reader then has to tell them apart.
    ids_may_repeat: ClassVar[bool] = False

    def identity(self) -> str | None:
        """What no other row of the file may share: by default its `id`, if it has one."""
        own = getattr(self, "id", None)
        return None if own is None else f"id {own}"

    @classmethod
    def name_in_errors(cls, values: Mapping[str, Any]) -> str:
        """What an error should call this row, beside its place."""
        return ""


R = TypeVar("R", bound=Row)


def read_rows(path: Path, model: type[R], *, unique: bool = True) -> list[R]:
    """Every row of the file, or an error that holds every fault."""
    with reading(path):
        return validate_rows(path, stream_table(path, _fields(model)), model, unique=unique)


def read_headless_rows(path: Path, model: type[R], columns: Sequence[str]) -> list[R] | None:
    """The rows of a CSV or TSV without a header. None unless its first line is such a row."""

    def is_row(values: Mapping[str, str]) -> bool:
        try:
            model.model_validate(values)
        except ValidationError:
            return False
        return True

    raw_rows = stream_headless(path, columns, is_row)
    return None if raw_rows is None else validate_rows(path, raw_rows, model)


def validate_rows(
    path: Path, raw_rows: Iterable[RawRow], model: type[R], *, unique: bool = True
) -> list[R]:
    fields = _fields(model)
    columns = tuple(fields)
    absent = [*(name for name in fields if fields[name].is_required()), *model.needed_columns]
    rows, problems = [], []
    unreadable: list[str] = []
    first: RawRow | None = None
    identities = _Identities(path)
    for raw in _readable(raw_rows, unreadable):
        first = first or raw
        values = _by_column(raw.values, columns)
        absent = [column for column in absent if column not in values]
        try:
            rows.append(model.model_validate(values))
        except ValidationError as error:
            where = ", ".join(filter(None, (str(path), raw.place, model.name_in_errors(values))))
            problems += [
                f"{where}, field {_field(fault)!r}: {_cause(fault)}. Mend that row."
                for fault in error.errors()
            ]
        else:
            repeated = identities.add(raw.place, rows[-1].identity()) if unique else []
            problems += [] if model.ids_may_repeat else repeated
    if first and absent:  # which would be a fault of every row
        problems = [
            f"{path}: the column {column!r} is missing; {first.place} has "
            f"{first_few(list(first.values), most=16)}. Add it, or rename the column that holds it."
            for column in absent
        ]
    elif model.optional_id_column:
        problems += identities.gaps(model.optional_id_column)
    if unreadable or problems:
        raise BadDataError(unreadable + problems)
    return rows


def _readable(raw_rows: Iterable[RawRow], problems: list[str]) -> Iterator[RawRow]:
    try:
        yield from raw_rows
    except BadDataError as error:
        problems += error.problems


class _Identities:
    def __init__(self, path: Path) -> None:
        self._path = path
        self._first_places: dict[str, str] = {}
        self._unnamed: list[str] = []

    def add(self, place: str, identity: str | None) -> list[str]:
        """The fault, if an earlier row has this identity."""
        if identity is None:
            self._unnamed.append(place)
        elif (first := self._first_places.setdefault(identity, place)) != place:
            return [
                f"{self._path}, {place}: repeats the {identity} of {first}. "
                "Remove one row, or give it an id of its own."
            ]
        return []

    def gaps(self, column: str) -> list[str]:
        unnamed = self._unnamed if self._first_places else []
        return [f"{self._path}, {at}: has no {column}, as others do. Add it." for at in unnamed]


def _fields(model: type[Row]) -> dict[str, FieldInfo]:
    return {field.alias or name: field for name, field in model.model_fields.items()}


def _by_column(values: Mapping[str, Any], columns: tuple[str, ...]) -> dict[str, Any]:
    matched = _match(tuple(values), columns)
    return {**values, **{column: values[name] for column, name in matched.items()}}


@cache
def _match(names: tuple[str, ...], columns: tuple[str, ...]) -> dict[str, str]:
    """Which of a row's names fills each column. Exact spellings go first: `class` is no `Class`."""
    loose = {column_key(name): name for name in names if name not in columns}
    found = {
        column: column if column in names else loose.pop(column_key(column), None)
        for column in columns
    }
    return {column: name for column, name in found.items() if name is not None}


def _field(fault: Mapping[str, Any]) -> str:
    """With the way into a list of objects, as in `evidence.0.type`."""
    column, *inner = fault["loc"]
    return ".".join(map(str, fault["loc"])) if inner and isinstance(inner[0], int) else str(column)


def _cause(fault: Mapping[str, Any]) -> str:
    if fault["type"] == "missing":
        return "is missing"
    return str(fault["msg"]).removeprefix("Value error, ")

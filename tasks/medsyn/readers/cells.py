"""Turning the typed cells of a table's rows into validated cases."""

from collections.abc import Iterable, Iterator, Mapping
from contextlib import contextmanager, suppress
from pathlib import Path
from typing import Any, NamedTuple

from medtasks.data.grid import RawRow, column_key
from medtasks.data.rows import validate_rows
from medtasks.errors import BadDataError

from ..cases import Case
from . import keys
from .lists import ListReader, is_blank
from .settings import Settings

LETTER = "fdx_letter"  # a field of a mapping's rows, beside those of a case


class PlacedCase(NamedTuple):
    where: str  # its file, row and id, for a message
    case: Case
    doubts: list[str]


def in_case_format(rows: Iterable[RawRow]) -> Iterator[RawRow]:
    """With each field under its own name, however the header spells it."""
    for place, values in rows:
        spelt = {column_key(name): name for name in values}
        names = {f: f if f in values else spelt.get(column_key(f)) for f in Case.model_fields}
        others = {name: value for name, value in values.items() if name not in names.values()}
        others.pop(LETTER, None)
        yield RawRow(place, {f: values[name] for f, name in names.items() if name} | others)


def read_cases(
    table: Path, rows: Iterable[RawRow], settings: Settings, columns: Mapping[str, str]
) -> list[PlacedCase]:
    """`columns` has the table's names for the fields. An error holds the faults of all rows."""
    problems: list[str] = []
    given: list[RawRow] = []
    try:
        given.extend(rows)
    except BadDataError as error:
        problems += error.problems
    first = _first_position(table, given, settings, columns)
    typed, placed = [], []
    for place, values in given:
        where = ", ".join(filter(None, (str(table), place, Case.name_in_errors(values))))
        lists = ListReader(settings.comma_separates)
        try:
            typed.append(RawRow(place, _typed(values, lists, first, columns)))
            placed.append((where, lists.doubts))
        except ValueError as error:
            problems.append(f"{where}: {error}.")
    try:
        cases = validate_rows(table, typed, Case)
    except BadDataError as error:
        problems += error.problems
    if problems:
        raise BadDataError(problems)
    return [PlacedCase(at, case, doubts) for (at, doubts), case in zip(placed, cases, strict=True)]


def _key_field(values: Mapping[str, Any]) -> str:
    return LETTER if LETTER in values else "fdx"


def _first_position(
    table: Path, rows: list[RawRow], settings: Settings, columns: Mapping[str, str]
) -> int | None:
    if settings.keys_from is not None:
        return settings.keys_from
    numbered = []
    for row in rows:
        with suppress(ValueError):  # reported with its row
            options = ListReader(settings.comma_separates).options(row.values.get("options"))
            if keys.position(key := row.values.get(_key_field(row.values)), options) is not None:
                numbered.append((row, key, options))
    first = keys.first_position((key, options) for _, key, options in numbered)
    if numbered and first is None:
        row, key, _ = numbered[0]
        field = _key_field(row.values)
        raise BadDataError(
            [
                f"{table}, {row.place}: {columns.get(field, field)} is the number {key}, which "
                "could count the options from 0 or from 1. In the mapping, set `keys_from: 1` if "
                "1 is the first option, or `keys_from: 0` if it is the second."
            ]
        )
    return first


def _typed(
    values: Mapping[str, Any], lists: ListReader, first: int | None, columns: Mapping[str, str]
) -> dict[str, Any]:
    """What is absent, or of the wrong type, is left for the case's own validation."""

    @contextmanager
    def reading(field: str) -> Iterator[str]:
        try:
            yield columns.get(field, field)
        except ValueError as error:
            raise ValueError(f"{columns.get(field, field)} {error}") from None

    typed = dict(values)
    if is_blank(values.get("options")):
        return typed
    with reading("options"):
        options = lists.options(values["options"])
    typed["options"] = list(options.values())
    if len(options) < 2:
        return typed
    field = _key_field(values)
    if isinstance(key := values.get(field), str | int | float) and not is_blank(key):
        with reading(field):
            typed["fdx"] = keys.option_named(key, options, first, by_label=field == LETTER)
    elif field == LETTER:
        raise ValueError(f"{columns[LETTER]} holds no letter, number or text; fill it in")
    text = values.get("fdx")
    if field == LETTER and not is_blank(text) and not keys.agrees(text, typed["fdx"], options):
        label = next(label for label in options if options[label] == typed["fdx"])
        raise ValueError(f"{columns['fdx']} is not the text of option {label}; mend one of them")
    known = [str(option) for option in options.values()]
    if not is_blank(values.get("synonyms")):
        with reading("synonyms") as column:
            fdx = str(typed.get("fdx"))
            typed["synonyms"] = lists.synonyms(values["synonyms"], fdx, known, column)
            if isinstance(groups := typed["synonyms"], dict):
                known += map(str, groups)
    if not is_blank(values.get("ddx")):
        with reading("ddx") as column:
            typed["ddx"] = lists.names(values["ddx"], known, column)
    return typed

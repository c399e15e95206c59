"""A column mapping: reading a table of another layout as cases, without code."""

import re
from collections import defaultdict
from collections.abc import Iterable, Iterator, Mapping
from contextlib import suppress
from pathlib import Path
from typing import Any

import yaml
from pydantic import BaseModel, Field, ValidationError, model_validator

from medtasks.data.embedded import embedded_bytes, extract, image_cache, is_checksum
from medtasks.data.fetch.hub_images import download_images, downloaded_images
from medtasks.data.fields import parsed_cell
from medtasks.data.grid import RawRow, column_key
from medtasks.data.images import relative_image_path
from medtasks.data.tables import stream_table
from medtasks.data.text import read_bytes, read_text
from medtasks.errors import BadDataError, first_few

from . import origins
from .cases import Case
from .evidence import spelling_key
from .readers.cells import LETTER, PlacedCase, in_case_format, read_cases
from .readers.lists import is_blank
from .readers.paths import pieces
from .readers.settings import Settings, Slices, WindowChoice

_NUMBER = "{n}"


class EvidenceColumns(BaseModel, extra="forbid"):
    type: str | None = None
    type_column: str | None = None
    text: str | None = None
    images: str | None = None
    expert_text: str | None = None
    window: WindowChoice = None
    window_column: str | None = None
    slices: Slices = None

    @model_validator(mode="after")
    def _has_one_type(self) -> "EvidenceColumns":
        if (self.type and self.type_column) or not (self.type or self.type_column or self.images):
            raise ValueError("give either type or type_column; only DICOM images need neither")
        return self

    def columns(self) -> dict[str, str]:
        keys = ("type_column", "text", "images", "expert_text", "window_column")
        return {key: column for key in keys if (column := getattr(self, key))}


class Layout(Settings):
    """A file in the case format."""

    def table(self, path: Path) -> Path:
        """The file with the rows, given the file that was found for the task."""
        return path.parent / self.file if self.file else path

    def image_folders(self, path: Path) -> list[Path]:
        return [self.table(path).parent]

    def cases(self, path: Path) -> list[PlacedCase]:
        rows = stream_table(self._named_table(path), Case.model_fields)
        return read_cases(self.table(path), in_case_format(rows), self, {})

    def _named_table(self, path: Path) -> Path:
        if self.table(path).suffix.lower() == ".yaml":
            raise BadDataError([f"{path}: names no cases. Add file or dataset."])
        return self.table(path)


def load_mapping(path: Path) -> Layout:
    try:
        keys = yaml.safe_load(read_text(path))
        if not isinstance(keys, dict):
            raise BadDataError(
                [f"{path}: holds no keys. Start with a line like `file: cases.csv`."]
            )
        names_no_column = set(keys) <= set(Layout.model_fields)
        mapping = (Layout if names_no_column else ColumnMapping).model_validate(keys)
    except yaml.YAMLError as error:
        cause = " ".join(str(error).split())
        raise BadDataError([f"{path}: not valid YAML ({cause}). Mend it."]) from None
    except ValidationError as error:
        faults = [
            (".".join(map(str, fault["loc"])), fault["msg"].removeprefix("Value error, "))
            for fault in error.errors()
        ]
        raise BadDataError([f"{path}, key {k!r}: {m}. Mend it." for k, m in faults]) from None
    if isinstance(mapping, ColumnMapping) and not (mapping.fdx or mapping.fdx_letter):
        raise BadDataError([f"{path}: names no answer. Add fdx or fdx_letter."])
    return mapping


class ColumnMapping(Layout):
    """README.md describes each key."""

    dataset: str | None = None
    config: str | None = None
    split: str = "test"
    revision: str | None = None

    id: str | None = None
    evidence: list[EvidenceColumns]
    types: Mapping[str, str] = Field(default_factory=dict)
    image_count: str | None = None
    options: str | list[str]
    fdx: str | None = None
    fdx_letter: str | None = None
    ddx: str | None = None
    specialty: str | None = None
    synonyms: str | None = None

    @property
    def downloaded_images(self) -> Path:
        return downloaded_images(self.dataset, self.revision)

    def image_folders(self, path: Path) -> list[Path]:
        return [self.table(path).parent, self.downloaded_images, image_cache()]

    def cases(self, path: Path) -> list[PlacedCase]:
        fields = ("options", "fdx", LETTER, "ddx", "synonyms")
        columns = {f: name for f in fields if isinstance(name := getattr(self, f), str)}
        return read_cases(self.table(path), self._rows(path), self, columns)

    def _rows(self, path: Path) -> list[RawRow]:
        """Under the fields of the case format, with their cells as they were typed."""
        cases, problems, seen = [], [], set()
        for number, (place, values) in enumerate(self._raw_rows(path)):
            seen |= set(values)
            row = {column_key(name): value for name, value in values.items()}
            try:
                cases.append(RawRow(place, self._case(row, number)))
            except ValueError as error:
                name = _cell(row, self.id) or number
                problems.append(
                    f"{self.table(path)}, {place}, case {name}: {error}. Mend that row."
                )
        problems = self._absent_columns(path, seen) or problems
        if problems:
            raise BadDataError(problems)
        if self.dataset and not self._is_local(path):
            download_images(self.dataset, self.revision, self._unfetched(cases))
        return cases

    def _is_local(self, path: Path) -> bool:
        return (path.parent / str(self.dataset)).is_dir()

    def _raw_rows(self, path: Path) -> Iterable[RawRow]:
        if self.dataset:
            name = str(path.parent / self.dataset) if self._is_local(path) else self.dataset
            return origins.dataset_rows(name, self.config, self.split, self.revision)
        return stream_table(self._named_table(path), self._columns())

    def _columns(self) -> list[str]:
        options = [self.options] if isinstance(self.options, str) else self.options
        single = (self.id, self.image_count, self.fdx, self.fdx_letter, self.ddx, self.synonyms)
        of_evidence = [column for each in self.evidence for column in each.columns().values()]
        return [*options, *filter(None, (*single, self.specialty)), *of_evidence]

    def _absent_columns(self, path: Path, present: set[str]) -> list[str]:
        """A misspelt column would lose its evidence in silence."""
        keys = list(map(column_key, present))
        return [
            f"{self.table(path)}: the column {column!r} is missing; there are "
            f"{first_few(sorted(present), most=16)}. Mend the mapping or the table."
            for column in self._columns()
            if not any(map(_pattern(column).fullmatch, keys))
        ]

    def _case(self, row: Mapping[str, Any], number: int) -> dict[str, Any]:
        evidence = [entry for columns in self.evidence for entry in self._evidence(row, columns)]
        images = sum(len(pieces(str(cell))) for entry in evidence for cell in entry["images"])
        if self.image_count and float(_cell(row, self.image_count) or 0) != images:
            raise ValueError(f"has {images} image path(s), which {self.image_count} contradicts")
        return {
            "id": _cell(row, self.id) if self.id else number,
            "evidence": evidence,
            "options": self._options(row),
            **({LETTER: _cell(row, self.fdx_letter)} if self.fdx_letter else {}),
            **{f: _cell(row, getattr(self, f)) for f in ("fdx", "ddx", "specialty", "synonyms")},
        }

    def _options(self, row: Mapping[str, Any]) -> Any:
        if isinstance(self.options, str):
            return _cell(row, self.options)
        return [_cell(row, column) for column in self.options]

    def _evidence(
        self, row: Mapping[str, Any], columns: EvidenceColumns
    ) -> Iterator[dict[str, Any]]:
        """Numbered columns give one entry for each type, in the order of their first images."""
        renamed = {spelling_key(old): new for old, new in self.types.items()}
        groups: dict[tuple[str, str, str], list[dict[str, Any]]] = defaultdict(list)
        for number in _numbers(row, columns.columns().values()):
            cells = {key: _cell(row, name, number) for key, name in columns.columns().items()}
            name = columns.type or str(cells.get("type_column") or "other")
            apart = "" if columns.type or columns.type_column else number
            if any(cells.get(key) is not None for key in ("text", "images", "expert_text")):
                window = str(cells.get("window_column") or "")
                groups[renamed.get(spelling_key(name), name), window, apart].append(cells)
        for (name, window, _), group in groups.items():
            given = {
                key: [cells[key] for cells in group if cells.get(key) is not None]
                for key in ("type_column", "text", "images", "expert_text")
            }
            images = [image for cell in given["images"] for image in self._images(cell)]
            texts = {key: "\n".join(map(str, given[key])) for key in ("text", "expert_text")}
            is_typed = columns.type or given["type_column"] or name != "other" or not images
            if images or any(texts.values()):
                yield {
                    "type": name if is_typed else None,
                    "images": images,
                    "window": window or columns.window,
                    "slices": columns.slices,
                    **texts,
                }

    def _images(self, cell: Any) -> list[Any]:
        cell = _structure(cell)
        return list(map(_named, cell if isinstance(cell, list) else [cell]))

    def _unfetched(self, cases: Iterable[RawRow]) -> Iterator[str]:
        for image in (i for c in cases for each in c.values["evidence"] for i in each["images"]):
            for typed in dict.fromkeys([*str(image).splitlines(), *pieces(str(image))]):
                with suppress(ValueError, OSError):  # refused later, with its case
                    path = relative_image_path(typed)
                    if not (is_checksum(path) or (self.downloaded_images / path).is_file()):
                        yield path


def _cell(row: Mapping[str, Any], column: str | None, number: str = "") -> Any:
    """None where it is absent or empty."""
    value = row.get(column_key(column).replace(_NUMBER, number)) if column else None
    return None if is_blank(value) else value


def _structure(cell: Any) -> Any:
    """A pattern may open with a bracket too."""
    value = parsed_cell(cell) if isinstance(cell, str) and cell.lstrip()[0] in "[{" else None
    return cell if value is None else value


def _named(image: Any) -> Any:
    """A local data set's image feature has only its file's path."""
    path = image.get("path") if isinstance(image, dict) else None
    data = embedded_bytes(image) or (path and read_bytes(Path(path)))
    return extract(data) if data else image


def _pattern(column: str) -> re.Pattern[str]:
    return re.compile(r"(\d+)".join(map(re.escape, column_key(column).split(_NUMBER))))


def _numbers(row: Mapping[str, Any], columns: Iterable[str]) -> list[str]:
    patterns = [_pattern(column) for column in columns if _NUMBER in column]
    found = {match[1] for key in row for pattern in patterns if (match := pattern.fullmatch(key))}
    return sorted(found, key=int) if patterns else [""]

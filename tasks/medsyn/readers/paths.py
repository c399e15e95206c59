"""The files that an image cell names: by their paths, their folders, or patterns."""

import re
import unicodedata
from collections.abc import Iterator, Sequence
from contextlib import suppress
from fnmatch import fnmatchcase
from pathlib import Path
from typing import NamedTuple

from medtasks.data.embedded import image_cache
from medtasks.data.folder import DataFolder, is_litter
from medtasks.data.images import ImagePaths, relative_image_path

from .lists import COMMAS, IDEOGRAPHIC_COMMAS, SEMICOLONS

_NO_PATH = "is no path below the file's folder, such as images/1.png"


class Entry(NamedTuple):
    path: str  # as typed, with forward slashes
    files: dict[Path, str]  # with their paths below the table's folder; none if it is missing
    is_one_file: bool


def checked(path: str) -> str:
    """The error does not quote the path, which may hold a patient's name."""
    try:
        return relative_image_path(path)
    except ValueError:
        raise ValueError(_NO_PATH) from None


def pieces(cell: str, marks: str = SEMICOLONS + IDEOGRAPHIC_COMMAS) -> list[str]:
    found = (piece.strip().strip('"') for piece in re.split(f"[\r\n{marks}]", cell))
    return [piece for piece in found if piece]


def natural_key(name: str) -> list[str | int]:
    """2 goes before 10."""
    parts = re.split(r"(\d+)", _folded(name))
    return [int(part) if index % 2 else part for index, part in enumerate(parts)]


class Finder:
    def __init__(self, *folders: Path) -> None:
        self._folders = [each for each in folders if each != image_cache()]  # not for patterns
        self._files = ImagePaths(*folders)

    def entries(self, cell: str, comma_separates: bool | None) -> list[Entry]:
        """A mark separates paths unless it belongs to the name of something that is there."""
        whole = self._entry(cell)
        if whole.files:
            return [whole]
        for marks in ("", SEMICOLONS, SEMICOLONS + IDEOGRAPHIC_COMMAS):
            entries = list(map(self._entry, pieces(cell, marks)))
            if all(entry.files for entry in entries):
                return entries
        if comma_separates is False:
            return entries
        by_comma = list(map(self._entry, pieces(cell, marks + COMMAS)))
        found, found_by_comma = (sum(bool(e.files) for e in each) for each in (entries, by_comma))
        return by_comma if comma_separates or found_by_comma > found else entries

    def _entry(self, typed: str) -> Entry:
        path = checked(typed)
        if files := [each for each in self._files.candidates(path) if each.is_file()]:
            return Entry(path, dict.fromkeys(files, path), is_one_file=True)
        for folder in self._folders:
            matches = list(_matching(folder, path.split("/")))
            found = {file for match in matches for file in _files_at(match)}
            if found:
                ordered = sorted(found, key=lambda file: _order(file, folder))
                names = {file: file.relative_to(folder).as_posix() for file in ordered}
                return Entry(path, names, is_one_file=False)
        return Entry(path, {}, is_one_file=False)


def _folded(name: str) -> str:
    """Windows ignores case, and macOS stores ガ as two characters."""
    return unicodedata.normalize("NFKC", name).casefold()


def _order(file: Path, folder: Path) -> tuple[object, ...]:
    parents = file.parent.relative_to(folder).parts
    return [*map(natural_key, parents)], parents, natural_key(file.name), file.name


def _files_at(path: Path) -> list[Path]:
    return DataFolder(path.parent, path.name).files if path.is_dir() else [path]


def _matching(at: Path, parts: Sequence[str]) -> Iterator[Path]:
    if not parts:
        yield at
        return
    with suppress(OSError):  # no folder, or too long a name
        if parts[0] == "**":
            below = {p for file in _files_at(at) for p in file.parents if p.is_relative_to(at)}
            yield from (match for folder in below for match in _matching(folder, parts[1:]))
        elif (at / parts[0]).exists():
            yield from _matching(at / parts[0], parts[1:])
        else:
            for child in at.iterdir():
                if not is_litter(child.name) and fnmatchcase(
                    _folded(child.name), _folded(parts[0])
                ):
                    yield from _matching(child, parts[1:])

"""Prompt sentences: the authors', from the user's `prompts.json`, or else our own."""

import hashlib
import json
import re
from collections.abc import Mapping
from pathlib import Path
from typing import Any, Literal

from medtasks.data.folder import DataFolder
from medtasks.data.text import parse_json, read_text
from medtasks.errors import BadDataError

_SLOT = re.compile(r"\{(\w*)\}")


def fill(template: str, *in_order: str, **named: str) -> str:
    """Fill `{}` and `{named}` slots in one pass, so that braces in the values stay text."""
    rest = iter(in_order)
    return _SLOT.sub(
        lambda slot: named.get(slot[1], slot[0]) if slot[1] else next(rest, slot[0]), template
    )


class Wording:
    """The sentences of one task, by their dotted keys in `prompts.json`.

    `own_file` maps each key to `ours`, a text or a table of names, and to `authors_sha256`, by
    which the authors' value is recognised without being stored here. Where the authors published
    no wording, there is no such checksum.
    """

    def __init__(self, folder: DataFolder, own_file: Path) -> None:
        self._own = parse_json(read_text(own_file), own_file) if own_file.exists() else {}
        self._expected_path = folder.path / "prompts.json"
        self._path = folder.find("prompts.json")
        self._document = parse_json(read_text(self._path), self._path) if self._path else None
        self._in_use: dict[str, Any] = {}

    def __getitem__(self, key: str) -> str:
        return str(self._value(key))

    def table(self, key: str) -> Mapping[str, str]:
        return dict(self._value(key))

    @property
    def origin(self) -> Literal["authors", "custom", "medtasks"]:
        """Whose sentences have been used so far. With none, the prompt is the benchmark's own."""
        if self._in_use and self._path is None:
            return "medtasks"
        unedited = all(
            wording_checksum(value) == self._own[key].get("authors_sha256")
            for key, value in self._in_use.items()
        )
        return "authors" if unedited else "custom"

    @property
    def checksum(self) -> str:
        """Of the whole file, which tells one edited wording from another."""
        return wording_checksum(self._document)

    def warnings(self) -> list[str]:
        has_authors = any("authors_sha256" in self._own[key] for key in self._in_use)
        if self.origin == "medtasks" and has_authors:
            return [
                f"{self._expected_path} is missing, so prompts use medtasks' own wording, and "
                "scores may differ from those with the authors'. Put the file there to use theirs."
            ]
        if self.origin == "custom":
            return [f"{self._path} is not the authors' wording; results say `wording: custom`."]
        return []

    def _value(self, key: str) -> Any:
        if key not in self._in_use:
            self._in_use[key] = self._from_file(key) if self._path else self._own[key]["ours"]
        return self._in_use[key]

    def _from_file(self, key: str) -> Any:
        ours, value = self._own[key]["ours"], self._document
        for part in key.split("."):
            value = value.get(part) if isinstance(value, dict) else None
        remedy = "Mend the file, or remove it to use medtasks' own wording."
        if not isinstance(value, type(ours)):
            kind = "text" if isinstance(ours, str) else "table"
            raise BadDataError([f"{self._path}: has no {kind} under the key {key!r}. {remedy}"])
        for slot in _SLOT.finditer(ours if isinstance(ours, str) else ""):
            if slot[0] not in value or value.count("{}") < ours.count("{}"):
                raise BadDataError([f"{self._path}: {key!r} lacks the slot {slot[0]}. {remedy}"])
        return value


def wording_checksum(value: object) -> str:
    text = value if isinstance(value, str) else json.dumps(value, sort_keys=True)
    return hashlib.sha256(text.encode()).hexdigest()

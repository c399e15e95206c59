"""Reading a file's bytes, text or JSON, with errors that name the file."""

import json
import re
from collections import Counter
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import Any

import bytesense

from medtasks.data import limits
from medtasks.errors import BadDataError
from medtasks.log import warn_once

# Each further one makes wrong guesses among these likelier.
_ENCODINGS = [
    "utf_8",
    "utf_8_sig",
    "cp932",
    "gb18030",
    "cp1252",
    "utf_16",
    "utf_32",
    "utf_16_le",
    "utf_16_be",
]
_SAVE_AS_UTF_8 = 'Save the file as UTF-8 ("CSV UTF-8" in Excel)'
_BEYOND_ASCII = re.compile(r"[!-~]{0,12}[^\0-\x7f]\S{0,12}")
_LINE_END = re.compile(r"(?<!\r)\r+\n|\r")
_TOO_DEEP = f"nested more than {limits.JSON_DEPTH} deep, which is the limit"


@contextmanager
def reading(path: Path) -> Iterator[None]:
    """Turn the system's errors into ones that name the file and the remedy."""
    try:
        yield
    except OSError as error:
        raise BadDataError(
            [f"{path}: cannot be read ({error.strerror}). Check its path and permissions."]
        ) from None
    except MemoryError:
        raise BadDataError(
            [f"{path}: does not fit in memory. Use a smaller file, or allow more memory."]
        ) from None


def check_table_size(path: Path, unpacked: int | None = None) -> None:
    with reading(path):
        size = path.stat().st_size if unpacked is None else unpacked
    if size > limits.TABLE_BYTES:
        raise BadDataError(
            [
                f"{path}: {'is' if unpacked is None else 'unpacks to'} more than "
                f"{limits.in_gib(limits.TABLE_BYTES)}, the limit for a table. "
                "Leave out the rows or columns that are not needed."
            ]
        )


def read_bytes(path: Path) -> bytes:
    with reading(path):
        return path.read_bytes()


def read_lines(path: Path) -> Iterator[str]:
    """The lines, one at a time, each ending in a line feed whatever it ended in before."""
    check_table_size(path)
    with reading(path):
        found = bytesense.from_bytes(
            path.read_bytes(), cp_isolation=_ENCODINGS, encoding_hint="utf_8", enable_fallback=False
        )
    if found.encoding is None:
        raise BadDataError(
            [f"{path}: is damaged, or in an unknown encoding. {_SAVE_AS_UTF_8}, or get it again."]
        )
    must_warn = found.encoding != "utf_8" and not found.bom_detected
    # JSON strings may hold U+2028 and other line-like characters, which end no line here.
    with reading(path), path.open(encoding=found.encoding, newline="\n") as file:
        for number, line in enumerate(file, 1):
            line = line.lstrip("\ufeff") if number == 1 else line
            if must_warn and (example := _BEYOND_ASCII.search(line)):
                must_warn = False
                warn_once(
                    f"{path} is not UTF-8. It was read as {found.encoding}, a guess by which line "
                    f"{number} holds {example[0]!r}. {_SAVE_AS_UTF_8} if that is garbled."
                )
            if "\r" in line:
                yield from re.findall("[^\n]*\n|[^\n]+", _LINE_END.sub("\n", line))
            else:
                yield line


def read_text(path: Path) -> str:
    with reading(path):
        return "".join(read_lines(path))


def parse_json(text: str, path: Path, first_line: int = 1) -> Any:
    """Parse `text`, which starts at `first_line` of the file `path`."""
    place = f"{path}, from line {first_line}"
    try:
        document = json.loads(text, object_pairs_hook=_unique_keys)
        if text.count("[") + text.count("{") > limits.JSON_DEPTH and is_too_deep(document):
            raise RecursionError
        return document
    except json.JSONDecodeError as error:
        place, cause = f"{path}, line {first_line + error.lineno - 1}", error.msg
    except RecursionError:
        raise BadDataError([f"{place}: the JSON is {_TOO_DEEP}. Flatten it."]) from None
    except ValueError as error:
        cause = str(error)
    raise BadDataError([f"{place}: not valid JSON ({cause}). Mend it, or get the file again."])


def is_too_deep(document: Any) -> bool:
    level = [document]
    for _ in range(limits.JSON_DEPTH + 1):
        containers = [value for value in level if isinstance(value, dict | list)]
        if not containers:
            return False
        level = [v for c in containers for v in (c.values() if isinstance(c, dict) else c)]
    return True


def _unique_keys(pairs: list[tuple[str, Any]]) -> dict[str, Any]:
    values = dict(pairs)
    if len(values) < len(pairs):
        repeated, _ = Counter(key for key, _ in pairs).most_common(1)[0]
        raise ValueError(f"the key {repeated!r} stands twice in one object")
    return values

"""Writing a file whole or not at all, and a run as the harness saves one."""

import json
import shutil
from collections.abc import Iterable, Iterator, Mapping
from contextlib import contextmanager
from datetime import datetime
from pathlib import Path
from typing import Any
from uuid import uuid4


@contextmanager
def drafting(path: Path, *, private: bool = False) -> Iterator[Path]:
    """An empty file, which takes the path's place once it is written."""
    target = path.resolve()  # so that a link stays a link
    target.parent.mkdir(parents=True, exist_ok=True)
    draft = target.with_name(f".{uuid4().hex}.tmp")
    try:
        draft.touch(0o600 if private else 0o666)
        yield draft
        if target.is_file() and not private:
            shutil.copymode(target, draft)
        draft.replace(target)
    finally:
        draft.unlink(missing_ok=True)


def save(path: Path, content: bytes, *, private: bool = False) -> None:
    with drafting(path, private=private) as draft:
        draft.write_bytes(content)


def save_run(
    folder: Path, stem: str, document: Mapping[str, Any], samples: Mapping[str, Iterable[Any]]
) -> Path:
    """`samples` are by task. It returns the results file."""
    stamp = datetime.now().isoformat(timespec="microseconds").replace(":", "-")
    for task, rows in samples.items():
        lines = "".join(json.dumps(row) + "\n" for row in rows)
        save(folder / f"samples_{task}_{stamp}.jsonl", lines.encode())
    path = folder / f"{stem}_{stamp}.json"
    save(path, json.dumps(document, indent=2).encode())  # last, as it makes the files a run
    return path

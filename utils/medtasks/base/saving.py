"""Writing a file whole or not at all, and a run as the harness saves one."""

import json
import shutil
from collections.abc import Container, Iterable, Iterator, Mapping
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


def make_private(path: Path) -> None:
    """For its owner alone, before something else writes to it. It is created if need be."""
    path.parent.mkdir(parents=True, exist_ok=True)
    if path.exists():
        path.chmod(0o600)
    else:
        path.touch(0o600)


def save_run(
    folder: Path,
    stem: str,
    document: Mapping[str, Any],
    samples: Mapping[str, Iterable[Any]],
    confidential: Container[str],
) -> Path:
    """`samples` are by task, and `confidential` names tasks. It returns the results file."""
    stamp = datetime.now().isoformat(timespec="microseconds").replace(":", "-")
    for task, rows in samples.items():
        lines = "".join(json.dumps(row) + "\n" for row in rows)
        save(folder / f"samples_{task}_{stamp}.jsonl", lines.encode(), private=task in confidential)
    path = folder / f"{stem}_{stamp}.json"
    save(path, json.dumps(document, indent=2).encode())  # last, as it makes the files a run
    return path

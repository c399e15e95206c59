"""Writing small copies of images as HTML. It runs in a process of its own, so it imports little."""

import base64
import io
from collections.abc import Mapping
from concurrent.futures import ThreadPoolExecutor
from contextlib import suppress
from functools import partial
from pathlib import Path

from medtasks.data.images import ImageFile, Location
from medtasks.errors import MedtasksError

_QUALITY = 60
_THREADS = 2  # each holds one whole image
_AT_A_TIME = 64  # so that memory stays flat


def write_copies(by_checksum: Mapping[str, Location], size: int, output: Path) -> int:
    """How many it wrote: only files that still have their checksum are shown."""
    wanted, written = list(by_checksum.items()), 0
    with ThreadPoolExecutor(_THREADS) as pool, output.open("w", encoding="ascii") as page:
        for start in range(0, len(wanted), _AT_A_TIME):
            copies = pool.map(partial(_element, size), wanted[start : start + _AT_A_TIME])
            for element in filter(None, copies):
                page.write(element)
                written += 1
    return written


def _element(size: int, wanted: tuple[str, Location]) -> str | None:
    checksum, location = wanted
    with suppress(MedtasksError):
        if (file := ImageFile.inspect(checksum, *location)).sha256 == checksum:
            image, copy = file.decode(), io.BytesIO()
            image.thumbnail((size, size))
            image.save(copy, "JPEG", quality=_QUALITY, optimize=True, comment=b"")
            encoded = base64.b64encode(copy.getvalue()).decode()
            # Chromium reads attributes faster than it does an element's text.
            return f'<data hidden id="image-{checksum}" value="{encoded}"></data>\n'
    return None

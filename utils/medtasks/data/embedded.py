"""Images that a table holds in its cells, as the Hub's Parquet files do."""

import hashlib
import re
from pathlib import Path

from platformdirs import user_cache_path

from medtasks.base.saving import save
from medtasks.data.tables import stream_table
from medtasks.errors import MissingDataError


def image_cache(name: str = "embedded") -> Path:
    """In the user's cache, since a data folder is only read."""
    return user_cache_path("medtasks") / "case-images" / name


def embedded_bytes(value: object) -> bytes | None:
    """Of raw bytes, or of the Hub's image feature, which has `bytes` and `path`."""
    data = value.get("bytes") if isinstance(value, dict) else value
    return data if data and isinstance(data, bytes) else None


def extract(data: bytes) -> str:
    """Save an image under its checksum, which is its id."""
    path = image_cache() / hashlib.sha256(data).hexdigest()
    try:
        if not path.is_file() or path.read_bytes() != data:
            save(path, data, private=True)  # it may show a patient
    except OSError as error:
        raise MissingDataError(
            f"A table's images cannot be kept in {path.parent} ({error.strerror}). "
            "Make room there, or name another cache with XDG_CACHE_HOME."
        ) from None
    return path.name


def is_checksum(image_id: str) -> bool:
    return bool(re.fullmatch("[0-9a-f]{64}", image_id))


def extract_all(table: Path) -> dict[str, str]:
    """Gives the file and the first row of each image, by its id."""
    places: dict[str, str] = {}
    for place, values in stream_table(table, ()) if table.suffix.lower() == ".parquet" else ():
        for cell in values.values():
            for data in map(embedded_bytes, cell if isinstance(cell, list) else [cell]):
                if data:
                    places.setdefault(extract(data), f"{table}, {place}")
    return places

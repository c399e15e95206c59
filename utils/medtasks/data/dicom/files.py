"""Recognising and opening a DICOM file, without letting pydicom quote from it."""

from __future__ import annotations

import logging
import warnings
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import TYPE_CHECKING, Any, NamedTuple

import numpy as np

from medtasks.errors import MedtasksError

if TYPE_CHECKING:
    from pydicom import Dataset

SUFFIXES = (".dcm", ".dicom", ".ima")
DAMAGED = "is a truncated or damaged DICOM file. Export it again."
# Old files have no preamble. They open with an early element of group 2 or 8.
_BARE_STARTS = (b"\x02\0\0\0", b"\x02\0\x01\0", *(b"\x08\0%c\0" % n for n in (0, 1, 5, 8, 0x16)))


class DicomError(MedtasksError):
    """Says what is wrong and what to do. The caller puts its name for the file in front."""


class Stamped(NamedTuple):
    """A file as it is now, as the key of a cache."""

    path: Path
    size: int
    modified: int

    @classmethod
    def of(cls, path: Path) -> Stamped:
        with guarded(DAMAGED):
            status = path.stat()
        return cls(path, status.st_size, status.st_mtime_ns)


def is_dicom(path: Path) -> bool:
    """By content, as exports often have no extension, or else by extension."""
    try:
        with path.open("rb") as file:
            start = file.read(132)
    except OSError:
        start = b""
    return start[128:] == b"DICM" or start[:4] in _BARE_STARTS or path.suffix.lower() in SUFFIXES


@contextmanager
def guarded(fault: str) -> Iterator[None]:
    """pydicom's warnings, log lines and errors quote header values and paths, so none gets out."""
    try:
        import pydicom  # noqa: F401
    except ImportError:
        raise DicomError("is a DICOM file. To read it: pip install 'medtasks[dicom]'") from None
    # Not undone afterwards, since another thread may be decoding by then.
    warnings.filterwarnings("ignore", module="pydicom")
    logging.getLogger("pydicom").setLevel(logging.CRITICAL + 1)
    try:
        yield
    except DicomError:
        raise
    except (PermissionError, FileNotFoundError) as error:
        raise DicomError(f"cannot be read ({error.strerror}). Check its permissions.") from None
    except MemoryError:
        raise DicomError("does not fit in memory. Export fewer frames to a file.") from None
    except Exception:  # the parser and each decoder have errors of their own
        raise DicomError(fault) from None


def read_dataset(path: Path, *, pixels: bool) -> Dataset:
    import pydicom

    return pydicom.dcmread(path, stop_before_pixels=not pixels, force=True)


def of_frame(dataset: Dataset, frame: int, group: str) -> Any:
    """Where a frame's values are: an enhanced file keeps them in a functional group."""
    own = (dataset.get("PerFrameFunctionalGroupsSequence") or [])[frame : frame + 1]
    for groups in (*own, *(dataset.get("SharedFunctionalGroupsSequence") or [])):
        if groups.get(group):
            return groups.get(group)[0]
    return dataset


def numbers_of(dataset: Any, keyword: str) -> tuple[float, ...]:
    """Empty where the value is absent or malformed, as it often is after anonymisation."""
    try:
        values = np.array(dataset.get(keyword), dtype=float, ndmin=1)
    except (ValueError, TypeError):
        return ()
    return tuple(values.tolist()) if np.isfinite(values).all() else ()

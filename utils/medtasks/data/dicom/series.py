"""What a file's header says of its frames, and putting the frames of a series in order."""

from __future__ import annotations

import math
from collections.abc import Sequence
from dataclasses import dataclass
from functools import lru_cache
from pathlib import Path
from typing import TYPE_CHECKING, Any, NamedTuple, TypeVar

import numpy as np

from medtasks.data.dicom.files import DAMAGED, DicomError, Stamped, guarded, of_frame, read_dataset

if TYPE_CHECKING:
    from pydicom import Dataset

T = TypeVar("T")

_PARALLEL = math.cos(math.radians(2))
_SECONDARY_CAPTURE = "1.2.840.10008.5.1.4.1.1.7"
_HEADERS_KEPT = 2**17  # every task of a run reads the same files


class Plane(NamedTuple):
    normal: tuple[float, ...]
    corner: tuple[float, ...]


@dataclass(frozen=True, repr=False, slots=True)
class Header:
    """For sorting and checking. None of it may be printed or saved."""

    series: str
    series_number: float
    instance_number: float
    modality: str
    planes: tuple[Plane | None, ...]  # one for each frame
    declares_text: bool
    may_be_screenshot: bool
    patient_id: str
    patient_names: tuple[str, ...]  # in each script


def read_header(path: Path) -> Header | None:
    """None for a file that holds no image, such as a DICOMDIR or a structured report."""
    return _header(Stamped.of(path))


@lru_cache(maxsize=_HEADERS_KEPT)
def _header(file: Stamped) -> Header | None:
    with guarded(DAMAGED):
        dataset = read_dataset(file.path, pixels=False)
        kind = dataset.get("SOPClassUID") or dataset.file_meta.get("MediaStorageSOPClassUID")
        if not dataset.get("Rows"):
            if not kind or "Image Storage" in kind.name:
                raise DicomError(DAMAGED)
            return None
        frames = int(dataset.get("NumberOfFrames") or 1)
        if not 0 < frames <= file.size:
            raise DicomError(DAMAGED)
        burned_in = str(dataset.get("BurnedInAnnotation") or "").strip().upper()
        return Header(
            series=str(dataset.get("SeriesInstanceUID") or ""),
            series_number=(_numbers(dataset, "SeriesNumber") or [0])[0],
            instance_number=(_numbers(dataset, "InstanceNumber") or [0])[0],
            modality=str(dataset.get("Modality") or "").strip().upper(),
            planes=tuple(_plane(dataset, frame) for frame in range(frames)),
            declares_text=burned_in == "YES",
            may_be_screenshot=not burned_in and str(kind).startswith(_SECONDARY_CAPTURE),
            patient_id=str(dataset.get("PatientID") or ""),
            patient_names=tuple(str(dataset.get("PatientName") or "").split("=")),
        )


def _numbers(dataset: Any, keyword: str) -> tuple[float, ...]:
    """Empty where the value is absent or malformed, as it often is after anonymisation."""
    try:
        values = np.array(dataset.get(keyword), dtype=float, ndmin=1)
    except (ValueError, TypeError):
        return ()
    return tuple(values.tolist()) if np.isfinite(values).all() else ()


def _plane(dataset: Dataset, frame: int) -> Plane | None:
    corner = _numbers(of_frame(dataset, frame, "PlanePositionSequence"), "ImagePositionPatient")
    axes = _numbers(of_frame(dataset, frame, "PlaneOrientationSequence"), "ImageOrientationPatient")
    if len(corner) != 3:
        return None
    normal = np.cross(axes[:3], axes[3:]).tolist() if len(axes) == 6 else (0, 0, 1)
    return Plane(tuple(normal), corner)


def by_position(headers: Sequence[Header]) -> list[tuple[int, int]]:
    """One series' frames, each as the index of its file and its index in that file.

    Parallel frames form a stack, which runs along its normal: from the feet up, if it is axial.
    Stacks, and frames that have no position or the same one, keep their instance numbers' order.
    """
    stacks: list[tuple[Plane | None, list[tuple[float, tuple[int, int]]]]] = []
    for file in sorted(range(len(headers)), key=lambda index: headers[index].instance_number):
        for frame, plane in enumerate(headers[file].planes):
            stack = next((each for each in stacks if _are_parallel(each[0], plane)), None)
            if stack is None:
                stacks.append(stack := (plane, []))
            first, members = stack
            height = float(np.dot(first.normal, plane.corner)) if first and plane else 0.0
            members.append((round(height, 3), (file, frame)))
    return [at for _, members in stacks for _, at in sorted(members, key=lambda each: each[0])]


def _are_parallel(one: Plane | None, other: Plane | None) -> bool:
    if one is None or other is None:
        return one is other
    return bool(abs(np.dot(one.normal, other.normal)) > _PARALLEL)


def evenly(frames: Sequence[T], count: int) -> list[T]:
    """The middle one of each of `count` equal parts, as a series' very ends seldom show much."""
    if len(frames) <= count:
        return list(frames)
    return [frames[(2 * part + 1) * len(frames) // (2 * count)] for part in range(count)]

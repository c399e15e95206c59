"""What a file's header says of its frames, and putting the frames of a series in order."""

from __future__ import annotations

import math
import re
from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass
from functools import lru_cache
from itertools import pairwise
from pathlib import Path
from typing import TYPE_CHECKING, NamedTuple, TypeVar

import numpy as np

from medtasks.data.dicom.files import (
    DAMAGED,
    DicomError,
    Stamped,
    guarded,
    numbers_of,
    of_frame,
    read_dataset,
)

if TYPE_CHECKING:
    from pydicom import Dataset

T = TypeVar("T")
Place = tuple[int, int]  # of a frame: the index of its file, and its index in that file

_PARALLEL = math.cos(math.radians(2))
_SAME_POSITION = 0.001  # mm
_SECONDARY_CAPTURE = "1.2.840.10008.5.1.4.1.1.7"
# Made from a reading of the images, or for treatment, so that their pixels can give the diagnosis
# away: segmentations, doses and the like, and documents. They may be stored as any class.
_NO_IMAGE_MODALITIES = re.compile("SEG|RT.*|DOC|SR|KO|PR|REG|FID|RWV")
_NO_IMAGE_CLASSES = (
    "1.2.840.10008.5.1.4.1.1.4.2",  # MR spectroscopy
    "1.2.840.10008.5.1.4.1.1.66",  # segmentations, registrations and raw data
    "1.2.840.10008.5.1.4.1.1.481",  # radiotherapy
)
# In the image type of a secondary capture: a dose report, a protocol or an annotated screen.
_SCREEN = re.compile(r"SCREEN.?SAVE|DOSE|PROT")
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
    b_values: tuple[float, ...]  # likewise; 0 without diffusion weighting
    declares_text: bool
    may_be_screenshot: bool
    patient_id: str
    patient_names: tuple[str, ...]  # in each script


def read_header(path: Path) -> Header | None:
    """None for a file that holds no image, such as a DICOMDIR, a report or a segmentation."""
    return _header(Stamped.of(path))


@lru_cache(maxsize=_HEADERS_KEPT)
def _header(file: Stamped) -> Header | None:
    with guarded(DAMAGED):
        dataset = read_dataset(file.path, pixels=False)
        kind = dataset.get("SOPClassUID") or dataset.file_meta.get("MediaStorageSOPClassUID")
        modality = str(dataset.get("Modality") or "").strip().upper()
        is_capture = str(kind).startswith(_SECONDARY_CAPTURE)
        if (
            _NO_IMAGE_MODALITIES.fullmatch(modality)
            or str(kind).startswith(_NO_IMAGE_CLASSES)
            or (is_capture and _SCREEN.search(str(dataset.get("ImageType"))))
        ):
            return None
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
            series_number=(numbers_of(dataset, "SeriesNumber") or [0])[0],
            instance_number=(numbers_of(dataset, "InstanceNumber") or [0])[0],
            modality=modality,
            planes=tuple(_plane(dataset, frame) for frame in range(frames)),
            b_values=tuple(_b_value(dataset, frame) for frame in range(frames)),
            declares_text=burned_in == "YES",
            may_be_screenshot=is_capture and not burned_in,
            patient_id=str(dataset.get("PatientID") or ""),
            patient_names=tuple(str(dataset.get("PatientName") or "").split("=")),
        )


def _plane(dataset: Dataset, frame: int) -> Plane | None:
    corner = numbers_of(of_frame(dataset, frame, "PlanePositionSequence"), "ImagePositionPatient")
    axes = numbers_of(
        of_frame(dataset, frame, "PlaneOrientationSequence"), "ImageOrientationPatient"
    )
    if len(corner) != 3:
        return None
    normal = np.cross(axes[:3], axes[3:]).tolist() if len(axes) == 6 else (0, 0, 1)
    return Plane(tuple(normal), corner)


def _b_value(dataset: Dataset, frame: int) -> float:
    diffusion = of_frame(dataset, frame, "MRDiffusionSequence")
    return (numbers_of(diffusion, "DiffusionBValue") or [0])[0]


def by_position(headers: Sequence[Header]) -> list[Place]:
    """One series' frames.

    Parallel frames form a stack, which runs along its normal: from the feet up, if it is axial.
    Stacks, and frames that have no position or the same one, keep their instance numbers' order.
    """
    stacks: list[tuple[Plane | None, list[tuple[float, Place]]]] = []
    for file in sorted(range(len(headers)), key=lambda index: headers[index].instance_number):
        for frame, plane in enumerate(headers[file].planes):
            stack = next((each for each in stacks if _are_parallel(each[0], plane)), None)
            if stack is None:
                stacks.append(stack := (plane, []))
            first, members = stack
            height = float(np.dot(first.normal, plane.corner)) if first and plane else 0.0
            members.append((round(height, 3), (file, frame)))
    return [at for _, members in stacks for _, at in sorted(members, key=lambda each: each[0])]


def volumes(headers: Sequence[Header]) -> list[list[Place]]:
    """A series that passes through its positions several times, as one list for each pass.

    The passes are b-values, echoes or phases. Where each stack has one position, as in a cine
    loop, its frames are one volume.
    """
    order = by_position(headers)
    planes = [headers[file].planes[frame] for file, frame in order]
    steps = list(pairwise(planes))
    if not any(_are_parallel(*step) and _is_apart(*step) for step in steps):
        return [order]
    found: dict[tuple[float, int], list[Place]] = {}
    here: Counter[float] = Counter()  # the frames so far at this position, by b-value
    for (file, frame), step in zip(order, [(None, None), *steps], strict=True):
        if step[1] is None or not _are_parallel(*step) or _is_apart(*step):
            here.clear()
        b_value = headers[file].b_values[frame]
        found.setdefault((b_value, here[b_value]), []).append((file, frame))
        here[b_value] += 1
    return [found[key] for key in sorted(found)]


def _is_apart(one: Plane | None, other: Plane | None) -> bool:
    return bool(one and other and math.dist(one.corner, other.corner) > _SAME_POSITION)


def _are_parallel(one: Plane | None, other: Plane | None) -> bool:
    if one is None or other is None:
        return one is other
    return bool(abs(np.dot(one.normal, other.normal)) > _PARALLEL)


def evenly(frames: Sequence[T], count: int) -> list[T]:
    """The middle one of each of `count` equal parts, as a series' very ends seldom show much."""
    if len(frames) <= count:
        return list(frames)
    return [frames[(2 * part + 1) * len(frames) // (2 * count)] for part in range(count)]

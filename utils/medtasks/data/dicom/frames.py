"""One frame of a DICOM file, as the 8-bit RGB image that a viewer shows."""

from __future__ import annotations

import hashlib
from functools import lru_cache
from pathlib import Path
from typing import TYPE_CHECKING, Any, NamedTuple

import numpy as np
from numpy.typing import NDArray
from PIL import Image

from medtasks.data import limits
from medtasks.data.dicom.files import DicomError, Stamped, guarded, of_frame, read_dataset

if TYPE_CHECKING:
    from pydicom import Dataset

_UNDECODABLE = (
    "is a DICOM file whose pixels are truncated, damaged, or compressed in a way that no "
    "installed decoder reads (12-bit lossy JPEG needs `pip install pylibjpeg pylibjpeg-libjpeg`). "
    "Export it again, uncompressed."
)
_CHECKSUMS_KEPT = 2**16


class Window(NamedTuple):
    center: float
    width: float


class Frame(NamedTuple):
    number: int = 0  # from 0
    window: Window | None = None  # None: the file's own


def render(path: Path, frame: Frame) -> Image.Image:
    with guarded(_UNDECODABLE):
        dataset, stored = _stored(path, frame.number)
        is_grey = stored.ndim == 2 and dataset.PhotometricInterpretation != "PALETTE COLOR"
        levels = _grey(stored, dataset, frame) if is_grey else _colour(stored, dataset)
        return Image.fromarray(np.rint(levels.clip(0, 255)).astype(np.uint8)).convert("RGB")


def checksum(path: Path, frame: Frame) -> str:
    """Of the pixels as they are shown, so that it follows the window and not the header."""
    return _checksum(Stamped.of(path), frame)


@lru_cache(maxsize=_CHECKSUMS_KEPT)
def _checksum(file: Stamped, frame: Frame) -> str:
    image = render(file.path, frame)
    return hashlib.sha256(str(image.size).encode() + image.tobytes()).hexdigest()


def _stored(path: Path, frame: int) -> tuple[Dataset, NDArray[Any]]:
    from pydicom import uid
    from pydicom.pixels.utils import pixel_array

    dataset = read_dataset(path, pixels=False)
    if dataset.Rows * dataset.Columns > limits.IMAGE_PIXELS:
        raise DicomError(
            f"is more than {limits.IMAGE_PIXELS // 10**6} megapixels, the limit for an image. "
            "Scale it down."
        )
    syntax = dataset.file_meta.get("TransferSyntaxUID")
    is_seekable = dataset.preamble and syntax and syntax != uid.DeflatedExplicitVRLittleEndian
    if is_seekable and int(dataset.get("NumberOfFrames") or 1) > 1:
        return dataset, pixel_array(path, index=frame)  # reads this frame alone
    dataset = read_dataset(path, pixels=True)
    if not syntax:
        is_implicit = dataset.original_encoding[0]
        dataset.file_meta.TransferSyntaxUID = (
            uid.ImplicitVRLittleEndian if is_implicit else uid.ExplicitVRLittleEndian
        )
    return dataset, pixel_array(dataset, index=frame)


def _from_depth(values: NDArray[Any], bits: int) -> NDArray[Any]:
    levels: NDArray[Any] = values * (255 / (2**bits - 1))
    return levels


def _colour(stored: NDArray[Any], dataset: Dataset) -> NDArray[Any]:
    """pydicom has already turned YBR into RGB."""
    from pydicom.pixels.processing import apply_color_lut

    if stored.ndim == 3:
        return _from_depth(stored, dataset.BitsStored)
    colours = apply_color_lut(stored, dataset)[..., :3]
    is_deep = dataset.RedPaletteColorLookupTableDescriptor[2] > 8 or colours.max() > 255
    return colours / 257 if is_deep and colours.itemsize > 1 else colours


def _grey(stored: NDArray[Any], dataset: Dataset, frame: Frame) -> NDArray[Any]:
    from pydicom.pixels.processing import apply_modality_lut

    rescale = of_frame(dataset, frame.number, "PixelValueTransformationSequence")
    is_blank = None in (rescale.get("RescaleSlope"), rescale.get("RescaleIntercept"))
    has_table = rescale.get("ModalityLUTSequence")
    values = stored if is_blank and not has_table else apply_modality_lut(stored, rescale)
    levels = _windowed(values, frame.window) if frame.window else _as_set(values, dataset, frame)
    is_inverted = (
        dataset.PhotometricInterpretation == "MONOCHROME1"
        or dataset.get("PresentationLUTShape") == "INVERSE"
    )
    return 255.0 - levels if is_inverted else levels


def _as_set(values: NDArray[Any], dataset: Dataset, frame: Frame) -> NDArray[Any]:
    """By the file's first look-up table, else its first window, else the frame's own range."""
    from pydicom.pixels.processing import apply_voi

    own = of_frame(dataset, frame.number, "FrameVOILUTSequence")
    tables = own.get("VOILUTSequence")
    if tables and tables[0].get("LUTData"):
        looked_up = apply_voi(np.rint(values).astype(np.int64), own)
        return _from_depth(looked_up, tables[0].LUTDescriptor[2])
    center, width = (
        np.array(own.get(keyword), dtype=float, ndmin=1)[0]
        for keyword in ("WindowCenter", "WindowWidth")
    )
    if width > 0 and np.isfinite(center):
        return _windowed(values, Window(center, width), own.get("VOILUTFunction") or "LINEAR")
    if dataset.get("BitsStored") == 8 and values.min() >= 0 and values.max() <= 255:
        return values
    values = np.nan_to_num(values.astype(np.float64), posinf=0, neginf=0)
    stretched: NDArray[Any] = (values - values.min()) * (255 / (np.ptp(values) or 1))
    return stretched


def _windowed(values: NDArray[Any], window: Window, function: str = "LINEAR") -> NDArray[Any]:
    """pydicom spreads a window over its data set's range of values, so it gets one of 8 bits."""
    from pydicom import Dataset
    from pydicom.pixels.processing import apply_windowing

    screen = Dataset()
    screen.PhotometricInterpretation = "MONOCHROME2"
    screen.BitsStored, screen.PixelRepresentation = 8, 0
    screen.add_new("WindowCenter", "FD", float(window.center))
    screen.add_new("WindowWidth", "FD", float(window.width))
    is_narrow = function == "LINEAR" and window.width < 1  # which LINEAR does not allow
    screen.VOILUTFunction = "LINEAR_EXACT" if is_narrow else function
    return apply_windowing(values, screen)

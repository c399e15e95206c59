"""One frame of a DICOM file, as the 8-bit RGB image that a viewer shows."""

from __future__ import annotations

import hashlib
import math
from functools import lru_cache
from pathlib import Path
from typing import TYPE_CHECKING, Any, NamedTuple

import numpy as np
from numpy.typing import NDArray
from PIL import Image

from medtasks.data import limits
from medtasks.data.dicom.files import (
    DicomError,
    Stamped,
    guarded,
    numbers_of,
    of_frame,
    read_dataset,
)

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
        image = Image.fromarray(np.rint(levels.clip(0, 255)).astype(np.uint8)).convert("RGB")
        return _with_square_pixels(image, dataset, frame.number)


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
    _check_size(dataset.Columns, dataset.Rows)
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


def _check_size(width: int, height: int) -> None:
    if width * height > limits.IMAGE_PIXELS:
        raise DicomError(
            f"is more than {limits.IMAGE_PIXELS // 10**6} megapixels, the limit for an image. "
            "Scale it down."
        )


def _with_square_pixels(image: Image.Image, dataset: Dataset, frame: int) -> Image.Image:
    """Stretched along the side whose pixels are longer, so that no detail is lost."""
    shapes = (
        numbers_of(of_frame(dataset, frame, "PixelMeasuresSequence"), "PixelSpacing"),
        numbers_of(dataset, "ImagerPixelSpacing"),
        numbers_of(dataset, "PixelAspectRatio"),
    )
    tall, wide = next((each for each in shapes if len(each) == 2 and min(each) > 0), (1, 1))
    if math.isclose(tall, wide, rel_tol=0.01):
        return image
    size = round(image.width * max(wide / tall, 1)), round(image.height * max(tall / wide, 1))
    _check_size(*size)
    return image.resize(size, Image.Resampling.BILINEAR)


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
    padding = _padding(stored, dataset)
    if padding.any() and not padding.all():  # it must not widen the frame's own range
        values = np.where(padding, values[~padding].min(), values)
    levels = _windowed(values, frame.window) if frame.window else _as_set(values, dataset, frame)
    is_inverted = (
        dataset.PhotometricInterpretation == "MONOCHROME1"
        or dataset.get("PresentationLUTShape") == "INVERSE"
    )
    return np.where(padding, 0, 255.0 - levels if is_inverted else levels)


def _padding(stored: NDArray[Any], dataset: Dataset) -> NDArray[np.bool_]:
    """Which pixels the file declares to be outside the picture."""
    kind = {"float32": "Float", "float64": "DoubleFloat"}.get(stored.dtype.name, "")
    ends = numbers_of(dataset, f"{kind}PixelPaddingValue")
    if not ends:
        return np.zeros(stored.shape, dtype=bool)
    ends += numbers_of(dataset, f"{kind}PixelPaddingRangeLimit")
    if stored.dtype.itemsize == 2:  # files often give -2000 as 63536, or the other way round
        ends = tuple(np.array(ends, dtype=np.int64).astype(stored.dtype).tolist())
    return (stored >= min(ends)) & (stored <= max(ends))


def _as_set(values: NDArray[Any], dataset: Dataset, frame: Frame) -> NDArray[Any]:
    """By the file's first look-up table, else its first window, else the frame's own range."""
    own = of_frame(dataset, frame.number, "FrameVOILUTSequence")
    tables = own.get("VOILUTSequence")
    if tables and tables[0].get("LUTData"):
        return _looked_up(values, tables[0], is_big_endian=dataset.original_encoding[1] is False)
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


def _looked_up(values: NDArray[Any], table: Dataset, *, is_big_endian: bool) -> NDArray[Any]:
    """Not by pydicom's `apply_voi`, whose index wraps around at 256 in a table of 8 bits."""
    count, first, _ = table.LUTDescriptor
    entries = table.LUTData
    if isinstance(entries, bytes):
        is_packed = len(entries) < 2 * (count or 2**16)
        entries = np.frombuffer(entries, "u1" if is_packed else ">u2" if is_big_endian else "<u2")
    entries = np.array(entries, ndmin=1)[: count or 2**16]
    # The depth that the entries use, since some tables declare 16 bits and hold 12.
    levels = _from_depth(entries, max(int(entries.max()).bit_length(), 8))
    shown: NDArray[Any] = levels.take(np.rint(values).astype(np.int64) - first, mode="clip")
    return shown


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

"""Finding image files by their ids, and checking them without keeping pixels in memory."""

import glob
import hashlib
import io
import posixpath
import warnings
from abc import ABC, abstractmethod
from collections import defaultdict
from collections.abc import Iterable, Iterator
from contextlib import contextmanager, suppress
from dataclasses import dataclass, field
from functools import cached_property
from pathlib import Path, PureWindowsPath
from typing import NamedTuple

from PIL import Image, UnidentifiedImageError

from medtasks.data import limits
from medtasks.data.dicom import frames
from medtasks.data.dicom.files import DicomError, is_dicom
from medtasks.data.dicom.frames import Frame
from medtasks.data.dicom.series import read_header
from medtasks.data.embedded import extract_all, image_cache, is_checksum
from medtasks.data.folder import DataFolder, only_candidate
from medtasks.data.pixels import as_rgb, looks_as_stored
from medtasks.data.sending import as_png, without_metadata
from medtasks.data.text import read_bytes, reading
from medtasks.errors import BadDataError

_SUFFIXES = {".bmp", ".gif", ".jfif", ".jpe", ".jpeg", ".jpg", ".png", ".tif", ".tiff", ".webp"}
_JPEG_SCAN, _JPEG_END = b"\xff\xda", b"\xff\xd9"
_PNG_METADATA = (b"eXIf", b"Raw profile type exif", b"XML:com.adobe.xmp")


class Location(NamedTuple):
    """Of an image that has not been read yet. `ImageFile` explains the fields."""

    path: Path
    frame: Frame | None = None
    alias: str = ""


@dataclass(frozen=True)
class ImageFile:
    """A reference to an image, which is read again, and decoded, only when it is sent."""

    id: str
    path: Path = field(repr=False)
    sha256: str
    plain_type: str | None  # its media type, if every decoder shows the file as `decode` does
    frame: Frame | None = None  # of a DICOM file
    alias: str = ""  # what errors call a file whose path may identify a patient
    is_confidential: bool = False  # then only its pixels leave this machine

    @classmethod
    def inspect(
        cls, image_id: str, path: Path, frame: Frame | None = None, alias: str = ""
    ) -> "ImageFile":
        """Take the image's checksum, and make sure that it is whole."""
        with _naming(path, alias):
            if frame is None and is_dicom(path):
                frame = _only_frame(path)
            checksum, plain_type = (frames.checksum(path, frame), None) if frame else _whole(path)
        return cls(image_id, path, checksum, plain_type, frame, alias)

    def decode(self) -> Image.Image:
        with _naming(self.path, self.alias):
            if self.frame:
                return frames.render(self.path, self.frame)
            with _opened(self.path, _read(self.path)) as image:
                return as_rgb(image)

    def encode(self) -> tuple[str, bytes]:
        """The media type and bytes for an API: the file itself, unless it needs converting."""
        if not self.plain_type:
            return "image/png", as_png(self.decode())
        with _naming(self.path, self.alias):
            data = _read(self.path)
        return self.plain_type, without_metadata(data) if self.is_confidential else data


class Images(ABC):
    """A benchmark's image files, by the ids that its items give."""

    home: Path  # where a user should put those that are missing

    @abstractmethod
    def candidates(self, image_id: str) -> list[Path]:
        """The files that may be this image."""

    def __contains__(self, image_id: str) -> bool:
        return bool(self.candidates(image_id))

    def locate(self, image_id: str) -> Location:
        paths = self.candidates(image_id)
        images = [path for path in paths if path.suffix.lower() in _SUFFIXES]
        return Location(only_candidate(images or paths))

    def inspect(self, image_id: str) -> ImageFile:
        return ImageFile.inspect(image_id, *self.locate(image_id))

    def inspect_all(self, image_ids: Iterable[str]) -> dict[str, ImageFile]:
        images, problems = {}, []
        for image_id in image_ids:
            try:
                images[image_id] = self.inspect(image_id)
            except BadDataError as error:
                problems += error.problems
        if problems:
            raise BadDataError(problems)
        return images


class ImageIndex(Images):
    """The files below a folder, by their names without the extension, and those in a table."""

    def __init__(self, folder: DataFolder, table: Path | None = None) -> None:
        self.home = folder.path / "images"
        self._table = table
        self._by_stem: dict[str, list[Path]] = defaultdict(list)
        for path in folder.files:
            self._by_stem[path.stem].append(path)

    def candidates(self, image_id: str) -> list[Path]:
        *folders, name = image_id.replace("\\", "/").split("/")
        named = self._by_stem.get(image_stem(name), [])
        files = [path for path in named if list(path.parts[-1 - len(folders) : -1]) == folders]
        if not files and is_checksum(image_id):
            path = image_cache() / image_id
            return [path] if image_id in self._embedded or path.is_file() else []
        return files

    def locate(self, image_id: str) -> Location:
        alias = self._embedded.get(image_id, "") if is_checksum(image_id) else ""
        return super().locate(image_id)._replace(alias=alias)

    @cached_property
    def _embedded(self) -> dict[str, str]:
        """A saved run names them too, on a machine that may never have read the table."""
        return extract_all(self._table) if self._table else {}


class ImagePaths(Images):
    """Ids are paths, as `relative_image_path` gives them, below the first folder that has them."""

    def __init__(self, home: Path, *others: Path) -> None:
        self.home = home
        self._folders = (home, *others)

    def candidates(self, image_id: str) -> list[Path]:
        for folder in self._folders:
            path = folder / relative_image_path(image_id)
            stem = image_stem(path.name)
            with suppress(OSError):  # a name that is too long for any file
                if path.is_file():
                    return [path]
                if respelt := sorted(path.parent.glob(f"{glob.escape(stem)}.*")):
                    return [each for each in respelt if image_stem(each.name) == stem]
        return []


def relative_image_path(path: str) -> str:
    """With forward slashes. Raises ValueError for a path that leads out of its folder."""
    clean = posixpath.normpath(path.strip().replace("\\", "/"))
    if PureWindowsPath(clean).anchor or clean.split("/")[0] in (".", "..") or "\0" in clean:
        raise ValueError(f"{path!r} is no path below the file's folder, such as images/1.png")
    return clean


def image_stem(image_id: str) -> str:
    """Some copies of a data set give ids with their extension."""
    stem, dot, suffix = image_id.rpartition(".")
    return stem if dot + suffix.lower() in _SUFFIXES else image_id


def has_image_suffix(name: str) -> bool:
    return image_stem(name) != name


@contextmanager
def _naming(path: Path, alias: str) -> Iterator[None]:
    try:
        yield
    except DicomError as error:
        raise BadDataError([f"{alias or path}: {error}"]) from None
    except BadDataError as error:
        problems = [problem.replace(str(path), alias or str(path)) for problem in error.problems]
        raise BadDataError(problems) from None


def _only_frame(path: Path) -> Frame:
    header = read_header(path)
    if header is None or len(header.planes) > 1:
        raise DicomError("is a DICOM file with no image, or with several. Give a single image.")
    return Frame()


def _whole(path: Path) -> tuple[str, str | None]:
    """The checksum and the `plain_type` of a file that Pillow reads."""
    data = _read(path)
    with _opened(path, data) as image:
        # Pillow decodes a whole PNG to look for an orientation that it seldom has.
        is_bare_png = image.format == "PNG" and not any(m in data for m in _PNG_METADATA)
        is_plain = image.format in ("JPEG", "PNG") and looks_as_stored(image, upright=is_bare_png)
        if is_bare_png:
            image.verify()
        elif image.format != "JPEG" or data.rfind(_JPEG_END) < data.rfind(_JPEG_SCAN):
            image.load()  # nothing cheaper shows that the file is whole
        plain_type = f"image/{image.format}".lower() if is_plain else None
    return hashlib.sha256(data).hexdigest(), plain_type


def _read(path: Path) -> bytes:
    with reading(path):
        if path.stat().st_size > limits.IMAGE_BYTES:
            raise _too_large(path, limits.in_gib(limits.IMAGE_BYTES))
    return read_bytes(path)


def _too_large(path: Path, limit: str) -> BadDataError:
    return BadDataError([f"{path}: is more than {limit}, the limit for an image. Scale it down."])


@contextmanager
def _opened(path: Path, data: bytes) -> Iterator[Image.Image]:
    try:
        with warnings.catch_warnings():  # Pillow's own limit is a little below ours
            warnings.simplefilter("ignore", Image.DecompressionBombWarning)
            image = Image.open(io.BytesIO(data))
        with image:
            if image.width * image.height > limits.IMAGE_PIXELS:
                raise Image.DecompressionBombError
            yield image
    except Image.DecompressionBombError:
        raise _too_large(path, f"{limits.IMAGE_PIXELS // 10**6} megapixels") from None
    except MemoryError:
        raise BadDataError([f"{path}: does not fit in memory. Scale it down."]) from None
    except (OSError, SyntaxError, ValueError, EOFError) as error:
        cause = "unknown format" if isinstance(error, UnidentifiedImageError) else error
        raise BadDataError(
            [f"{path}: the image is truncated or damaged ({cause}). Replace it with a whole copy."]
        ) from None

"""The images of one piece of evidence: grouped into series, sorted, windowed and sampled."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field
from pathlib import Path
from typing import NamedTuple

from medtasks.data.dicom.files import DicomError, is_dicom
from medtasks.data.dicom.frames import Frame, Window
from medtasks.data.dicom.series import Header, evenly, read_header, volumes
from medtasks.data.images import has_image_suffix
from medtasks.errors import BadDataError

from .paths import Entry
from .settings import CT_WINDOWS

LONGEST_UNSAMPLED = 32


class Picture(NamedTuple):
    name: str  # its path below the table's folder, which may identify a patient
    alias: str  # its place in the table, which does not
    path: Path | None = None  # None: it is missing
    header: Header | None = None
    frame: Frame | None = None


class Series(NamedTuple):
    shown: list[Picture]
    length: int


@dataclass
class Study:
    """All that the paths of one piece of evidence lead to."""

    where: str
    files: list[Picture] = field(default_factory=list)
    skipped: int = 0  # files of a folder or pattern that hold no image
    _series: dict[tuple[object, ...], list[Picture]] = field(default_factory=dict)
    _ranks: dict[tuple[object, ...], tuple[int, int, float]] = field(default_factory=dict)

    @classmethod
    def of(cls, where: str, entries: Sequence[Entry]) -> "Study":
        """Errors count a path's files in natural order, since their names may not be shown."""
        study, problems = cls(where), []
        for number, entry in enumerate(entries, 1):
            alias, before = f"{where}, path {number}", len(study.files)
            folders: dict[Path, int] = {}
            files = list(entry.files.items())[: 1 if entry.is_one_file else None]
            for count, (path, name) in enumerate(files, 1):
                own = alias if entry.is_one_file else f"{alias}, file {count} of {len(files)}"
                rank = number, folders.setdefault(path.parent, len(folders))
                try:
                    study._add(Picture(name, own, path), rank, is_named=entry.is_one_file)
                except DicomError as error:
                    problems.append(f"{own}: {error}")
            if len(study.files) == before:
                study._put(Picture(entry.path, alias), (number,), (number, 0, 0))
        if problems:
            raise BadDataError(problems)
        return study

    def series(self, window: str | Window | None, slices: int | None) -> Iterator[Series]:
        """In the order of the paths, then of the folders, then of the series' numbers."""
        for key in sorted(self._series, key=self._ranks.__getitem__):
            passes = _volumes(self._series[key], window)
            length = sum(map(len, passes))
            if slices is None and length > LONGEST_UNSAMPLED:
                raise BadDataError(
                    [
                        f"{self.where}: a series has {length:,} images, and more than "
                        f"{LONGEST_UNSAMPLED} are not sent unasked. In the mapping, set `slices` "
                        f"to the most that a volume may show: `slices: 8` samples 8 evenly, and "
                        f"`slices: {length}` shows them all."
                    ]
                )
            yield Series(_sample(passes, slices or length), length)

    def _add(self, picture: Picture, rank: tuple[int, int], *, is_named: bool) -> None:
        assert picture.path
        is_a_dicom = is_dicom(picture.path)
        if is_a_dicom and (header := read_header(picture.path)):
            key = (header.series, header.modality) if header.series else (*rank, header.modality)
            self._put(picture._replace(header=header), key, (*rank, header.series_number))
        elif is_a_dicom and is_named:
            raise DicomError(
                "is a DICOM file that holds no diagnostic image. Name an image, or a folder."
            )
        elif is_named or (not is_a_dicom and has_image_suffix(picture.path.name)):
            self._put(picture, rank, (*rank, 0))
        else:
            self.skipped += 1

    def _put(self, picture: Picture, key: tuple[object, ...], rank: tuple[int, int, float]) -> None:
        self.files.append(picture)
        self._series.setdefault(key, []).append(picture)
        self._ranks.setdefault(key, rank)


def _volumes(files: list[Picture], window: str | Window | None) -> list[list[Picture]]:
    files = list({file.path: file for file in files}.values())  # two patterns may overlap
    headers = [file.header for file in files if file.header]
    if not headers:
        return [files]
    if isinstance(window, str):
        window = CT_WINDOWS.get(window) if headers[0].modality == "CT" else None
    return [
        [files[at]._replace(frame=Frame(number, window)) for at, number in volume]
        for volume in volumes(headers)
    ]


def _sample(passes: list[list[Picture]], slices: int) -> list[Picture]:
    """Each volume by itself. Of dozens, as in perfusion, the first, the last and some between."""
    sampled = [evenly(volume, slices) for volume in passes]
    most = max(slices, LONGEST_UNSAMPLED)
    if sum(map(len, sampled)) > most:
        between = max(most // max(map(len, sampled)) - 2, 0)
        sampled = [sampled[0], *evenly(sampled[1:-1], between), sampled[-1]]
    return [picture for volume in sampled for picture in volume]

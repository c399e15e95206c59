"""An upstream file: what is known of it, and how a user's copy compares."""

from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Any, TypeVar

from medtasks.base.record import DataStatus
from medtasks.data.fetch.manifest import manifest_of
from medtasks.data.folder import DataFolder, file_checksum
from medtasks.data.images import ImageIndex, Images
from medtasks.errors import MissingDataError
from medtasks.paths import sample_path

# One question, as JSON: `id`, `target`, any `images` (ids), and its benchmark's own fields.
Item = dict[str, Any]


_S = TypeVar("_S", bound="Source")


class SelectedItems(list[Item]):
    """What `Hooks.read` gives where the record must say how it chose them from the file."""

    def __init__(self, items: Iterable[Item], record: Mapping[str, Any]) -> None:
        super().__init__(items)
        self.record = record


def image_ids(items: Iterable[Item]) -> list[str]:
    return list(dict.fromkeys(image for item in items for image in item.get("images", ())))


@dataclass(frozen=True)
class Source:
    name: str  # the end of its upstream path
    origin: str  # where a user gets it
    rows: int | None  # None where no copy is known to be the benchmark
    checksums: tuple[str, ...] = ()
    image_origin: str = ""  # where it is not `origin`
    other_name: str | None = None  # where some copies keep it
    credentialed: bool = False  # never downloaded, and its text stays out of reports
    caveat: str = ""  # what every reader of its scores must know
    confidential: bool = False  # for a run whose record does not say

    @classmethod
    def from_manifest(cls: type[_S], task_folder: Path, name: str, **others: Any) -> _S:
        """With the origin, rows and checksums that the benchmark's `manifest.json` gives."""
        manifest = manifest_of(task_folder)
        file = manifest.file(name)
        facts: dict[str, Any] = {
            "origin": manifest.origins[file.origin].page(file.path),
            "rows": file.count,
            "checksums": (file.sha256, *file.other_sha256) if file.sha256 else (),
        }
        if (images := manifest.images_of(name)) and images.archive:
            facts["image_origin"] = manifest.origins[images.origin].page(images.archive)
        return cls(name, **facts | others)

    def locate(self, folder: DataFolder) -> Path:
        path = folder.find_table(self.name)
        if path is None and self.other_name:
            path = folder.find_table(self.other_name)
        if path is None:
            raise MissingDataError(
                f"{self.name} is missing: get it from {self.origin} and put it at "
                f"{folder.path / self.name}. To use another data root, set MEDTASKS_DATA."
            )
        return path

    def images(self, folder: DataFolder, path: Path) -> Images:
        """Where the images of the copy at `path` are."""
        return ImageIndex(folder, path)

    def checksum(self, path: Path, rows: Sequence[Item]) -> str:
        return file_checksum(path)

    def status(self, folder: DataFolder, path: Path, checksum: str, rows: int) -> DataStatus:
        """How far the copy at `path` is known to be the benchmark."""
        sample = DataFolder(sample_path(), folder.benchmark).find(self.name)
        if sample and (path == sample or checksum == file_checksum(sample)):
            return "sample"
        if checksum in self.checksums:
            return "official"
        return "unverified" if rows == self.rows else "custom"

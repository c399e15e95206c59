"""Small copies of the images that a run sent, from the data root."""

import base64
import io
from collections.abc import Iterator, Mapping
from concurrent.futures import ThreadPoolExecutor
from contextlib import suppress

from medtasks.data.folder import DataFolder, data_root
from medtasks.data.images import Images
from medtasks.errors import MedtasksError
from medtasks.log import logger
from medtasks.runs.task_run import TaskRun

_QUALITY = 60
_THREADS = 2  # each holds one whole image
_AT_A_TIME = 64


class Thumbnails:
    def __init__(self, size: int) -> None:
        self.size = size
        self._wanted: dict[str, tuple[Images | None, str]] = {}  # by checksum
        self._folders: dict[tuple[str, str], Images | None] = {}

    def want(self, task: TaskRun, checksums: Mapping[str, str]) -> None:
        key = task.spec.data_set
        if self.size and key not in self._folders:
            source = task.spec.hooks.source()
            folder = DataFolder(data_root(task.data_dir), task.spec.benchmark)
            self._folders[key] = None
            with suppress(MedtasksError):
                self._folders[key] = source.images(folder, source.locate(folder))
        for image_id, checksum in checksums.items() if self.size else ():
            self._wanted.setdefault(checksum, (self._folders[key], image_id))

    def encoded(self) -> Iterator[tuple[str, str]]:
        """The checksum of the file that the model saw, and its copy as JPEG in base 64."""
        checksums, lacking = list(self._wanted), 0
        with ThreadPoolExecutor(_THREADS) as pool:
            for start in range(0, len(checksums), _AT_A_TIME):
                some = checksums[start : start + _AT_A_TIME]
                for checksum, made in zip(some, pool.map(self._thumbnail, some), strict=True):
                    lacking += made is None
                    if made:
                        yield checksum, made
        if lacking:
            logger.warning(
                f"{lacking:,} of {len(checksums):,} images are not shown, as the data root does "
                "not have the files that the run sent. Name the run's with --data-dir."
            )

    def _thumbnail(self, checksum: str) -> str | None:
        images, image_id = self._wanted[checksum]
        with suppress(MedtasksError):
            if (
                images
                and image_id in images
                and (file := images.inspect(image_id)).sha256 == checksum
            ):
                image, output = file.decode(), io.BytesIO()
                image.thumbnail((self.size, self.size))
                image.save(output, "JPEG", quality=_QUALITY, optimize=True, comment=b"")
                return base64.b64encode(output.getvalue()).decode()
        return None

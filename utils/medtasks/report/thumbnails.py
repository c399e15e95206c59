"""Small copies of the images that a run sent, from the data root."""

import base64
import io
from collections.abc import Mapping
from concurrent.futures import ThreadPoolExecutor
from contextlib import suppress

from medtasks.data.folder import DataFolder, data_root
from medtasks.data.images import Images
from medtasks.errors import MedtasksError
from medtasks.log import logger
from medtasks.runs.model_runs import TaskRun

_QUALITY = 60


class Thumbnails:
    def __init__(self, size: int) -> None:
        self._size = size
        self._wanted: dict[str, tuple[Images | None, str]] = {}  # by checksum
        self._folders: dict[tuple[str, str], Images | None] = {}

    def want(self, task: TaskRun, checksums: Mapping[str, str]) -> None:
        source = task.spec.hooks.source()
        key = task.spec.benchmark, source.name
        if checksums and key not in self._folders:
            folder = DataFolder(data_root(task.data_dir), task.spec.benchmark)
            self._folders[key] = None
            with suppress(MedtasksError):
                self._folders[key] = source.images(folder, source.locate(folder))
        for image_id, checksum in checksums.items():
            self._wanted.setdefault(checksum, (self._folders[key], image_id))

    def encoded(self) -> dict[str, str]:
        """WebP in base 64, by the checksum of the file that the model saw."""
        if not self._size:
            return {}
        with ThreadPoolExecutor() as pool:
            made = dict(zip(self._wanted, pool.map(self._thumbnail, self._wanted), strict=True))
        if lacking := sum(each is None for each in made.values()):
            logger.warning(
                f"{lacking:,} of {len(made):,} images are not shown, as the data root does not "
                "have the files that the run sent. Name the run's with --data-dir."
            )
        return {checksum: each for checksum, each in made.items() if each}

    def _thumbnail(self, checksum: str) -> str | None:
        images, image_id = self._wanted[checksum]
        with suppress(MedtasksError):
            if (
                images
                and image_id in images
                and (file := images.inspect(image_id)).sha256 == checksum
            ):
                image, output = file.decode(), io.BytesIO()
                image.thumbnail((self._size, self._size))
                image.save(output, "WEBP", quality=_QUALITY, method=1)
                return base64.b64encode(output.getvalue()).decode()
        return None

"""Small copies of the images that the runs sent, made while the page is put together."""

import multiprocessing
import shutil
import tempfile
from collections.abc import Iterator, Sequence
from concurrent.futures import ProcessPoolExecutor
from contextlib import contextmanager, suppress
from pathlib import Path

from medtasks.data.folder import DataFolder, data_root
from medtasks.data.images import Images, Location
from medtasks.errors import MedtasksError
from medtasks.log import logger
from medtasks.report.image_copies import write_copies
from medtasks.runs.item_views import item_views
from medtasks.runs.task_run import TaskRun


@contextmanager
def appending_images(tasks: Sequence[TaskRun], size: int, page: Path) -> Iterator[None]:
    """The block writes the page, which is whole without them."""
    wanted = _wanted(tasks) if size else {}
    found = {checksum: location for checksum, location in wanted.items() if location}
    # A thread would spend its time waiting for the interpreter's lock.
    worker = ProcessPoolExecutor(1, multiprocessing.get_context("spawn"))
    with tempfile.TemporaryDirectory() as folder, worker:
        copies = Path(folder, "images.html")
        writing = worker.submit(write_copies, found, size, copies) if found else None
        yield
        if written := writing.result() if writing else 0:
            with copies.open("rb") as images, page.open("ab") as output:
                shutil.copyfileobj(images, output)
    if lacking := len(wanted) - written:
        logger.warning(
            f"{lacking:,} of {len(wanted):,} images are not shown, as the data root does "
            "not have the files that the run sent. Name the run's with --data-dir."
        )


def _wanted(tasks: Sequence[TaskRun]) -> dict[str, Location | None]:
    """By the checksum of the file that the model saw."""
    folders: dict[tuple[str, str], Images | None] = {}
    wanted: dict[str, Location | None] = {}
    seen: set[object] = set()
    for task in filter(lambda each: each.spec.has_images, tasks):
        if task.spec.data_set not in folders:
            folders[task.spec.data_set] = _images_of(task)
        for view in item_views(task, ()):
            item = task.spec.name, task.record.image_checksum, view.answer.item["id"]
            if item not in seen and (checksums := view.image_checksums):
                seen.add(item)
                for image_id, checksum in checksums.items():
                    if not wanted.get(checksum):
                        wanted[checksum] = _located(folders[task.spec.data_set], image_id)
    return wanted


def _images_of(task: TaskRun) -> Images | None:
    source = task.spec.hooks.source()
    folder = DataFolder(data_root(task.data_dir), task.spec.benchmark)
    with suppress(MedtasksError):
        return source.images(folder, source.locate(folder))
    return None


def _located(images: Images | None, image_id: str) -> Location | None:
    with suppress(MedtasksError):
        return images.locate(image_id) if images and image_id in images else None
    return None

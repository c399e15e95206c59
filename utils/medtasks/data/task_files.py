"""A task's files: downloaded on first use into the cache, and only read anywhere else."""

from collections.abc import Callable, Mapping, Sequence
from contextlib import suppress
from pathlib import Path

from medtasks.data.embedded import image_cache
from medtasks.data.fetch.fetcher import Fetcher
from medtasks.data.folder import DataFolder
from medtasks.data.images import ImageFile
from medtasks.data.source import Item, Source
from medtasks.data.text import parse_json, read_text
from medtasks.errors import BadDataError, MissingDataError
from medtasks.log import warn_once


class TaskFiles:
    def __init__(self, task_folder: Path, folder: DataFolder, *, downloads: bool) -> None:
        self._fetcher = Fetcher(task_folder, folder)
        self._store = self._fetcher.store
        self._folder = folder
        self._downloads = downloads
        self.warnings: list[str] = []

    def read(self, source: Source, reader: Callable[[Path], list[Item]]) -> tuple[Path, list[Item]]:
        """A downloaded table that has changed is fetched again only if it cannot be read."""
        if self._downloads:
            self._get_tables(source, verify=False)
        path = self._locate(source)
        try:
            return path, reader(path)
        except BadDataError:
            if not self._downloads:
                raise
        self._get_tables(source, verify=True)
        return path, reader(path)

    def is_pinned(self, path: Path, checksum: str | None = None) -> bool:
        """Whether the file is still as it came from a pinned revision."""
        if path.parent == image_cache() and path.name == checksum:
            return True  # it is part of its table, whose status covers it
        receipt = self._store.receipt(path)
        if receipt is None:
            return False
        if self._store.is_changed(path, checksum):
            self.warnings.append(
                f"{path} has changed since it was downloaded, and is used as it is. "
                f"To restore it, run `{self._command}`."
            )
            return False
        return self._fetcher.manifest.is_pinned(receipt.origin)

    def get_wording(self) -> None:
        """Where this fails, the task goes on with our own wording, and says so."""
        if not self._downloads:
            return
        try:
            failures = self._fetcher.wording(
                verify=self._is_wording_damaged(), for_a_run=True
            ).failures
        except MissingDataError as error:  # a cache that cannot be written
            failures = [str(error)]
        for failure in failures:
            warn_once(failure)

    def get_images(
        self, source: Source, path: Path, needed: Sequence[str], others: Sequence[str]
    ) -> list[str]:
        """Download those that are absent, and say which could not be."""
        if not self._downloads:
            return []
        return self._fetcher.images(source, path, needed, others=others).failures

    def inspect_images(
        self, source: Source, path: Path, needed: Sequence[str]
    ) -> Mapping[str, ImageFile]:
        """A damaged image may still decode, so any that has changed is fetched again."""
        if self._downloads:
            with suppress(BadDataError):
                images = source.images(self._folder, path).inspect_all(needed)
                if not any(self._store.is_changed(i.path, i.sha256) for i in images.values()):
                    return images
            for failure in self._fetcher.images(source, path, needed, verify=True).failures:
                warn_once(failure)
        return source.images(self._folder, path).inspect_all(needed)

    def fetch_advice(self, source: Source) -> str:
        """The remedy for absent files, where they can be downloaded and this run does not."""
        can_fetch = not self._downloads and self._fetcher.files_of(source)
        return f" Or run `{self._command}`." if can_fetch else ""

    @property
    def _command(self) -> str:
        return self._folder.fetch_command

    def _locate(self, source: Source) -> Path:
        try:
            return source.locate(self._folder)
        except MissingDataError as error:
            raise MissingDataError(f"{error}{self.fetch_advice(source)}") from None

    def _get_tables(self, source: Source, *, verify: bool) -> None:
        if failures := self._fetcher.tables([source], verify=verify).failures:
            raise MissingDataError(failures[0])

    def _is_wording_damaged(self) -> bool:
        path = self._folder.path / "prompts.json"
        try:
            return bool(self._store.receipt(path)) and not parse_json(read_text(path), path)
        except BadDataError:
            return True

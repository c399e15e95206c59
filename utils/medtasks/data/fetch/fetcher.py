"""Bringing a benchmark's tables, wording and images into its folder."""

import hashlib
import json
import time
from collections.abc import Callable, Iterable, Sequence
from functools import partial
from pathlib import Path

from medtasks.data import limits
from medtasks.data.fetch.batch import Job, Outcome, run_jobs
from medtasks.data.fetch.checks import Checksum
from medtasks.data.fetch.hosts import Address, is_offline
from medtasks.data.fetch.image_jobs import image_jobs
from medtasks.data.fetch.manifest import File, manifest_of
from medtasks.data.fetch.passages import prompts_document
from medtasks.data.fetch.store import Store
from medtasks.data.fetch.transfer import Client
from medtasks.data.folder import DataFolder
from medtasks.data.images import Images
from medtasks.data.source import Source
from medtasks.data.tables import stream_table
from medtasks.errors import BadDataError, DownloadError, MissingDataError

_PROMPTS = "prompts.json"
_FAILURE_STANDS = 600  # seconds


class Fetcher:
    """Each method downloads what is absent or out of date, and never a file of the user's own.

    With `verify` it also reads every downloaded file, and gets again those that have changed.
    """

    def __init__(self, task_folder: Path, folder: DataFolder) -> None:
        self.manifest = manifest_of(task_folder)
        self.store = Store(folder)
        self._folder = folder
        self._own_wording = task_folder / "wording.json"

    def files_of(self, source: Source) -> list[File]:
        if source.credentialed:
            return []
        return [file for file in self.manifest.files if source.name in (file.name, file.needed_by)]

    def tables(self, sources: Iterable[Source], *, verify: bool = False) -> Outcome:
        wanted = {file: source for source in sources for file in self.files_of(source)}
        return self._run(
            lambda: [
                self._file_job(file)
                for file, source in wanted.items()
                if self._is_due(file, verify) or self._is_absent(file, source)
            ]
        )

    def wording(self, *, verify: bool = False, for_a_run: bool = False) -> Outcome:
        path = self._folder.path / _PROMPTS
        get = self._get_wording_unless_it_just_failed if for_a_run else self._get_wording

        def jobs() -> list[Job]:
            if not self.manifest.wording:
                return []
            label = self._wording_label()
            if self.store.is_due(path, label, verify) or not self._folder.find(_PROMPTS):
                return [Job("The authors' wording", path, partial(get, path, label))]
            return []

        return self._run(jobs)

    def images(
        self,
        source: Source,
        path: Path,
        needed: Sequence[str],
        *,
        others: Sequence[str] = (),
        verify: bool = False,
    ) -> Outcome:
        """`path` is the source's file. An archive that is opened anyway gives `others` too."""
        image_set = self.manifest.images_of(source.name)
        if image_set is None or source.credentialed:
            return Outcome()
        origin = self.manifest.origins[image_set.origin]

        def due(images: Images, ids: Sequence[str]) -> list[str]:
            return [
                image
                for image in ids
                if image not in images
                or any(self.store.is_due(p, origin.label, verify) for p in images.candidates(image))
            ]

        if not due(source.images(self._folder, path), needed):
            return Outcome()
        index = [file for file in self.manifest.files if file.name == image_set.index]
        outcome = self._run(
            lambda: [
                self._file_job(file)
                for file in index
                if self._is_due(file, verify=True) or not self._folder.find_table(file.name)
            ]
        )

        def jobs() -> list[Job]:
            images = source.images(self._folder, path)
            missing = due(images, needed)
            spare = due(images, others) if missing and image_set.archive else []
            return image_jobs(image_set, origin, self.store, images, missing, spare, again=verify)

        return outcome if outcome.failures else outcome + self._run(jobs)

    def _run(self, jobs: Callable[[], list[Job]]) -> Outcome:
        if not jobs():
            return Outcome()
        with self.store.locked():  # another process may have done the work in the meantime
            return run_jobs(self._folder, jobs())

    def _is_due(self, file: File, verify: bool) -> bool:
        label = self.manifest.origins[file.origin].label
        return self.store.is_due(self._folder.path / file.name, label, verify)

    def _is_absent(self, file: File, source: Source) -> bool:
        try:
            source.locate(self._folder)
        except MissingDataError:
            return self._folder.find_table(file.name) is None
        return False

    def _file_job(self, file: File) -> Job:
        address = Address(self.manifest.origins[file.origin], file.path)
        destination = self._folder.path / file.name

        def run(client: Client) -> int:
            part = self.store.part(address)
            known = Checksum("sha256", file.sha256) if file.sha256 else None
            if not client.get(address, part, limits.TABLE_BYTES, known):
                _check_table(part, destination.suffix, address)
            self.store.place(part, destination, address.origin.label, file.path)
            return 1

        return Job(file.name, destination, run)

    def _wording_label(self) -> str:
        """It changes with the sentences that are wanted."""
        own = json.loads(self._own_wording.read_bytes())
        wanted = "".join(own[key]["authors_sha256"] for key in self.manifest.wording)
        return f"wording:{hashlib.sha256(wanted.encode()).hexdigest()}"

    def _get_wording_unless_it_just_failed(self, path: Path, label: str, client: Client) -> int:
        """A run goes on without it, and all its tasks and ranks must then do so."""
        failure = self.store.wording_failure
        if failure.exists() and time.time() - failure.stat().st_mtime < _FAILURE_STANDS:
            raise DownloadError(failure.read_text(encoding="utf-8"))
        try:
            return self._get_wording(path, label, client)
        except DownloadError as error:
            if not is_offline():
                failure.write_text(str(error), encoding="utf-8")
            raise

    def _get_wording(self, destination: Path, label: str, client: Client) -> int:
        passages = self.manifest.wording
        files = {}
        for origin, path in sorted(set().union(*(each.files() for each in passages.values()))):
            address = Address(self.manifest.origins[origin], path)
            files[origin, path] = client.read(address, self.store.part(address))
        document = prompts_document(passages, files, json.loads(self._own_wording.read_bytes()))
        part = self.store.parts / _PROMPTS
        part.write_bytes(json.dumps(document, ensure_ascii=False, indent=2).encode() + b"\n")
        self.store.place(part, destination, label, _PROMPTS)
        return 1


def _check_table(part: Path, suffix: str, address: Address) -> None:
    """Without a checksum, only reading it shows that a proxy has not cut it short."""
    try:
        for _ in stream_table(part, (), suffix):
            pass
    except BadDataError:
        part.unlink()
        raise DownloadError(f"{address.url}: it came cut short or damaged") from None

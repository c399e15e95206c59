"""A benchmark's folder as downloads see it: a lock, part files, and a receipt for each file."""

import hashlib
import json
import threading
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from pathlib import Path
from shutil import move, rmtree
from typing import NamedTuple

from filelock import FileLock, Timeout

from medtasks.data.fetch.hosts import Address
from medtasks.data.folder import DataFolder, file_checksum
from medtasks.errors import MissingDataError
from medtasks.log import logger

_WHOLE = ".whole"


class Receipt(NamedTuple):
    name: str  # below the benchmark's folder
    origin: str  # its label
    path: str  # upstream
    sha256: str
    members: list[str] | None = None  # of an archive, which is not kept


class Store:
    def __init__(self, folder: DataFolder) -> None:
        self.folder = folder
        self._own = folder.path / ".medtasks"  # hidden, so that no task ever finds a part file
        self.parts = self._own / "parts"
        self.wording_failure = self.parts / "wording.failed"
        self._journal = self._own / "receipts.jsonl"
        self._receipts: dict[str, Receipt] = {}
        self._bytes_read = 0
        self._writing = threading.Lock()

    @contextmanager
    def locked(self) -> Iterator[None]:
        """Keep other processes out. The system frees the lock of one that is killed."""
        lock = FileLock(self._own / "lock")
        try:
            self.parts.mkdir(parents=True, exist_ok=True)
            try:
                lock.acquire(timeout=1)
            except Timeout:
                logger.warning(f"Waiting for another process that downloads to {self.folder.path}.")
                lock.acquire()
        except OSError as error:
            raise MissingDataError(
                f"Cannot download to {self.folder.path} ({error.strerror}). "
                "Run `medtasks data fetch --data-dir FOLDER`, and set MEDTASKS_DATA to that folder."
            ) from None
        try:
            self._clear_unfinished()
            self.folder.look_again()
            yield
        finally:
            self.folder.look_again()
            lock.release()

    @property
    def receipts(self) -> dict[str, Receipt]:
        """By name, with those that another process has added since the last look."""
        with suppress(OSError):
            if (size := self._journal.stat().st_size) != self._bytes_read:
                for line in self._journal.read_bytes().splitlines():
                    with suppress(ValueError, TypeError):  # a line that a kill cut short
                        receipt = Receipt(**json.loads(line))
                        self._receipts[receipt.name] = receipt
                self._bytes_read = size
        return self._receipts

    def receipt(self, path: Path) -> Receipt | None:
        """None for a file that the user put there."""
        receipts = self.receipts
        if not (receipts and path.is_relative_to(self.folder.path)):
            return None
        return receipts.get(self._name(path))

    def is_changed(self, path: Path, checksum: str | None = None) -> bool:
        """Whether a downloaded file has since been edited or damaged."""
        receipt = self.receipt(path)
        return receipt is not None and receipt.sha256 != (checksum or file_checksum(path))

    def is_due(self, path: Path, origin: str, verify: bool) -> bool:
        """Whether a downloaded file is of another revision or, if asked, has changed."""
        receipt = self.receipt(path)
        if receipt is None or not path.is_file():
            return False
        return receipt.origin != origin or (verify and self.is_changed(path))

    def part(self, address: Address, purpose: str = "") -> Path:
        """Where a whole download waits to be placed. Jobs that run together differ in it."""
        identity = "\0".join((address.origin.label, address.path, address.query, purpose))
        return self.parts / f"{hashlib.sha256(identity.encode()).hexdigest()[:32]}{_WHOLE}"

    def place(self, part: Path, destination: Path, origin: str, upstream_path: str) -> None:
        """Give a whole file its name, in one step. What it replaces is kept."""
        receipt = Receipt(self._name(destination), origin, upstream_path, file_checksum(part))
        destination.parent.mkdir(parents=True, exist_ok=True)
        beside = destination.with_name(f".{part.name}")  # the folder may be a link to another disk
        move(part, beside)
        if destination.exists():
            self._set_aside(destination)
        self.note(receipt)  # first, so that no file of ours is ever without one
        beside.replace(destination)

    def note(self, receipt: Receipt) -> None:
        with self._writing, self._journal.open("a", encoding="ascii") as journal:
            journal.write("\n" + json.dumps(receipt._asdict()))

    def _clear_unfinished(self) -> None:
        """What a process that was killed left half downloaded."""
        for path in self.parts.iterdir():
            if path.is_dir():
                rmtree(path, ignore_errors=True)
            elif path.suffix != _WHOLE and path != self.wording_failure:
                path.unlink()

    def _set_aside(self, path: Path) -> None:
        kept = self._own / "replaced" / file_checksum(path)[:12] / path.name
        kept.parent.mkdir(parents=True, exist_ok=True)
        move(path, kept)
        logger.warning(
            f"{path} was damaged, edited or out of date, and was downloaded again. "
            f"The earlier file is now {kept}."
        )

    def _name(self, path: Path) -> str:
        return path.relative_to(self.folder.path).as_posix()

"""What must hold of a download before it is kept, and what a host's refusal means."""

import hashlib
import re
from collections.abc import Mapping
from functools import partial
from pathlib import Path
from typing import Literal, NamedTuple

from medtasks.data import limits
from medtasks.errors import DownloadError

_WEB_PAGE = re.compile(rb"(?:\xef\xbb\xbf)?\s*(?:<\?xml[^>]*>\s*)?<(?:!|html|head|body)", re.I)
_LFS_POINTER = b"version https://git-lfs.github.com/spec/"


class NotFoundError(DownloadError):
    """The host has no such file."""


class HostError(DownloadError):
    """The host would fail the other files too."""


class Checksum(NamedTuple):
    kind: Literal["sha256", "md5", "git"]
    value: str

    def fits(self, path: Path) -> bool:
        digest = hashlib.new("sha1" if self.kind == "git" else self.kind, usedforsecurity=False)
        if self.kind == "git":
            digest.update(b"blob %d\0" % path.stat().st_size)
        with path.open("rb") as file:
            for chunk in iter(partial(file.read, 2**20), b""):
                digest.update(chunk)
        return digest.hexdigest() == self.value.lower()

    def mismatch(self) -> DownloadError:
        return DownloadError(f"its {self.kind} checksum is not {self.value}")


def check_size(size: int, most: int) -> None:
    if size > most:
        raise DownloadError(f"it is larger than {limits.in_gib(most)}, the limit")


def check_content(path: Path, most: int) -> None:
    check_size(path.stat().st_size, most)
    with path.open("rb") as file:
        start = file.read(1024)
    if _WEB_PAGE.match(start):
        raise DownloadError("a web page came in its place, as from a proxy or a sign-in portal")
    if start.startswith(_LFS_POINTER):
        raise DownloadError("a Git LFS pointer came in its place")
    if not start:
        raise DownloadError("it came empty")


def is_rate_limit(status: int, headers: Mapping[str, str]) -> bool:
    """GitHub tells of its limit with 403 too."""
    is_spent = "Retry-After" in headers or headers.get("X-RateLimit-Remaining") == "0"
    return status == 429 or (status == 403 and is_spent)


def status_error(status: int, headers: Mapping[str, str]) -> DownloadError:
    if is_rate_limit(status, headers):
        return HostError(f"HTTP {status}, too many requests: wait a few minutes")
    if headers.get("X-Error-Code") == "GatedRepo":
        return DownloadError(
            f"HTTP {status}, the data set is gated: apply on its page, and set HF_TOKEN"
        )
    if status in (404, 410):
        return NotFoundError(f"HTTP {status}, there is no such file")
    meanings = {
        401: "access is refused: check any token or password that is set",
        403: "access is refused",
    }
    meaning = "a fault at the server" if status >= 500 else meanings.get(status, "it is refused")
    return DownloadError(f"HTTP {status}, {meaning}")

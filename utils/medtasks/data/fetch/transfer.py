"""Downloading one file: from the Hub with its own client, and from any other host with pooch."""

import logging
import re
import shutil
import tempfile
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import Any

from medtasks.data.fetch.checks import (
    Checksum,
    HostError,
    check_content,
    check_size,
    is_rate_limit,
    status_error,
)
from medtasks.data.fetch.hosts import Address, is_offline
from medtasks.errors import DownloadError

_RETRIES = 4
_TIMEOUTS = (10, 60)  # seconds to connect, and between bytes
_CHUNK = 2**16
_SMALL_FILE = 2**24


class Client:
    """Shared by the threads of one batch of downloads."""

    def __init__(self, *, shows_bytes: bool) -> None:
        self._shows_bytes = shows_bytes
        self._given_up: dict[str, str] = {}  # so that hundreds of files do not each wait for it

    def get(self, address: Address, part: Path, most: int, known: Checksum | None = None) -> bool:
        """Leave the whole file at `part`. Gives whether a checksum vouches for it."""
        host = address.origin.host
        try:
            if is_offline():
                raise DownloadError("HF_HUB_OFFLINE is set")
            if host in self._given_up:
                raise HostError(self._given_up[host])
            if host == "huggingface":
                return _from_the_hub(address, part, most, known)
            _with_pooch(address, part, most, known, self._shows_bytes and most > _SMALL_FILE)
            return known is not None
        except DownloadError as error:
            if isinstance(error, HostError):
                self._given_up[host] = str(error)
            raise type(error)(f"{address.url}: {error}") from None

    def read(self, address: Address, part: Path) -> bytes:
        """A small file that is not kept."""
        try:
            self.get(address, part, _SMALL_FILE)
            return part.read_bytes()
        finally:
            part.unlink(missing_ok=True)


@contextmanager
def without_the_hubs_bars() -> Iterator[None]:
    from huggingface_hub import utils

    were_shown = not utils.are_progress_bars_disabled()
    if were_shown:
        utils.disable_progress_bars()
    try:
        yield
    finally:
        if were_shown:
            utils.enable_progress_bars()


def _from_the_hub(address: Address, part: Path, most: int, known: Checksum | None) -> bool:
    from huggingface_hub import hf_hub_download

    origin = address.origin
    # A cache of its own, since a file that is asked for again must not come from an earlier copy.
    with tempfile.TemporaryDirectory(dir=part.parent) as cache:
        try:
            found = hf_hub_download(
                origin.repository,
                address.path,
                repo_type="dataset",
                revision=origin.revision,
                endpoint=address.endpoint,
                headers=address.headers,
                cache_dir=cache,
            )
        except Exception as error:  # their classes change with the client's HTTP library
            raise _explained(error, address) from None
        file = Path(found)
        is_commit = re.fullmatch("[0-9a-f]{40}", origin.revision or "")
        if is_commit and origin.revision not in file.parts:
            raise DownloadError(f"the host sent another revision than {origin.revision}")
        check_content(file, most)
        checksum = known or _hubs_checksum(file)
        if checksum and not checksum.fits(file):
            raise checksum.mismatch()
        shutil.copyfile(file, part)
    return checksum is not None


def _hubs_checksum(file: Path) -> Checksum | None:
    """The client checks only the size, but its cache links each file to a blob named by this."""
    name = file.readlink().name if file.is_symlink() else ""
    if not re.fullmatch("[0-9a-f]{40}|[0-9a-f]{64}", name):
        return None
    return Checksum("git" if len(name) == 40 else "sha256", name)


def _with_pooch(
    address: Address, part: Path, most: int, known: Checksum | None, shows_bytes: bool
) -> None:
    """pooch tries again after any fault but a `DownloadError`, and keeps a `part` that is there."""
    import pooch

    def check_answer(response: Any, **_options: Any) -> None:
        status, size = response.status_code, response.headers.get("Content-Length", "")
        if 400 <= status < 500 and status != 408 and not is_rate_limit(status, response.headers):
            raise status_error(status, response.headers)
        check_size(int(size) if size.isdecimal() else 0, most)

    transfer = pooch.HTTPDownloader(
        progressbar=shows_bytes,
        chunk_size=_CHUNK,
        timeout=_TIMEOUTS,
        headers=address.headers | {"Accept-Encoding": "identity"},
        hooks={"response": check_answer},
    )

    def download(url: str, temporary: str, files: Any) -> None:
        transfer(url, temporary, files)
        check_content(Path(temporary), most)

    pooch.get_logger().setLevel(logging.WARNING)  # or it tells of each file
    files = pooch.Pooch(
        part.parent,
        base_url="",
        registry={part.name: known and f"{known.kind}:{known.value}"},
        urls={part.name: address.url},
        retry_if_failed=_RETRIES,
    )
    try:
        files.fetch(part.name, downloader=download)
    except OSError as error:  # as those of requests are
        raise _explained(error, address) from None
    except ValueError as error:
        raise (known.mismatch() if known else _explained(error, address)) from None


def _explained(error: BaseException, address: Address) -> BaseException:
    """In words of ours, since the libraries' own may quote a signed address."""
    cause = error.__cause__ or error
    for each in (error, cause):
        response = getattr(each, "response", None)
        if response is not None and response.status_code >= 400:
            return status_error(response.status_code, response.headers)
    if isinstance(error, OSError) and error.errno:  # of the disk
        return error
    if "CERTIFICATE_VERIFY_FAILED" in str(cause):
        return HostError(
            "no secure connection (SSL_CERT_FILE and REQUESTS_CA_BUNDLE name a proxy's certificate)"
        )
    return HostError(
        f"no connection, or a broken one ({type(cause).__name__}); "
        f"{address.mirror_variable} can name a mirror"
    )

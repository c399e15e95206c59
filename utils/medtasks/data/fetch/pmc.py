"""Finding a figure in PubMed Central's open bucket."""

import json
import re
from collections.abc import Callable
from pathlib import Path, PurePosixPath
from typing import NamedTuple
from urllib.parse import parse_qs, unquote, urlsplit

from medtasks.data.fetch.checks import Checksum, NotFoundError
from medtasks.data.fetch.hosts import Address
from medtasks.data.fetch.manifest import Origin
from medtasks.data.fields import Identifier, Text
from medtasks.data.rows import Row, read_rows
from medtasks.errors import DownloadError
from medtasks.log import logger


class Figure(NamedTuple):
    article: str
    file_name: str


class _IndexRow(Row):
    local: Identifier  # the image's id
    dlink: Text  # a dead address, which still names the article
    file_name: Text


def read_index(path: Path) -> dict[str, Figure]:
    return {
        row.local: Figure(article[0], row.file_name)
        for row in read_rows(path, _IndexRow)
        if (article := re.search(r"PMC\d+", row.dlink))
    }


def locate_figure(
    figure: Figure, bucket: Origin, read: Callable[[Address], bytes]
) -> tuple[Address, Checksum | None]:
    """In the earliest version of its article that has it, so that a new version changes nothing."""
    # Without the dot, longer ids would match too.
    listing = read(Address(bucket, "", f"?list-type=2&prefix={figure.article}.&delimiter=/"))
    if b"<ListBucketResult" not in listing:
        raise DownloadError(f"the bucket sent no listing for {figure.article}")
    found = re.findall(rb"<Prefix>%b\.(\d{1,9})/</Prefix>" % figure.article.encode(), listing)
    versions = sorted(map(int, found))
    for version in versions:
        folder = f"{figure.article}.{version}"
        try:
            checksums = _media(folder, read(Address(bucket, f"metadata/{folder}.json")))
        except NotFoundError:
            continue
        if figure.file_name in checksums:
            if len(versions) > 1:
                logger.warning(
                    f"{figure.article} has {len(versions)} versions. {figure.file_name} is taken "
                    f"from version {version}, the earliest that has it."
                )
            return Address(bucket, f"{folder}/{figure.file_name}"), checksums[figure.file_name]
    raise DownloadError(
        f"PubMed Central's bucket has no {figure.file_name} of {figure.article}; "
        f"see https://pmc.ncbi.nlm.nih.gov/articles/{figure.article}/"
    )


def _media(folder: str, metadata: bytes) -> dict[str, Checksum | None]:
    try:
        urls = [urlsplit(url) for url in json.loads(metadata)["media_urls"] or ()]
        return {
            PurePosixPath(unquote(url.path)).name: next(
                (Checksum("md5", md5) for md5 in parse_qs(url.query).get("md5", ())), None
            )
            for url in urls
        }
    except (ValueError, LookupError, TypeError, AttributeError, RecursionError):
        raise DownloadError(f"the bucket's metadata of {folder} cannot be read") from None

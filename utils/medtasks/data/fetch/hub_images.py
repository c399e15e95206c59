"""Images that a Hub data set's rows name by their paths in its repository."""

import hashlib
from collections.abc import Iterable
from pathlib import Path

from medtasks.base.saving import drafting
from medtasks.data.embedded import image_cache
from medtasks.data.fetch.checks import NotFoundError
from medtasks.data.fetch.hosts import Address
from medtasks.data.fetch.manifest import Origin
from medtasks.data.fetch.transfer import Client
from medtasks.data.limits import IMAGE_BYTES
from medtasks.errors import DownloadError
from medtasks.log import warn_once


def downloaded_images(dataset: str | None, revision: str | None) -> Path:
    """Each revision has its own folder."""
    return image_cache(hashlib.sha256(f"{dataset}@{revision}".encode()).hexdigest()[:12])


def download_images(dataset: str, revision: str | None, paths: Iterable[str]) -> None:
    origin = Origin(host="huggingface", repository=dataset, revision=revision, licence="")
    client = Client(shows_bytes=False)
    for path in paths:
        try:
            with drafting(downloaded_images(dataset, revision) / path, private=True) as draft:
                client.get(Address(origin, path), draft, IMAGE_BYTES)
        except NotFoundError:
            continue  # reported with the other missing images, by case
        except (DownloadError, OSError) as error:
            warn_once(f"The images of {dataset} could not be downloaded ({error}).")
            return  # a _blind task needs none

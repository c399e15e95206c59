"""Rows from a Hugging Face data set, and the images that they name."""

import hashlib
from collections.abc import Iterable, Iterator
from pathlib import Path

from medtasks.data.embedded import image_cache
from medtasks.data.grid import RawRow
from medtasks.errors import MissingDataError


def downloaded_images(dataset: str | None, revision: str | None) -> Path:
    """Each revision has its own folder."""
    return image_cache(hashlib.sha256(f"{dataset}@{revision}".encode()).hexdigest()[:12])


def dataset_rows(
    dataset: str, config: str | None, split: str, revision: str | None
) -> Iterator[RawRow]:
    import datasets

    try:
        loaded = datasets.load_dataset(dataset, config, split=split, revision=revision)
    except Exception as error:  # the Hub, the network and each format have errors of their own
        raise _unavailable(dataset, error) from None
    rows = (row for batch in loaded.with_format("arrow").iter(16) for row in batch.to_pylist())
    return (RawRow(f"row {number}", row) for number, row in enumerate(rows, 1))


def download_images(dataset: str, revision: str | None, paths: Iterable[str]) -> None:
    """Images that the rows name by their paths in the data set's repository."""
    from huggingface_hub import hf_hub_download
    from huggingface_hub.errors import EntryNotFoundError

    for path in paths:
        try:
            hf_hub_download(
                dataset,
                path,
                repo_type="dataset",
                revision=revision,
                local_dir=downloaded_images(dataset, revision),
            )
        except EntryNotFoundError:
            continue  # reported with the other missing images, by case
        except OSError as error:
            raise _unavailable(dataset, error) from None


def _unavailable(dataset: str, error: Exception) -> MissingDataError:
    cause = str(error).strip().partition("\n")[0]
    return MissingDataError(
        f"The data set {dataset} does not load ({cause}). Check its name, split and your access."
    )

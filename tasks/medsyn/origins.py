"""Rows from a Hugging Face data set."""

from collections.abc import Iterator
from pathlib import Path

from medtasks.data.embedded import image_cache
from medtasks.data.grid import RawRow
from medtasks.errors import MissingDataError


def dataset_rows(
    dataset: str, config: str | None, split: str, revision: str | None
) -> Iterator[RawRow]:
    import datasets

    # The library copies a folder's rows into its cache, which other users can read.
    cache = image_cache("rows") if Path(dataset).is_dir() else None
    try:
        if cache:
            cache.mkdir(0o700, parents=True, exist_ok=True)
        loaded = datasets.load_dataset(
            dataset, config, split=split, revision=revision, cache_dir=cache and str(cache)
        )
    except Exception as error:  # the Hub, the network and each format have errors of their own
        cause = str(error).strip().partition("\n")[0]
        raise MissingDataError(
            f"The data set {dataset} does not load ({cause}). Check its name, split and access."
        ) from None
    rows = (row for batch in loaded.with_format("arrow").iter(16) for row in batch.to_pylist())
    return (RawRow(f"row {number}", row) for number, row in enumerate(rows, 1))

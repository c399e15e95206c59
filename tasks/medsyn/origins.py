"""Rows from a Hugging Face data set."""

from collections.abc import Iterator

from medtasks.data.grid import RawRow
from medtasks.errors import MissingDataError


def dataset_rows(
    dataset: str, config: str | None, split: str, revision: str | None
) -> Iterator[RawRow]:
    import datasets

    try:
        loaded = datasets.load_dataset(dataset, config, split=split, revision=revision)
    except Exception as error:  # the Hub, the network and each format have errors of their own
        cause = str(error).strip().partition("\n")[0]
        raise MissingDataError(
            f"The data set {dataset} does not load ({cause}). Check its name, split and access."
        ) from None
    rows = (row for batch in loaded.with_format("arrow").iter(16) for row in batch.to_pylist())
    return (RawRow(f"row {number}", row) for number, row in enumerate(rows, 1))

"""Reading a Parquet file, which may unpack to far more than its size."""

from collections.abc import Iterator
from pathlib import Path
from typing import Any, BinaryIO

import pyarrow
import pyarrow.compute
import pyarrow.parquet

from medtasks.data.text import check_table_size
from medtasks.errors import BadDataError

_BATCH = 16  # a row may hold images
_BUFFER = 2**20
_STREAMING = {"buffer_size": _BUFFER, "pre_buffer": False}  # or a whole column is read at once
_BYTES_OF_A_CELL = 8  # at the least, however well a file compresses it


def read_records(path: Path) -> Iterator[dict[str, Any]]:
    with path.open("rb") as file:
        try:
            table = pyarrow.parquet.ParquetFile(file, **_STREAMING)
            layout = table.metadata
            groups = map(layout.row_group, range(layout.num_row_groups))
            check_table_size(path, sum(group.total_byte_size for group in groups))
            check_table_size(path, layout.num_rows * layout.num_columns * _BYTES_OF_A_CELL)
            check_table_size(path, _size_of_repeats(file, table.schema))
            for batch in table.iter_batches(_BATCH, use_threads=False):
                yield from batch.to_pylist()
        except MemoryError:
            raise
        except (pyarrow.ArrowException, OSError, ValueError):
            raise BadDataError([f"{path}: not a whole Parquet file. Get the file again."]) from None


def _size_of_repeats(file: BinaryIO, schema: Any) -> int:
    """The layout counts a repeated text only once. This counts each use, without unpacking."""
    size = 0
    for name in [column.path for column in schema if column.physical_type == "BYTE_ARRAY"]:
        table = pyarrow.parquet.ParquetFile(file, read_dictionary=[name], **_STREAMING)
        for group in range(table.num_row_groups):
            layout = table.metadata.row_group(group)
            rows = 1 + layout.num_rows * _BUFFER // max(layout.total_byte_size, _BUFFER)
            size += _size(table.iter_batches(rows, [group], [name], use_threads=False))
    return size


def _size(batches: Iterator[Any]) -> int:
    size, entries = 0, None
    for batch in batches:
        texts = batch.column(0)
        while pyarrow.types.is_nested(texts.type):  # only the way to this one column was read
            texts = texts.field(0) if pyarrow.types.is_struct(texts.type) else texts.values
        if not pyarrow.types.is_dictionary(texts.type):
            size += texts.nbytes
            continue
        lengths = pyarrow.compute.binary_length(texts.dictionary).take(texts.indices)
        size += pyarrow.compute.sum(lengths).as_py() or 0
        if entries and len(texts.dictionary) > entries:
            break  # from here on the file spells out each value, and the reader would keep them all
        entries = len(texts.dictionary)
    return size

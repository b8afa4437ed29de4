"""Reads the rows of a parquet file in bounded memory, and checks its checksums."""

import os
from collections.abc import Iterator, Sequence
from typing import IO, Any

from .extras import require
from .files import reading
from .limits import check_unpacked

_FEWEST_ROWS, _MOST_ROWS = 16, 256
_BATCH_BYTES = 128 * 2**20


class ParquetReader:
    """stream: The file, which must be seekable.
    name: The file, as messages call it.
    """

    def __init__(self, stream: IO[bytes], name: object) -> None:
        require("pyarrow", extra="parquet", needed_by="Reading parquet")
        from pyarrow import parquet

        self._name, self._size = name, stream.seek(0, os.SEEK_END)
        with reading(name, "parquet"):
            self._file = parquet.ParquetFile(
                stream,
                buffer_size=2**20,
                pre_buffer=False,
                page_checksum_verification=True,
            )
            self.columns: list[str] = self._file.schema_arrow.names
            layout = self._file.metadata
            self.n_rows: int = layout.num_rows
            # Not by column: pyarrow aborts if asked about one that is damaged.
            groups = map(layout.row_group, range(layout.num_row_groups))
            self._group_bytes = max([1, *(group.total_byte_size for group in groups)])
        check_unpacked(name, self._group_bytes, self._size)

    def note(self, key: bytes) -> bytes | None:
        """A value in the file's metadata. No checksum covers it, but it has a copy."""
        with reading(self._name, "parquet"):
            copies = self._file.schema_arrow.metadata, self._file.metadata.metadata
            first, second = ((copy or {}).get(key) for copy in copies)
            if first != second:
                raise ValueError("the two copies of its metadata differ")
        return None if first is None else bytes(first)

    def rows(self, columns: Sequence[str]) -> Iterator[dict[str, Any]]:
        for batch in self._batches(columns):
            # A repeated value takes no room until it is read.
            check_unpacked(self._name, batch.get_total_buffer_size(), self._size)
            with reading(self._name, "parquet"):
                rows = batch.to_pylist()
            yield from rows

    def _batches(self, columns: Sequence[str]) -> Iterator[Any]:
        # Every row may repeat one cell that is as large as its row group.
        size = min(max(_BATCH_BYTES // self._group_bytes, _FEWEST_ROWS), _MOST_ROWS)
        count = 0
        with reading(self._name, "parquet"):
            for batch in self._file.iter_batches(
                size, columns=columns, use_threads=False
            ):
                count += len(batch)
                yield batch
            if count != self.n_rows:
                raise ValueError(f"it has {count:,} of its {self.n_rows:,} rows")

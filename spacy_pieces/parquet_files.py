"""Reads the rows of a parquet file in bounded memory, and checks its checksums."""

from collections.abc import Iterator, Sequence
from typing import IO, Any

from .extras import require
from .files import reading
from .limits import check_unpacked

_BATCH_ROWS = 256
_BATCH_BYTES = 64 * 2**20


class ParquetReader:
    """stream: The file, which must be seekable.
    name: The file, as messages call it.
    """

    def __init__(self, stream: IO[bytes], name: object) -> None:
        require("pyarrow", extra="parquet", needed_by="Reading parquet")
        from pyarrow import parquet

        self._name = name
        with reading(name, "parquet"):
            self._file = parquet.ParquetFile(
                stream,
                buffer_size=2**20,
                pre_buffer=False,
                page_checksum_verification=True,
            )
            schema = self._file.schema_arrow
            self.columns: list[str] = schema.names
            self.metadata: dict[bytes, bytes] = schema.metadata or {}
            self.n_rows: int = self._file.metadata.num_rows

    def rows(self, columns: Sequence[str]) -> Iterator[dict[str, Any]]:
        with reading(self._name, "parquet"):
            chunks = list(self._chunk_sizes(columns))
        for unpacked, packed, _ in chunks:
            check_unpacked(self._name, unpacked, packed)
        widest = max([1, *(cell for _, _, cell in chunks)])
        batch_rows = min(max(_BATCH_BYTES // widest, 1), _BATCH_ROWS)
        with reading(self._name, "parquet"):
            count = 0
            for batch in self._file.iter_batches(
                batch_rows, columns=columns, use_threads=False
            ):
                count += len(batch)
                yield from batch.to_pylist()
            if count != self.n_rows:
                raise ValueError(f"it has {count:,} of its {self.n_rows:,} rows")

    def _chunk_sizes(self, columns: Sequence[str]) -> Iterator[tuple[int, int, int]]:
        """For each column of each row group: bytes unpacked, packed and in a cell."""
        metadata = self._file.metadata
        nested = tuple(f"{column}." for column in columns)
        for group in map(metadata.row_group, range(metadata.num_row_groups)):
            for chunk in map(group.column, range(group.num_columns)):
                if f"{chunk.path_in_schema}.".startswith(nested):
                    size = chunk.total_uncompressed_size
                    packed = max(chunk.total_compressed_size, 1)
                    # A run of equal values takes no room until it is read.
                    unpacked = size + 8 * chunk.num_values
                    cell = unpacked // max(group.num_rows, 1)
                    if chunk.has_dictionary_page:  # any row may repeat all of it
                        page = chunk.data_page_offset - chunk.dictionary_page_offset
                        cell = max(cell, page * size // packed)
                    yield unpacked, packed, cell

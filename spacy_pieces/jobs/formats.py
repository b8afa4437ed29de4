"""Output formats. Workers pack each shard into a part, and the parts are joined."""

import json
from collections.abc import Iterable, Iterator
from itertools import chain, pairwise
from typing import IO, Any

import numpy as np
import srsly
from spacy.tokens import DocBin

from ..extras import require
from .rows import ALIGNMENT_COLUMNS, Columns, Lists

OUTPUT_FORMATS = ("parquet", "jsonl", "spacy")
_ROW_GROUP_BYTES = 4 * 2**20


def import_arrow() -> Any:
    return require("pyarrow", extra="parquet", needed_by="Writing parquet")


def groups(parts: Iterable[bytes], size: int) -> Iterator[Iterator[bytes]]:
    """Runs of parts, each of about `size` bytes. Use one up before the next."""
    remaining = iter(parts)

    def run(part: bytes | None) -> Iterator[bytes]:
        total = 0
        while part is not None:
            yield part
            total += len(part)
            part = next(remaining, None) if total < size else None

    return map(run, remaining)


def pack_jsonl(batches: Iterable[Columns]) -> bytes:
    lines = []
    for columns in batches:
        template = "{" + ",".join(f'"{name}":%s' for name in columns) + "}\n"
        cells = zip(*map(_json_cells, columns.values()), strict=True)
        lines += [template % row for row in cells]
    return "".join(lines).encode()


def _json_cells(column: Any) -> Iterable[str]:
    if not isinstance(column, Lists):
        return map(json_string, column)
    values, bounds = column.values.tolist(), column.bounds.tolist()
    return (srsly.json_dumps(values[start:end]) for start, end in pairwise(bounds))


_encode_json = json.JSONEncoder(ensure_ascii=False).encode


def json_string(text: str) -> str:
    """Readable, but with nothing that some reader takes for the end of a line."""
    encoded = _encode_json(text)
    return encoded if text.isprintable() else json.dumps(text)


def pack_arrow(batches: Iterable[Columns]) -> bytes:
    """An Arrow stream, which is far quicker to write and read back than parquet."""
    arrow = import_arrow()
    tables = [
        arrow.table({name: _arrow_column(arrow, c) for name, c in columns.items()})
        for columns in batches
    ]
    sink = arrow.BufferOutputStream()
    options = arrow.ipc.IpcWriteOptions(compression="lz4", use_threads=False)
    with arrow.ipc.new_stream(sink, tables[0].schema, options=options) as writer:
        writer.write_table(arrow.concat_tables(tables))
    return bytes(sink.getvalue())


def _arrow_column(arrow: Any, column: Any) -> Any:
    if not isinstance(column, Lists):
        return arrow.array(column, arrow.string())
    values, bounds = (array.astype(np.int32, copy=False) for array in column)
    return arrow.ListArray.from_arrays(bounds, values)


def join_parts(format: str, parts: Iterable[bytes], stream: IO[bytes]) -> None:
    """Write one file of at least one part."""
    if format == "parquet":
        _join_parquet(parts, stream)
    elif format == "spacy":
        _join_docbins(parts, stream)
    else:
        stream.writelines(parts)


def _join_parquet(parts: Iterable[bytes], stream: IO[bytes]) -> None:
    arrow = import_arrow()
    from pyarrow import parquet

    options = arrow.ipc.IpcReadOptions(use_threads=False)
    tables = (
        arrow.concat_tables(
            arrow.ipc.open_stream(part, options=options).read_all() for part in group
        )
        for group in groups(parts, _ROW_GROUP_BYTES)
    )
    first = next(tables)
    rising = [name for name in ALIGNMENT_COLUMNS if name in first.schema.names]
    with parquet.ParquetWriter(
        stream,
        first.schema,
        use_dictionary=False,
        write_statistics=False,
        write_page_checksum=True,
        column_encoding={f"{n}.list.element": "DELTA_BINARY_PACKED" for n in rising},
    ) as writer:
        for table in chain([first], tables):
            writer.write_table(table)


def _join_docbins(parts: Iterable[bytes], stream: IO[bytes]) -> None:
    bins = (DocBin(store_user_data=True).from_bytes(part) for part in parts)
    whole = next(bins)
    for docbin in bins:
        whole.merge(docbin)
    try:
        data = whole.to_bytes()
    except ValueError:
        raise ValueError(
            "The corpus is too large for one .spacy file. Write a folder of them: "
            "give the output no suffix, and add --format spacy."
        ) from None
    stream.write(data)

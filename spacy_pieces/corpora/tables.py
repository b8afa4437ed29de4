"""Reads the records of CSV and parquet files."""

import csv
import shutil
import tempfile
from collections.abc import Sequence
from contextlib import ExitStack
from itertools import chain, islice
from typing import IO, Any

from ..extras import require
from .lines import (
    MAX_RECORD_CHARACTERS,
    Records,
    choose_column,
    matching_names,
    read_lines,
)
from .sources import File

_SEPARATORS = ",;\t|"
# In a table of one column nothing separates, so its commas are text.
_NO_SEPARATOR = "\x1f"
_MAX_TITLE_LINES = 20
_PARQUET_BATCH_ROWS = 256


def csv_records(stream: IO[bytes], file: File, column: str) -> Records:
    """One column, below the first line that names it. Blank rows are skipped."""
    csv.field_size_limit(max(csv.field_size_limit(), MAX_RECORD_CHARACTERS))
    lines = read_lines(stream, file)
    head = list(islice(lines, _MAX_TITLE_LINES))
    if not any(line.strip() for _, line in head) and len(head) < _MAX_TITLE_LINES:
        return
    header_line, separator, names = _find_header(head, column)
    name = choose_column(names, column, f"{file}, line {header_line}")
    index = names.index(name)
    body = (line for _, line in chain(head[header_line:], lines))
    # A header such as `id, text` shows that the space belongs to the separator.
    padded = len(names) > 1 and all(name.startswith(" ") for name in names[1:])
    reader = csv.reader(body, delimiter=separator, skipinitialspace=padded, strict=True)
    for number, row in _rows(reader, file, header_line):
        if len(row) <= index or any(map(str.strip, row[len(names) :])):
            raise ValueError(
                f"{file}, line {number}: this row has {len(row)} cells, and the header "
                f"{len(names)}. Mend it: a cell with {separator!r} in it needs quotes."
            )
        yield number, row[index]


def _find_header(
    head: list[tuple[int, str]], column: str
) -> tuple[int, str, list[str]]:
    """The header's line, separator and names; or else the likeliest header's.

    Lines above a header have fewer cells, so a row that holds the column's name
    as a value is not taken for it.
    """
    readings = [
        (number, separator, next(csv.reader([line], delimiter=separator), []))
        for number, line in head
        for separator in _SEPARATORS
    ]
    widest = dict.fromkeys(_SEPARATORS, 0)
    for number, separator, names in readings:
        width = sum(bool(name.strip()) for name in names)
        if matching_names(names, column) and (width > widest[separator] or width == 1):
            return number, separator if len(names) > 1 else _NO_SEPARATOR, names
        widest[separator] = max(width, widest[separator])
    return max(readings, key=lambda reading: len(reading[2]))


def _rows(reader: Any, file: File, offset: int) -> Records:
    number = offset + 1
    try:
        for row in reader:
            if any(map(str.strip, row)):
                yield number, row
            number = offset + reader.line_num + 1
    except csv.Error as error:
        raise ValueError(
            f"{file}, line {number}: this row is not CSV ({error}). Put a cell with "
            'quotes in it between quotes, and double its own: "a ""b"" c".'
        ) from None


def parquet_rows(
    stream: IO[bytes], file: File, column: str, optional: Sequence[str] = ()
) -> Records:
    """Rows as dicts of `column` and of those `optional` columns that exist."""
    arrow = require("pyarrow", extra="parquet", needed_by="Reading parquet")
    from pyarrow import parquet

    with ExitStack() as stack:
        if not stream.seekable():  # parquet is read from its end
            copy = stack.enter_context(tempfile.TemporaryFile())
            shutil.copyfileobj(stream, copy)
            stream = copy
        try:
            table = parquet.ParquetFile(stream, buffer_size=2**20, pre_buffer=False)
            names = table.schema_arrow.names
            columns = [choose_column(names, column, str(file))]
            columns += [name for name in optional if name in names]
            batches = table.iter_batches(
                _PARQUET_BATCH_ROWS, columns=columns, use_threads=False
            )
            rows = chain.from_iterable(batch.to_pylist() for batch in batches)
            yield from enumerate(rows, start=1)
        except (arrow.ArrowException, OSError, UnicodeDecodeError) as error:
            raise ValueError(
                f"{file} is damaged, cut off or not parquet ({error}). Copy it again."
            ) from None

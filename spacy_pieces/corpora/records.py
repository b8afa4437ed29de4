"""One column of a file of any format, record by record."""

from collections.abc import Iterator, Sequence
from typing import IO, Any

from ..parquet_files import ParquetReader
from .columns import choose_column
from .docbins import read_docs
from .lines import Records, json_objects, text_records
from .streams import File
from .tables import csv_rows

_UNITS = {"parquet": "row", "spacy": "doc"}


def place(file: File, number: int) -> str:
    """Where a record is, for messages."""
    return f"{file}, {_UNITS.get(file.format or '', 'line')} {number}"


def read_records(
    stream: IO[bytes], file: File, column: str, optional: Sequence[str] = ()
) -> Iterator[tuple[int, Any, dict[str, Any]]]:
    """Each record's number, its value and its fields, of which `optional` are read.

    Text has lines for values, and .spacy has Docs. Neither has fields.
    """
    if file.format == "jsonl":
        rows = json_objects(stream, file)
    elif file.format == "csv":
        rows = csv_rows(stream, file, column, optional)
    elif file.format == "parquet":
        rows = _parquet_rows(stream, file, column, optional)
    else:
        yield from ((number, value, {}) for number, value in _values(stream, file))
        return
    for number, row in rows:
        name = column
        if name not in row:
            name = choose_column(row, column, place(file, number))
        yield number, row[name], row


def _values(stream: IO[bytes], file: File) -> Records:
    if file.format == "spacy":
        return enumerate(read_docs(stream.read(), file), start=1)
    return text_records(stream, file)


def _parquet_rows(
    stream: IO[bytes], file: File, column: str, optional: Sequence[str]
) -> Records:
    table = ParquetReader(stream, file)
    columns = [choose_column(table.columns, column, str(file))]
    columns += [name for name in optional if name in table.columns]
    return enumerate(table.rows(columns), start=1)

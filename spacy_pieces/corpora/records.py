"""One column of a file of any format, record by record."""

from collections.abc import Iterator, Sequence
from typing import IO, Any

from .docbins import read_docs
from .lines import choose_column, json_objects, text_records
from .sources import File
from .tables import csv_records, parquet_rows

_UNITS = {"parquet": "row", "spacy": "doc"}


def place(file: File, number: int) -> str:
    """Where a record is, for messages."""
    return f"{file}, {_UNITS.get(file.format or '', 'line')} {number}"


def read_records(
    stream: IO[bytes], file: File, column: str, optional: Sequence[str] = ()
) -> Iterator[tuple[int, Any, dict[str, Any]]]:
    """Each record's number, its value and its fields, of which `optional` are read.

    Text has lines for values, and .spacy has Docs. Only JSONL and parquet have fields.
    """
    if file.format in ("jsonl", "parquet"):
        if file.format == "jsonl":
            rows = json_objects(stream, file)
        else:
            rows = parquet_rows(stream, file, column, optional)
        for number, row in rows:
            name = column
            if name not in row:
                name = choose_column(row, column, place(file, number))
            yield number, row[name], row
        return
    if file.format == "csv":
        values = csv_records(stream, file, column)
    elif file.format == "spacy":
        values = enumerate(read_docs(stream.read(), str(file)), start=1)
    else:
        values = text_records(stream, file)
    for number, value in values:
        yield number, value, {}

"""Reads the records of CSV files, whatever their separator."""

import csv
from collections.abc import Iterator, Sequence
from itertools import chain, islice, product
from typing import IO, Any

from ..limits import MAX_RECORD_CHARACTERS
from .columns import choose_column, matching_names
from .lines import Records, corpus_lines
from .streams import File

_SEPARATORS = ",;\t|"
# In a table of one column nothing separates, so its commas are text.
_NO_SEPARATOR = "\x1f"
_MAX_TITLE_LINES = 20
_MAX_HEADER_CHARACTERS = 1_000_000


def csv_rows(
    stream: IO[bytes], file: File, column: str, optional: Sequence[str]
) -> Records:
    """Rows below the first line that names `column`, as dicts of that column and of
    those `optional` ones that exist. Blank rows are skipped.
    """
    csv.field_size_limit(max(csv.field_size_limit(), MAX_RECORD_CHARACTERS))
    lines = corpus_lines(stream, file)
    head = list(islice(lines, _MAX_TITLE_LINES))
    if not any(line.strip() for _, line in head) and len(head) < _MAX_TITLE_LINES:
        return
    header_line, separator, names = _find_header(head, column)
    name = choose_column(names, column, f"{file}, line {header_line}")
    index = names.index(name)
    others = [(name, names.index(name)) for name in optional if name in names]
    body = (line for _, line in chain(head[header_line:], lines))
    # A header such as `id, text` shows that the space belongs to the separator.
    padded = len(names) > 1 and all(name.startswith(" ") for name in names[1:])
    dialect = {"delimiter": separator, "skipinitialspace": padded, "strict": True}
    for number, row in _rows(body, dialect, file, header_line):
        if len(row) <= index or any(map(str.strip, row[len(names) :])):
            raise ValueError(
                f"{file}, line {number}: this row has {len(row)} cells, and the header "
                f"{len(names)}. Mend it: a cell with {separator!r} in it needs quotes."
            )
        cells = {column: row[index]}
        for name, place in others:
            cells[name] = row[place] if place < len(row) else None
        yield number, cells


def _find_header(
    head: list[tuple[int, str]], column: str
) -> tuple[int, str, list[str]]:
    """The header's line, separator and names; or else the likeliest header's.

    Lines above a header have fewer cells, so a row that holds the column's name
    as a value is not taken for it.
    """
    widest = dict.fromkeys(_SEPARATORS, 0)
    likeliest: tuple[int, str, list[str]] = (1, _NO_SEPARATOR, [])
    for (number, line), separator in product(head, _SEPARATORS):
        names = next(
            csv.reader([line[:_MAX_HEADER_CHARACTERS]], delimiter=separator), []
        )
        width = sum(bool(name.strip()) for name in names)
        if matching_names(names, column) and (width > widest[separator] or width == 1):
            return number, separator if len(names) > 1 else _NO_SEPARATOR, names
        widest[separator] = max(width, widest[separator])
        if len(names) > len(likeliest[2]):
            likeliest = number, separator, names
    return likeliest


def _rows(
    lines: Iterator[str], dialect: dict[str, Any], file: File, offset: int
) -> Records:
    number, size = offset + 1, 0

    def measured() -> Iterator[str]:
        """Quotes let one row run over any number of lines."""
        nonlocal size
        for line in lines:
            size += len(line)
            if size > MAX_RECORD_CHARACTERS + 1:
                raise ValueError(
                    f"{file}, line {number}: this row is over the limit of "
                    f"{MAX_RECORD_CHARACTERS:,} characters. Close its quotes, or "
                    "split it."
                )
            yield line

    reader = csv.reader(measured(), **dialect)
    try:
        for row in reader:
            if any(map(str.strip, row)):
                yield number, row
            number, size = offset + reader.line_num + 1, 0
    except csv.Error as error:
        raise ValueError(
            f"{file}, line {number}: this row is not CSV ({error}). Put a cell with "
            'quotes in it between quotes, and double its own: "a ""b"" c".'
        ) from None

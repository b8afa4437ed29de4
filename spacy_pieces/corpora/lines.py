"""Reads numbered lines of UTF-8, and the records of text and JSONL files."""

import io
import json
from collections.abc import Iterable, Iterator
from functools import partial
from typing import IO, Any

from .sources import File

MAX_RECORD_CHARACTERS = 10_000_000

#: Each record's line or row, counted from 1, and its value.
Records = Iterator[tuple[int, Any]]


def is_unicode(text: str) -> bool:
    """Whether `text` is free of lone surrogates, which no tokenizer takes."""
    try:
        text.encode()
    except UnicodeEncodeError:
        return False
    return True


def read_lines(stream: IO[bytes], file: File) -> Iterator[tuple[int, str]]:
    """Lines with their ends. Files that were joined have a BOM at any line's start."""
    # Bad bytes are let through, so that the error can name their line.
    reader = io.TextIOWrapper(stream, encoding="utf-8", errors="surrogateescape")
    lines = iter(partial(reader.readline, MAX_RECORD_CHARACTERS + 1), "")
    for number, line in enumerate(lines, start=1):
        if not (line.isascii() or is_unicode(line)):
            raise ValueError(
                f"{file}, line {number}: this is not UTF-8 text. Save the file "
                "as UTF-8, or name its format (--input-format)."
            )
        if len(line) > MAX_RECORD_CHARACTERS and line[-1] != "\n":
            raise ValueError(
                f"{file}, line {number}: this line is over the limit of "
                f"{MAX_RECORD_CHARACTERS:,} characters. Split it into several."
            )
        yield number, line.removeprefix("\ufeff")


def text_records(stream: IO[bytes], file: File) -> Records:
    """Every line that is not blank."""
    unsure = file.format is None
    for number, line in read_lines(stream, file):
        if line.strip():
            if unsure and _is_json_object(line):
                raise ValueError(
                    f"{file}, line {number}: this looks like JSONL. Name the format: "
                    "--input-format jsonl, or --input-format text."
                )
            unsure = False
            yield number, line.removesuffix("\n")


def _is_json_object(line: str) -> bool:
    try:
        return isinstance(json.loads(line), dict)
    except (ValueError, RecursionError):
        return False


def json_objects(stream: IO[bytes], file: File) -> Records:
    for number, line in read_lines(stream, file):
        if not line.strip():
            continue
        try:
            record = json.loads(line)
        except (ValueError, RecursionError) as error:
            reason = getattr(error, "msg", "too large or too deep")
            raise ValueError(
                f"{file}, line {number}: this is not JSON ({reason}). JSONL has one "
                "whole object a line: mend or remove this one."
            ) from None
        if not isinstance(record, dict):
            raise ValueError(
                f"{file}, line {number}: this is not a JSON object. Write one a "
                'line, such as {"text": "..."}.'
            )
        yield number, record


def matching_names(names: Iterable[str], column: str) -> list[str]:
    """`column` itself, or else names that differ from it by case and outer spaces."""
    wanted = column.strip().casefold()
    close = [name for name in names if name.strip().casefold() == wanted]
    return [name for name in close if name == column] or close


def choose_column(names: Iterable[str], column: str, place: str) -> str:
    names = list(names)
    matches = matching_names(names, column)
    if len(matches) != 1:
        listed = ", ".join(repr(name[:30]) for name in names[:10]) or "nothing"
        raise ValueError(
            f"{place}: there is {'more than one' if matches else 'no'} {column!r} "
            f"among {listed}. Rename one, or choose another (--column)."
        )
    return matches[0]

"""Reads the records of text and JSONL files."""

import json
from collections.abc import Iterator
from typing import IO, Any

from ..files import numbered_lines
from .streams import File

#: Each record's line or row, counted from 1, and its value.
Records = Iterator[tuple[int, Any]]


def corpus_lines(stream: IO[bytes], file: File) -> Iterator[tuple[int, str]]:
    """Files that were joined have a BOM at any line's start."""
    for number, line in numbered_lines(stream, file, file.line_limit):
        yield number, line.removeprefix("\ufeff")


def text_records(stream: IO[bytes], file: File) -> Records:
    """Every line that is not blank."""
    unsure = file.format is None
    for number, line in corpus_lines(stream, file):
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
    for number, line in corpus_lines(stream, file):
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

"""Finds a corpus's files, and tells their formats."""

import os
from collections.abc import Iterator
from contextlib import AbstractContextManager
from pathlib import Path
from typing import IO

from ..files import STANDARD_STREAM
from ..settings import check_choice
from .streams import File, open_stream

FORMATS = ("text", "jsonl", "csv", "parquet", "spacy")
_SUFFIXES = {
    ".txt": "text",
    ".text": "text",
    ".jsonl": "jsonl",
    ".ndjson": "jsonl",
    ".csv": "csv",
    ".tsv": "csv",
    ".parquet": "parquet",
    ".spacy": "spacy",
}


def format_of(path: Path) -> str | None:
    """The format that a file's name stands for, packed with gzip or not."""
    return _SUFFIXES.get(Path(path.name.lower().removesuffix(".gz")).suffix)


def is_packed(path: Path) -> bool:
    return path.suffix.lower() == ".gz"


class Corpus:
    """A file, a folder of files or `"-"` for standard input, and how to read it.

    column: The field or column to read from JSONL, CSV and parquet.
    format: One of `FORMATS`. By default each file's name tells.
    """

    def __init__(
        self, path: str | Path, *, column: str | None = None, format: str | None = None
    ) -> None:
        if format is not None:
            check_choice("format", format, FORMATS)
        self.column = column
        self.files = _find_files(path, format)
        #: How many bytes have been read.
        self.position = 0

    @property
    def paths(self) -> list[Path]:
        return [file.path for file in self.files if file.path]

    @property
    def size(self) -> int | None:
        """Bytes on disk, or None for a stream."""
        paths = [path for path in self.paths if path.is_file()]
        return sum(path.stat().st_size for path in paths) if paths else None

    def open(self, file: File) -> AbstractContextManager[IO[bytes]]:
        packed = file.path is not None and is_packed(file.path)
        return open_stream(file, packed, self._advance)

    def _advance(self, count: int) -> None:
        self.position += count


Source = Corpus | str | Path


def as_corpus(source: Source) -> Corpus:
    return source if isinstance(source, Corpus) else Corpus(source)


def _find_files(source: str | Path, format: str | None) -> list[File]:
    if str(source) == STANDARD_STREAM:
        return [File(None, format)]
    path = Path(source).expanduser()
    if source == "" or not path.exists():
        raise FileNotFoundError(
            f"There is no file or folder '{source}'. Check the corpus's path."
        )
    if path.is_dir():
        return _files_in(path, format)
    if path.suffix and not (format or format_of(path)):
        raise ValueError(
            f"The name of '{path}' does not tell its format. End it in one of "
            f"{', '.join(_SUFFIXES)}, or name the format (--input-format)."
        )
    return [File(path, format or format_of(path))]


def _files_in(folder: Path, format: str | None) -> list[File]:
    """Those whose names tell a format; failing that, all, in the format given."""
    files = [File(path, format_of(path)) for path in _walk(folder)]
    chosen = [file for file in files if file.format and format in (None, file.format)]
    if format and not chosen:
        chosen = [File(file.path, format) for file in files]
    if not chosen:
        raise FileNotFoundError(
            f"The folder '{folder}' has no file that ends in {', '.join(_SUFFIXES)}. "
            "Check the path, or name its files' format (--input-format)."
        )
    return chosen


def _walk(folder: Path, above: frozenset[str] = frozenset()) -> Iterator[Path]:
    """Files in order of name, less hidden ones. Links are followed, but not loops."""
    real = os.path.realpath(folder)
    if real in above:
        return
    for path in sorted(folder.iterdir()):
        if path.name.startswith((".", "~$")):
            continue
        if path.is_dir():
            yield from _walk(path, above | {real})
        else:
            yield path

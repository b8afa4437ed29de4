"""Reading and writing users' files, with errors that name the file and the remedy."""

import io
import json
import tempfile
from collections.abc import Iterator
from contextlib import contextmanager
from functools import partial
from itertools import islice
from pathlib import Path
from typing import IO, Any

from .limits import MAX_FILE_BYTES, MAX_ID, MAX_RECORD_CHARACTERS

STANDARD_STREAM = "-"
_LFS_HEADER = b"version https://git-lfs.github.com/spec/"
# What a crash or an unfinished download leaves in place of a file's end.
_NEVER_WRITTEN = "\0" * 16
_NOT_DAMAGE = (ImportError, MemoryError, FileNotFoundError, PermissionError)


@contextmanager
def reading(name: object, kind: str) -> Iterator[None]:
    """Turn whatever a library raises over bad data into a ValueError.

    name: The file, as messages call it.
    kind: What it should be, such as "a tokenizer.json".
    """
    try:
        yield
    except BaseException as error:
        # A Rust library's panic is no Exception, and its class can't be imported.
        failed = isinstance(error, Exception) or "Panic" in type(error).__name__
        if not failed or isinstance(error, _NOT_DAMAGE):
            raise
        cause = repr(error) if isinstance(error, LookupError) else str(error).strip()
        raise ValueError(
            f"{name} is damaged or cut off, or is not {kind} "
            f"({cause or type(error).__name__:.400}). Check that it is the right one, "
            "or copy it again."
        ) from error


def check_file(path: str | Path) -> Path:
    """Refuse a path that cannot be a vocabulary or settings file."""
    path = Path(path).expanduser()
    if path.is_dir():
        raise IsADirectoryError(f"'{path}' is a folder. Give the path of a file in it.")
    if not path.is_file():
        raise FileNotFoundError(f"There is no file '{path}'. Check the path.")
    size = path.stat().st_size
    if size == 0:
        raise ValueError(f"'{path}' is empty. Download or save it again.")
    if size > MAX_FILE_BYTES:
        raise ValueError(
            f"'{path}' is over the limit of {MAX_FILE_BYTES >> 20} MB for a "
            "vocabulary file. Check that it is the right file."
        )
    refuse_lfs_pointer(path)
    return path


def refuse_lfs_pointer(path: Path) -> None:
    with path.open("rb") as file:
        if file.read(len(_LFS_HEADER)) == _LFS_HEADER:
            raise ValueError(
                f"'{path}' is a Git LFS pointer, not the file itself. "
                "Run `git lfs pull` in its repository."
            )


def is_unicode(text: str) -> bool:
    """Whether `text` is free of lone surrogates, which no tokenizer takes."""
    try:
        text.encode()
    except UnicodeEncodeError:
        return False
    return True


def numbered_lines(
    stream: IO[bytes], name: object, limit: int = MAX_RECORD_CHARACTERS
) -> Iterator[tuple[int, str]]:
    """Lines with their ends, counted from 1. U+2028 and U+0085 end no line."""
    # Bad bytes are let through, so that the error can name their line.
    reader = io.TextIOWrapper(stream, encoding="utf-8-sig", errors="surrogateescape")
    lines = iter(partial(reader.readline, limit + 1), "")
    for number, line in enumerate(lines, start=1):
        if not (line.isascii() or is_unicode(line)):
            problem = (
                "this is not UTF-8 text, or is cut off. Check that the file is of "
                "the right kind, and save it as UTF-8."
            )
        elif _NEVER_WRITTEN in line:
            problem = "a run of zero bytes: the file is damaged. Copy it again."
        elif len(line) > limit and line[-1] != "\n":
            problem = f"this line is over the limit of {limit:,} characters. Split it."
        else:
            yield number, line
            continue
        raise ValueError(f"{name}, line {number}: {problem}")


def read_lines(path: str | Path) -> list[str]:
    """A vocabulary file's lines, less empty ones at the end."""
    with check_file(path).open("rb") as stream:
        numbered = islice(numbered_lines(stream, f"'{path}'"), MAX_ID + 1)
        lines = [line.removesuffix("\n") for _, line in numbered]
    if len(lines) > MAX_ID:
        raise ValueError(
            f"'{path}' is over the limit of {MAX_ID:,} lines for a vocabulary file. "
            "Check that it is the right file."
        )
    while len(lines) > 1 and not lines[-1]:
        lines.pop()
    return lines


def read_text(path: str | Path) -> str:
    file = check_file(path)
    with reading(f"'{path}'", "UTF-8 text"):
        return file.read_text(encoding="utf-8-sig")


def read_json_object(path: str | Path) -> dict[str, Any]:
    text = read_text(path)
    with reading(f"'{path}'", "JSON"):
        value = json.loads(text)
    if not isinstance(value, dict):
        raise ValueError(
            f"'{path}' holds no JSON object. Check that it is the right file."
        )
    return value


def output_path(path: str | Path) -> Path:
    path = Path(path).expanduser()
    if not path.parent.is_dir():
        raise FileNotFoundError(f"There is no folder '{path.parent}'. Make it first.")
    return path


@contextmanager
def replacing(path: str | Path) -> Iterator[Path]:
    """A temporary name to write to, renamed to `path` only if the block succeeds."""
    path = output_path(path)
    with tempfile.TemporaryDirectory(dir=path.parent, prefix=".writing-") as folder:
        temporary = Path(folder, path.name)
        yield temporary
        temporary.replace(path)

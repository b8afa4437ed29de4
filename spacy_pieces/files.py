"""Reading and writing users' files, with errors that name the file and the remedy."""

import json
import tempfile
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import Any

MAX_FILE_BYTES = 512 * 2**20
_LFS_HEADER = b"version https://git-lfs.github.com/spec/"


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


def read_text(path: str | Path) -> str:
    try:
        text = check_file(path).read_text(encoding="utf-8-sig")
    except UnicodeDecodeError as error:
        raise ValueError(
            f"'{path}' is not UTF-8 text, or is cut off (at byte {error.start}). "
            "Check that it is the right file, and save it as UTF-8."
        ) from None
    return text


def read_lines(path: str | Path) -> list[str]:
    """Lines, less blank ones at the end. U+2028 and U+0085 end no line."""
    return read_text(path).rstrip("\n").split("\n")


def read_json_object(path: str | Path) -> dict[str, Any]:
    try:
        value = json.loads(read_text(path))
    except (json.JSONDecodeError, RecursionError) as error:
        raise ValueError(
            f"'{path}' is cut off or is not JSON ({error}). Check that it is the "
            "right file, or download it again."
        ) from None
    if not isinstance(value, dict):
        raise ValueError(
            f"'{path}' holds no JSON object. Check that it is the right file."
        )
    return value


@contextmanager
def replacing(path: str | Path) -> Iterator[Path]:
    """A temporary name to write to, renamed to `path` only if the block succeeds."""
    path = Path(path)
    with tempfile.TemporaryDirectory(dir=path.parent, prefix=".writing-") as folder:
        temporary = Path(folder, path.name)
        yield temporary
        temporary.replace(path)

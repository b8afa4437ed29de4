"""Checks and writes the files that a command is told to make."""

import sys
from collections.abc import Iterable
from pathlib import Path

from .files import STANDARD_STREAM, output_path, replacing


def check_output(
    path: str | Path, *, force: bool, inputs: Iterable[str | Path] = ()
) -> None:
    """Refuse, before any work, a file that can't be written or would lose data."""
    path = output_path(path)
    if not path.exists():
        return
    if not path.is_file():
        raise FileExistsError(f"'{path}' is not a plain file. Choose another name.")
    others = (Path(other).expanduser() for other in inputs)
    if any(other.exists() and path.samefile(other) for other in others):
        raise FileExistsError(f"'{path}' is also an input. Choose another name.")
    if not force:
        raise FileExistsError(f"'{path}' exists. To replace it, add --force.")


def check_output_folder(path: str | Path) -> None:
    """A folder is never replaced: there is no telling what else it holds."""
    path = output_path(path)
    if path.exists() and (not path.is_dir() or any(path.iterdir())):
        raise FileExistsError(
            f"'{path}' is not an empty folder. Remove it, or choose another name."
        )


def write_lines(target: str | Path, lines: Iterable[str]) -> None:
    """As UTF-8, to a file that appears once it is whole, or to `"-"`."""
    data = (f"{line}\n".encode() for line in lines)
    if str(target) == STANDARD_STREAM:
        sys.stdout.buffer.writelines(data)
        sys.stdout.buffer.flush()
        return
    path = Path(target).expanduser().resolve()
    with replacing(path) as temporary, temporary.open("wb") as stream:
        stream.writelines(data)

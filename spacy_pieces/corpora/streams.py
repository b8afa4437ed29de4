"""Opens one of a corpus's files as a stream of bytes."""

import gzip
import io
import os
import sys
import tempfile
import zlib
from collections.abc import Callable, Iterator
from contextlib import ExitStack, contextmanager
from pathlib import Path
from typing import IO, Any, NamedTuple

from ..files import refuse_lfs_pointer
from ..limits import MAX_RECORD_CHARACTERS, check_unpacked

_BUFFER_BYTES = 2**16


class File(NamedTuple):
    path: Path | None  # None for standard input
    format: str | None  # None where neither the name nor the user says
    line_limit: int = MAX_RECORD_CHARACTERS

    def __str__(self) -> str:
        return f"'{self.path}'" if self.path else "standard input"


@contextmanager
def open_stream(
    file: File, packed: bool, on_read: Callable[[int], None]
) -> Iterator[IO[bytes]]:
    """The unpacked bytes. Those of a parquet file are seekable.

    packed: Whether the file is gzip.
    on_read: Gets the size of each block as it is on disk.
    """
    with ExitStack() as stack:
        stream: Any
        if file.path is None:
            stream = sys.stdin.buffer
        else:
            stream = stack.enter_context(file.path.open("rb"))
            if file.path.is_file():
                refuse_lfs_pointer(file.path)
        counted = _Counted(stream, on_read)
        stream = io.BufferedReader(counted, _BUFFER_BYTES)
        if packed:
            stream = stack.enter_context(gzip.open(stream))
        try:
            if file.format in ("parquet", "spacy") and (
                packed or not stream.seekable()
            ):
                copy = stack.enter_context(tempfile.TemporaryFile())
                while copy.write(stream.read(_BUFFER_BYTES)):
                    check_unpacked(file, copy.tell(), counted.total)
                copy.seek(0)
                stream = copy
            yield stream
        except (gzip.BadGzipFile, EOFError, zlib.error) as error:
            raise ValueError(
                f"{file} is cut off or is not gzip ({error}). Copy it again."
            ) from None


class _Counted(io.RawIOBase):
    """Counts what is read. Closing it leaves the stream open."""

    def __init__(self, stream: Any, on_read: Callable[[int], None]) -> None:
        self._stream, self._on_read = stream, on_read
        self.total = 0

    def readable(self) -> bool:
        return True

    def seekable(self) -> bool:
        return bool(self._stream.seekable())

    def seek(self, offset: int, whence: int = os.SEEK_SET) -> int:
        return int(self._stream.seek(offset, whence))

    def readinto(self, buffer: Any) -> int:
        count: int = self._stream.readinto1(buffer)
        self.total += count
        self._on_read(count)
        return count

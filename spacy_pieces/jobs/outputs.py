"""Where an encoded corpus goes, and where its parts wait until all are there."""

import os
import shutil
import sys
import zlib
from collections.abc import Iterable, Iterator
from contextlib import contextmanager
from pathlib import Path

from filelock import FileLock, Timeout

from ..corpora import Corpus
from ..corpora.sources import format_of, is_packed
from ..files import STANDARD_STREAM
from ..outputs import check_output, check_output_folder
from .formats import OUTPUT_FORMATS, groups, join_parts

# Of parts, for each file in a folder. A .spacy file is built in memory.
FILE_BYTES = {"parquet": 256 * 2**20, "jsonl": 256 * 2**20, "spacy": 4 * 2**20}
_LOCK_SECONDS = 5


class Output:
    """A file, a folder of files (a name with no format's suffix) or `"-"`."""

    def __init__(
        self, target: str | Path, format: str | None, corpus: Corpus, force: bool
    ) -> None:
        self._path = None if str(target) == STANDARD_STREAM else Path(target)
        named = format_of(self._path) if self._path else "jsonl"
        self.format = format or named or ""
        packed = self._path is not None and is_packed(self._path)
        if self.format not in OUTPUT_FORMATS or packed:
            raise ValueError(
                "End the output's name in .parquet, .jsonl or .spacy. For a folder of "
                f"files, name their format (--format): {', '.join(OUTPUT_FORMATS)}."
            )
        if named not in (None, self.format):
            raise ValueError(
                f"The output '{target}' takes {named}, not {self.format}. "
                f"Give a name that ends in .{self.format}."
            )
        self._is_folder = named is None
        self._work: Path | None = None
        self._saved: dict[str, Path] = {}
        if self._path:
            self._path = self._path.expanduser().resolve()
            if self._is_folder:
                check_output_folder(self._path)
            else:
                check_output(self._path, force=force, inputs=corpus.paths)
            self._work = self._path.with_name(f".{self._path.name}.unfinished")

    @contextmanager
    def reserved(self) -> Iterator[None]:
        """Keep other runs out. Parts outlive a failure, for the next run to use."""
        if self._work is None:
            yield
            return
        self._work.mkdir(exist_ok=True)
        try:
            lock = FileLock(self._work / "lock").acquire(_LOCK_SECONDS)
        except Timeout:
            raise BlockingIOError(
                f"Another run is writing '{self._path}'. Wait for it, or stop it."
            ) from None
        self._saved = {path.stem: path for path in self._work.glob("*.part")}
        finished = False
        try:
            with lock:
                yield
            finished = True
        finally:
            if finished or not any(self._work.glob("*.part")):
                shutil.rmtree(self._work, ignore_errors=True)

    def saved_part(self, key: str) -> bytes | None:
        """A part that an earlier run saved whole."""
        data = self._saved[key].read_bytes() if key in self._saved else b""
        return data[4:] if data[:4] == _checksum(data[4:]) else None

    def save_part(self, key: str, part: bytes) -> None:
        if self._work:
            (self._work / f"{key}.part").write_bytes(_checksum(part) + part)

    def write(self, parts: Iterable[bytes]) -> None:
        """Nothing has the output's name, or its suffix, until it is whole."""
        if self._work is None or self._path is None:
            join_parts(self.format, parts, sys.stdout.buffer)
            sys.stdout.buffer.flush()
            return
        drafts = self._work / "drafts"
        shutil.rmtree(drafts, ignore_errors=True)
        drafts.mkdir()
        files = groups(parts, FILE_BYTES[self.format]) if self._is_folder else [parts]
        for number, file_parts in enumerate(files):
            with (drafts / f"{number:06}").open("wb") as stream:
                join_parts(self.format, file_parts, stream)
                stream.flush()
                os.fsync(stream.fileno())
        if not self._is_folder:
            next(drafts.iterdir()).replace(self._path)
            return
        for draft in list(drafts.iterdir()):
            draft.rename(draft.with_suffix(f".{self.format}"))
        if self._path.exists():
            self._path.rmdir()
        drafts.rename(self._path)


def _checksum(part: bytes) -> bytes:
    return zlib.crc32(part).to_bytes(4, "little")

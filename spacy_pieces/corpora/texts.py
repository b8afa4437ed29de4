"""A corpus's texts, one by one or in shards."""

import hashlib
from collections.abc import Iterator
from dataclasses import dataclass, field
from typing import Any

import srsly
from spacy.tokens import Doc

from ..files import is_unicode
from ..limits import MAX_RECORD_CHARACTERS
from .docbins import read_docs
from .records import place, read_records
from .sources import Corpus, Source, as_corpus
from .streams import File

SHARD_CHARACTERS = 500_000
# Counted for each text, so that a shard of empty texts ends too.
_TEXT_OVERHEAD = 16


@dataclass
class Shard:
    """Texts that follow each other in a corpus, or one whole .spacy file."""

    texts: list[str] = field(default_factory=list)
    files: list[File] = field(default_factory=list)
    numbers: list[int] = field(default_factory=list)
    docbin: bytes | None = None

    def docs(self) -> Iterator[Doc]:
        """The docs of a .spacy file, with their own tokens."""
        if self.docbin is not None:
            yield from read_docs(self.docbin, self.files[0])

    def place(self, index: int) -> str:
        if not self.files:
            return f"Text {index + 1}"
        return place(self.files[index], self.numbers[index])

    def digest(self) -> str:
        """The same for the same content, wherever it was read."""
        content = srsly.msgpack_dumps([self.texts, self.docbin])
        return hashlib.sha256(content).hexdigest()


def read_texts(
    source: Source, *, column: str | None = None, format: str | None = None
) -> Iterator[str]:
    """Stream the texts of a file, of a folder's files or of standard input (`"-"`).

    A text is a line that is not blank, a row's `column` (by default `text`) or a
    doc. A missing value is an empty text. A bad record raises a ValueError that
    names its file and line.
    """
    if not isinstance(source, Corpus):
        source = Corpus(source, column=column, format=format)
    return (text for file in source.files for _, text in _texts(source, file))


def read_shards(source: Source, characters: int = SHARD_CHARACTERS) -> Iterator[Shard]:
    """Cut a corpus into shards, at places that depend on its texts alone."""
    corpus = as_corpus(source)
    shard, size = Shard(), 0
    for file in corpus.files:
        if file.format == "spacy":
            if shard.texts:
                yield shard
                shard, size = Shard(), 0
            with corpus.open(file) as stream:
                data = stream.read()
            yield Shard(files=[file], numbers=[1], docbin=data)
            continue
        for number, text in _texts(corpus, file):
            shard.texts.append(text)
            shard.files.append(file)
            shard.numbers.append(number)
            size += len(text) + _TEXT_OVERHEAD
            if size >= characters:
                yield shard
                shard, size = Shard(), 0
    if shard.texts:
        yield shard


def _texts(corpus: Corpus, file: File) -> Iterator[tuple[int, str]]:
    plain = file.format in (None, "text")
    if corpus.column and file.format is None:
        raise ValueError(
            f"A column was chosen, but not the format of {file}. "
            "Name that too (--input-format)."
        )
    with corpus.open(file) as stream:
        for number, value, _ in read_records(stream, file, corpus.column or "text"):
            yield number, value if plain else _as_text(value, file, number)


def _as_text(value: Any, file: File, number: int) -> str:
    if isinstance(value, Doc):
        return value.text
    if value is None or value != value:  # JSON from Python has NaN for a missing value
        return ""
    if not isinstance(value, str):
        problem = f"{value!r:.40} is not text. Mend it, or choose another --column."
    elif len(value) > MAX_RECORD_CHARACTERS:
        problem = f"over the limit of {MAX_RECORD_CHARACTERS:,} characters. Split it."
    elif not (value.isascii() or is_unicode(value)):
        problem = "the text has half a character (a lone surrogate). Remove that."
    else:
        return value
    raise ValueError(f"{place(file, number)}: {problem}")

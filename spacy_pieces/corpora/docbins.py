"""Reads .spacy files, which can only be read whole."""

import zlib
from collections.abc import Iterator

from spacy.attrs import LENGTH
from spacy.tokens import Doc, DocBin
from spacy.vocab import Vocab

from ..files import reading
from ..limits import MAX_RECORD_CHARACTERS, check_unpacked

_KIND = "a .spacy file"
_STEP_BYTES = 2**14  # zlib unpacks these to 17 MB at most


def read_docs(data: bytes, name: object) -> Iterator[Doc]:
    for unpacked in _unpacked_sizes(data, name):
        check_unpacked(name, unpacked, len(data))
    for number, doc in enumerate(_docs(data, name), start=1):
        if doc.to_array([LENGTH]).sum() > MAX_RECORD_CHARACTERS:
            raise ValueError(
                f"{name}, doc {number}: over the limit of {MAX_RECORD_CHARACTERS:,} "
                "characters. Split it."
            )
        yield doc


def _unpacked_sizes(data: bytes, name: object) -> Iterator[int]:
    """A running total. Nothing that is unpacked is kept."""
    unpacker, total = zlib.decompressobj(), 0
    with reading(name, _KIND):
        for start in range(0, len(data), _STEP_BYTES):
            total += len(unpacker.decompress(data[start : start + _STEP_BYTES]))
            if unpacker.unused_data:  # spaCy would drop it without a word
                raise ValueError("it goes on past its end, as joined files do")
            yield total


def _docs(data: bytes, name: object) -> Iterator[Doc]:
    with reading(name, _KIND):
        yield from DocBin().from_bytes(data).get_docs(Vocab())

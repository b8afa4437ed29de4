"""Reads .spacy files, which can only be read whole."""

from collections.abc import Iterator

from spacy.tokens import Doc, DocBin
from spacy.vocab import Vocab


def read_docs(data: bytes, name: str) -> Iterator[Doc]:
    try:
        yield from DocBin().from_bytes(data).get_docs(Vocab())
    except (ValueError, KeyError, TypeError, IndexError):
        raise ValueError(
            f"{name} is damaged, cut off or not a .spacy file. Save it again with "
            "DocBin.to_disk."
        ) from None

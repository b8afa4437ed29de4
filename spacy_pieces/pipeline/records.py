"""Records in `Doc.user_data` that know which tokens they were made for."""

import struct
from collections.abc import Sequence
from typing import Any

import numpy as np
from spacy.attrs import IDX, ORTH, SPACY
from spacy.tokens import Doc

from ..versions import newer_format

_ATTRS = [ORTH, IDX, SPACY]
_BY_PLACE, _BY_SPACE = 0x9E3779B1, 0x85EBCA77
_WEIGHTS = np.array([1, _BY_PLACE, _BY_SPACE], dtype=np.uint64)
_UINT32 = np.dtype("<u4")
_CHECKSUM = struct.Struct("<I")


def _checksums(tokens: np.ndarray) -> bytes:
    """Four bytes a token, from its text, its place and the space after it."""
    return tokens.dot(_WEIGHTS).astype(_UINT32).tobytes()


class RecordStore:
    """Writes and reads one kind of record, made of values that msgpack can store.

    name: The record's name in `user_data`.
    version: Its format version.
    remedy: What to do when a doc has no valid record.
    """

    def __init__(self, name: str, version: int, remedy: str) -> None:
        self._key = ("._.", name, None, None)
        self._version = version
        self._remedy = remedy

    def write(
        self, doc: Doc, fields: Sequence[Any], tokens: np.ndarray | None = None
    ) -> None:
        """tokens: `token_array(doc)`, if the caller has it."""
        checksums = _checksums(token_array(doc) if tokens is None else tokens)
        doc.user_data[self._key] = (self._version, checksums, *fields)  # type: ignore[index]

    def read(self, doc: Doc, start: int, end: int) -> Sequence[Any]:
        """The fields, if they still hold for the tokens from `start` to `end`."""
        record = doc.user_data.get(self._key)  # type: ignore[call-overload]
        if record is None:
            raise ValueError(f"This Doc has no pieces. {self._remedy}")
        try:
            newer = record[0] > self._version
            holds = newer or _still_holds(doc, record[1], start, end)
        except (LookupError, TypeError):
            raise ValueError(
                f"This Doc's record of pieces is damaged. {self._remedy}"
            ) from None
        if newer:
            raise newer_format("This Doc's record of pieces", record[0])
        if not holds:
            raise ValueError(
                f"This Doc's tokens changed after it got its pieces. {self._remedy}"
            )
        fields: Sequence[Any] = record[2:]
        return fields


def token_array(doc: Doc) -> np.ndarray:
    """(n_tokens, 3): each token's hash, first character and trailing space."""
    return doc.to_array(_ATTRS)


def _still_holds(doc: Doc, checksums: bytes, start: int, end: int) -> bool:
    """Takes time in proportion to the tokens asked for, not to the doc."""
    if len(checksums) != 4 * len(doc):
        return False
    if end - start > 6 + len(doc) // 16:
        return checksums[4 * start : 4 * end] == _checksums(token_array(doc)[start:end])
    for index in range(start, end):
        token = doc[index]
        total = token.orth + token.idx * _BY_PLACE + len(token.whitespace_) * _BY_SPACE
        if (total & 0xFFFFFFFF,) != _CHECKSUM.unpack_from(checksums, 4 * index):
            return False
    return True

"""Encodes plain strings word by word, and segments each distinct word once."""

from array import array
from collections.abc import Callable, Iterable, Mapping, Sequence

import numpy as np

from ..ragged import Ints
from .base import PLAIN
from .direct import Encode
from .memo import Memo

# Words that are longer on average, as in Japanese, will not come again.
_MOST_BYTES_A_WORD = 20
_ID_BYTES = array("i").itemsize


class WordCache:
    """Safe to share between threads.

    cut: Cuts a text where that changes no piece, and drops a space at each cut.
    first, later: The ids of a text's first word, and of a word after a space.
    marks: The ids of the vocabulary's `trailing_marks`.
    encode_whole: The ids of each of several texts.
    """

    def __init__(
        self,
        cut: Callable[[str], list[str]],
        first: Encode,
        later: Encode,
        marks: Mapping[str, list[int]],
        encode_whole: Callable[[list[str]], Iterable[list[int]]],
    ) -> None:
        self._cut, self._encode_whole = cut, encode_whole
        self._later = _remembering(later, marks)
        self._first = self._later if first is later else _remembering(first, marks)

    def encode(self, texts: Sequence[str]) -> tuple[Ints, Ints]:
        """As `Vocabulary.encode`."""
        cut, first, later = self._cut, self._first, self._later
        rows: list[bytes] = []
        whole = []
        for text in texts:
            words = cut(text)
            size = len(text) if text.isascii() else len(text.encode())
            if size > _MOST_BYTES_A_WORD * len(words):
                whole.append(len(rows))
                rows.append(b"")
            else:
                rows.append(first(words.pop(0)) + b"".join(map(later, words)))
        if whole:
            encoded = self._encode_whole([texts[index] for index in whole])
            for index, ids in zip(whole, encoded, strict=True):
                rows[index] = _packed(ids)
        counts = np.array([len(row) // _ID_BYTES for row in rows], dtype=np.intp)
        return np.frombuffer(bytearray().join(rows), dtype=np.int32), counts


def _remembering(
    encode: Encode, marks: Mapping[str, list[int]]
) -> Callable[[str], bytes]:
    def packed_ids(word: str) -> bytes:
        if word[-1:] in marks and word[-2:-1] in PLAIN:
            return known(word[:-1]) + _packed(marks[word[-1]])
        return _packed(encode(word))

    known: Callable[[str], bytes] = Memo(packed_ids).__getitem__
    return known


def _packed(ids: list[int]) -> bytes:
    return array("i", ids).tobytes()

"""A batch of docs as flat arrays, with a row for every token and marker."""

from bisect import bisect_right
from collections.abc import Sequence

import numpy as np
from spacy.attrs import ORTH, SPACY
from spacy.tokens import Doc, Span, Token

from ..ragged import Bools, Ints
from ..vocabularies import Start

Tokens = Doc | Span | Sequence[Token]

GLUED, SPACED, TEXT, CONTINUED = map(int, Start)  # numpy is slow to read an enum
# Stand-ins for the hashes of the marker rows.
OPENING, CLOSING = 0x1F3D5B79A1C3E507, 0x2E4C6A8890B2D4F6
_ATTRS = [ORTH, SPACY]
# A row's SPACY is the next row's `Start`.
_HEAD = np.array([[0, TEXT], [OPENING, TEXT]], dtype=np.uint64)
_TAIL = np.array([[CLOSING, TEXT]], dtype=np.uint64)
_SEAM = np.concatenate([_TAIL, _HEAD[1:]])
# Sets apart a doc's last token when a space follows, which is then its own.
_ENDS_IN_SPACE = np.uint64(0x6A09E667F3BCC908)


class Batch:
    """hashes: Each row's text, as spaCy hashes it.
    starts: Each row's `Start`.
    keys, rows: Each row's key and its row in the table, once a cache has set them.
    bounds: The first row of each doc, and then the number of rows.
    """

    __slots__ = ("bounds", "docs", "hashes", "keys", "rows", "starts")
    keys: Ints
    rows: Ints

    def __init__(self, docs: Sequence[Tokens]) -> None:
        self.docs = docs
        self.bounds = bounds = [0]
        parts: list[np.ndarray] = [_HEAD]
        for doc in docs:
            array = doc.to_array(_ATTRS) if isinstance(doc, Doc) else _to_array(doc)
            n_tokens = len(array)
            if n_tokens and array.item(-1, 1):
                array[-1, 0] ^= _ENDS_IN_SPACE
            parts += (array, _SEAM)
            bounds.append(bounds[-1] + n_tokens + 2)
        parts[-1] = _TAIL
        flat = np.concatenate(parts).view(np.int64)
        self.hashes = flat[1:, 0]
        self.starts = flat[:-1, 1]

    def follows_token(self) -> Bools:
        """Whether each row is a token's, and so is the row before."""
        return (self.starts != TEXT) & (self.hashes != CLOSING)

    def token(self, row: int) -> tuple[str, bool]:
        """A token's text, and whether it ends its doc with a space after it."""
        bounds = self.bounds
        doc = bisect_right(bounds, row) - 1
        text = self.docs[doc][row - bounds[doc] - 1].orth_
        return text, row + 2 == bounds[doc + 1] and self.starts.item(row + 1) == SPACED

    def run(self, first: int, stop: int) -> tuple[str, list[int], list[int]]:
        """The text of some rows' tokens, and where each starts and ends in it."""
        doc = bisect_right(self.bounds, first) - 1
        tokens, offset = self.docs[doc], self.bounds[doc] + 1
        parts, starts, ends, end, start_of = [], [], [], 0, self.starts.item
        for row in range(first, stop):
            if end and start_of(row) == SPACED:
                parts.append(" ")
                end += 1
            parts.append(word := tokens[row - offset].orth_)
            starts.append(end)
            ends.append(end := end + len(word))
        if stop + 1 == self.bounds[doc + 1] and start_of(stop) == SPACED:
            parts.append(" ")
        return "".join(parts), starts, ends


def _to_array(tokens: Span | Sequence[Token]) -> np.ndarray:
    """Where a list skips tokens of its doc, a space stands for them."""
    if not isinstance(tokens, Span | list | tuple) or not all(
        isinstance(token, Token) for token in tokens
    ):
        raise TypeError(
            "A piece encoder takes a list of Docs, of Spans, of lists of Tokens or of "
            f"strings, but its list holds a {type(tokens).__name__}. "
            "To encode one doc, pass [doc]."
        )
    rows = [(token.orth, bool(token.whitespace_), token.i) for token in tokens]
    array = np.array(rows, dtype=np.uint64).reshape(-1, 3)
    array[:-1, 1] |= array[1:, 2] != array[:-1, 2] + np.uint64(1)
    if isinstance(tokens, Span):
        array[-1:, 1] = 0  # as in `Span.text`
    return array[:, :2]

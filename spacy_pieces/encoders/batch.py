"""A batch of docs as flat arrays, with a row for every token and marker."""

from collections.abc import Sequence

import numpy as np
from spacy.attrs import ORTH, SPACY
from spacy.tokens import Doc, Span, Token

from ..ragged import Bools, Ints
from ..vocabularies import Start

Tokens = Doc | Span | Sequence[Token]

# Stand-ins for the hashes of the marker rows.
OPENING, CLOSING = 0x1F3D5B79A1C3E507, 0x2E4C6A8890B2D4F6
_ATTRS = [ORTH, SPACY]
# A row's SPACY is the next row's `Start`.
_HEAD = np.array([[0, 0], [OPENING, Start.TEXT]], dtype=np.uint64)
_TAIL = np.array([[CLOSING, 0]], dtype=np.uint64)
_SEAM = np.concatenate([_TAIL, _HEAD[1:]])
# Sets apart a doc's last token when a space follows, which is then its own.
_ENDS_IN_SPACE = np.uint64(0x6A09E667F3BCC908)


class Batch:
    """hashes: Each row's text, as spaCy hashes it.
    starts: Each row's `Start`.
    bounds: The first row of each doc, and then the number of rows.
    """

    __slots__ = ("bounds", "docs", "hashes", "starts")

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

    def read(self, rows: Ints) -> tuple[list[str], Bools, Bools]:
        """Some tokens' texts, whether a space follows, and whether the doc ends."""
        bounds = np.array(self.bounds)
        owners = bounds.searchsorted(rows, side="right") - 1
        indices = rows - bounds.take(owners) - 1
        docs = self.docs
        places = zip(owners.tolist(), indices.tolist(), strict=True)
        texts = [docs[owner][index].text for owner, index in places]
        spaced = self.starts.take(rows + 1) == Start.SPACED
        return texts, spaced, bounds.take(owners + 1) == rows + 2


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

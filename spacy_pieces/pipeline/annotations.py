"""`._.pieces`, `._.piece_ids` and `._.piece_offsets` on Doc, Span and Token."""

import struct
from collections.abc import Callable, Sequence
from itertools import pairwise

import numpy as np
from spacy.tokens import Doc, Span, Token

from ..encoders import Encoded
from .records import RecordStore, token_array

# Fields: the piece strings; an id, start and end a piece; where each token's
# pieces start, and then their number. Numbers are little-endian int32. Markers
# are stored, but are no token's.
_RECORDS = RecordStore(
    "pieces_record",
    version=1,
    remedy='Run the `pieces` component on it again: nlp.get_pipe("pieces")(doc).',
)
_INT32 = np.dtype("<i4")
_BOUND = struct.Struct("<i")
_PIECE = struct.Struct("<3i")


class Pieces(list[str]):
    """A list of piece strings, with their `ids` and `offsets` beside them."""

    _numbers = b""  # set by `get_pieces`: an `__init__` would double its cost

    @property
    def ids(self) -> list[int]:
        return [id_ for id_, _, _ in _PIECE.iter_unpack(self._numbers)]

    @property
    def offsets(self) -> list[tuple[int, int]]:
        """Each piece's start and end, as characters of `doc.text`."""
        return [(start, end) for _, start, end in _PIECE.iter_unpack(self._numbers)]


def annotate(docs: Sequence[Doc], encoded: Encoded, strings: np.ndarray) -> None:
    """Store each doc's record. `strings` is an object array of every piece."""
    tokens = [token_array(doc) for doc in docs]
    row_characters = np.zeros(len(encoded.lengths), dtype=np.int32)
    for array, row in zip(tokens, encoded.row_bounds, strict=False):
        row_characters[row + 1 : row + 1 + len(array)] = array[:, 1]
    numbers = np.empty((len(encoded.ids), 3), dtype=_INT32)
    numbers[:, 0] = encoded.ids
    characters = row_characters.repeat(encoded.lengths)
    numbers[:, 1] = encoded.spans[:, 0] + characters
    numbers[:, 2] = encoded.spans[:, 1] + characters
    row_ends = np.add.accumulate(encoded.lengths, dtype=_INT32)
    piece_strings = strings.take(encoded.ids)

    rows, pieces = pairwise(encoded.row_bounds), pairwise(encoded.piece_bounds)
    for doc, array, (row, next_row), (first, stop) in zip(
        docs, tokens, rows, pieces, strict=True
    ):
        fields = (
            tuple(piece_strings[first:stop].tolist()),
            numbers[first:stop].tobytes(),
            (row_ends[row : next_row - 1] - first).tobytes(),
        )
        _RECORDS.write(doc, fields, array)


def token_range(tokens: Doc | Span | Token) -> tuple[Doc, int, int]:
    if isinstance(tokens, Token):
        return tokens.doc, tokens.i, tokens.i + 1
    if isinstance(tokens, Span):
        return tokens.doc, tokens.start, tokens.end
    return tokens, 0, len(tokens)


def get_pieces(tokens: Doc | Span | Token) -> Pieces:
    doc, start, end = token_range(tokens)
    strings, numbers, bounds = _RECORDS.read(doc, start, end)
    (first,) = _BOUND.unpack_from(bounds, start * _BOUND.size)
    (stop,) = _BOUND.unpack_from(bounds, end * _BOUND.size)
    pieces = Pieces(strings[first:stop])
    pieces._numbers = numbers[first * _PIECE.size : stop * _PIECE.size]
    return pieces


def get_piece_ids(tokens: Doc | Span | Token) -> list[int]:
    return get_pieces(tokens).ids


def get_piece_offsets(tokens: Doc | Span | Token) -> list[tuple[int, int]]:
    return get_pieces(tokens).offsets


def register_extensions(**getters: Callable[[Doc | Span | Token], object]) -> None:
    """A name that the user's code has already taken is left alone."""
    for container in (Doc, Span, Token):
        for name, getter in getters.items():
            if not container.has_extension(name):
                container.set_extension(name, getter=getter)


register_extensions(
    pieces=get_pieces, piece_ids=get_piece_ids, piece_offsets=get_piece_offsets
)

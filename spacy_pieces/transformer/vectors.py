"""`._.piece_vectors` and `._.marker_vectors`, for `keep_vectors = true`."""

from collections.abc import Sequence
from itertools import pairwise
from typing import Any

import numpy as np
from numpy.typing import NDArray
from spacy.tokens import Doc, Span, Token

from ..encoders import Encoded
from ..pipeline.annotations import (
    annotate,
    get_piece_ids,
    register_extensions,
    token_range,
)
from ..pipeline.records import RecordStore
from ..vocabularies import Vocabulary

_REMEDY = "Run a Transformer.v1 with keep_vectors = true on it."
# Fields: the width; a vector and an id for each piece; where each token's pieces
# start, and then their number. Little-endian float32 and int32, markers included.
_RECORDS = RecordStore("piece_vectors_record", version=1, remedy=_REMEDY)

Vectors = NDArray[np.float32]


def keep_vectors(
    docs: Sequence[Doc], encoded: Encoded, vocabulary: Vocabulary, vectors: Vectors
) -> None:
    """Store each doc's vectors, and the pieces that their rows stand for."""
    annotate(docs, encoded, vocabulary.piece_array)
    rows, pieces = pairwise(encoded.row_bounds), pairwise(encoded.piece_bounds)
    for doc, (row, next_row), (first, stop) in zip(docs, rows, pieces, strict=True):
        fields = (
            vectors.shape[1],
            vectors[first:stop].astype("<f4", copy=False).tobytes(),
            encoded.ids[first:stop].astype("<i4").tobytes(),
            encoded.lengths[row : next_row - 1].cumsum(dtype="<i4").tobytes(),
        )
        _RECORDS.write(doc, fields)


def _read(doc: Doc, start: int, end: int) -> tuple[Vectors, Any, Any]:
    width, vectors, ids, bounds = _RECORDS.read(doc, start, end)
    return (
        np.frombuffer(vectors, "<f4").reshape(-1, width),
        np.frombuffer(ids, "<i4"),
        np.frombuffer(bounds, "<i4"),
    )


def get_piece_vectors(tokens: Doc | Span | Token) -> Vectors:
    """(n_pieces, width), read-only, row for row with `._.pieces`."""
    doc, start, end = token_range(tokens)
    if not len(doc):  # spaCy skips the model for a batch of empty docs
        return np.zeros((0, doc.tensor.shape[-1]), dtype=np.float32)
    vectors, ids, bounds = _read(doc, start, end)
    rows = slice(bounds[start], bounds[end])
    if ids[rows].tolist() != get_piece_ids(tokens):
        raise ValueError(
            f"Another encoder has replaced the pieces of this Doc's vectors. {_REMEDY}"
        )
    return vectors[rows]


def get_marker_vectors(doc: Doc) -> Vectors:
    """(n_markers, width): the opening markers, then the closing ones."""
    if not len(doc):
        return get_piece_vectors(doc)
    vectors, _, bounds = _read(doc, 0, len(doc))
    return np.concatenate([vectors[: bounds[0]], vectors[bounds[-1] :]])


register_extensions(piece_vectors=get_piece_vectors)
if not Doc.has_extension("marker_vectors"):
    Doc.set_extension("marker_vectors", getter=get_marker_vectors)

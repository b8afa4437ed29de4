"""Pools piece vectors into token vectors, for a whole batch at once."""

from collections.abc import Callable, Sequence
from itertools import pairwise
from typing import Any, NamedTuple

import numpy as np
from spacy.attrs import LENGTH
from spacy.tokens import Doc
from thinc.api import Ops
from thinc.types import Floats2d

from ..encoders import Encoded, Encoder
from ..encoders.batch import Batch, Tokens
from ..ragged import Ints, ranges, row_starts
from ..settings import check_choice
from ..vocabularies import Start

POOLINGS = ("mean", "first", "last", "max")
Backprop = Callable[[Floats2d], Floats2d]


def check_pooling(pooling: str) -> None:
    check_choice("pooling", pooling, POOLINGS)


class Groups(NamedTuple):
    """The vectors that each token of a batch pools. Markers are in no group."""

    members: Ints  # (n_members,): rows of the piece vectors, token by token
    lengths: Ints  # (n_tokens,): members in each token's group
    doc_bounds: list[int]  # (n_docs + 1,): each doc's first token, then n_tokens

    def by_doc(self, tokens: Floats2d) -> list[Floats2d]:
        """Split (n_tokens, width) into one array a doc."""
        return [tokens[first:stop] for first, stop in pairwise(self.doc_bounds)]


def encode_groups(
    encoder: Encoder, docs: Sequence[Tokens], *, spans: bool = False
) -> tuple[Encoded, Groups]:
    """A batch's pieces and groups. In `text` mode, tokens share a crossing piece."""
    crossing = encoder.mode == "text" and len(docs) > 0
    encoded = encoder.encode(docs, spans=spans or crossing)
    firsts = _first_overlapping(encoded, docs) if crossing else None
    return encoded, group_rows(encoded.lengths, encoded.row_bounds, firsts)


def group_rows(
    lengths: Ints, row_bounds: Sequence[int], firsts: Ints | None = None
) -> Groups:
    """Group by the encoder's layout, in which a doc's first and last row are markers.

    firsts: (n_rows,): where groups start, if some start before their own pieces.
    """
    stops = np.add.accumulate(lengths, dtype=np.intp)
    tokens: Any = slice(1, -1)  # of one doc
    if len(row_bounds) != 2:
        bounds = np.array(row_bounds)
        tokens = np.ones(len(lengths), dtype=bool)
        tokens[bounds[:-1]] = tokens[bounds[1:] - 1] = False
    starts = (stops - lengths if firsts is None else firsts)[tokens]
    counts = stops[tokens] - starts
    doc_bounds = [row - 2 * index for index, row in enumerate(row_bounds)]
    return Groups(ranges(starts, counts), counts, doc_bounds)


def _first_overlapping(encoded: Encoded, docs: Sequence[Tokens]) -> Ints:
    """For each row, the first piece that is its own or reaches into it."""
    widths = np.zeros(len(encoded.lengths), dtype=np.intp)
    for doc, row in zip(docs, encoded.row_bounds, strict=False):
        known = doc.to_array(LENGTH) if isinstance(doc, Doc) else list(map(len, doc))
        widths[row + 1 : row + 1 + len(doc)] = known
    spaced = Batch(docs).starts == Start.SPACED
    characters = row_starts(widths) + spaced.cumsum()
    reach = characters.repeat(encoded.lengths) + encoded.spans[:, 1]
    reaching = np.maximum.accumulate(reach).searchsorted(characters, side="right")
    firsts: Ints = np.minimum(reaching, row_starts(encoded.lengths))
    return firsts


def pool(
    ops: Ops, vectors: Floats2d, groups: Groups, pooling: str
) -> tuple[Floats2d, Backprop]:
    """(n_pieces, width) to (n_tokens, width), with zeros for an empty group.

    `vectors` are on the device of `ops`; `groups` are always numpy arrays.
    """
    check_pooling(pooling)
    shape, dtype = vectors.shape, vectors.dtype
    members, lengths = groups.members, groups.lengths
    filled = None
    if np.count_nonzero(lengths) < len(lengths):
        filled, lengths = ops.xp.asarray(lengths.nonzero()[0]), lengths[lengths > 0]
    if pooling in ("first", "last"):
        places = row_starts(lengths) + (lengths - 1 if pooling == "last" else 0)
        members = members.take(places)
    rows: Any = ops.xp.asarray(members, dtype="int32")
    pooled, backprop_reduce = _reduce(ops, vectors.take(rows, axis=0), lengths, pooling)  # type: ignore[attr-defined]
    tokens = pooled
    if filled is not None:
        tokens = ops.xp.zeros((len(groups.lengths), shape[1]), dtype=dtype)
        tokens[filled] = pooled

    def backprop(d_tokens: Any) -> Floats2d:
        d_vectors: Floats2d = ops.xp.zeros(shape, dtype=dtype)
        if len(rows):
            d_pooled = d_tokens if filled is None else d_tokens[filled]
            d_members = backprop_reduce(ops.as_contig(d_pooled, dtype=dtype))
            ops.scatter_add(d_vectors, rows, d_members)
        return d_vectors

    return tokens, backprop


def _reduce(ops: Ops, members: Any, lengths: Ints, pooling: str) -> tuple[Any, Any]:
    """No group is empty."""
    if len(members) == len(lengths):
        return members, lambda d_pooled: d_pooled
    counts: Any = ops.xp.asarray(lengths, dtype="int32")
    if pooling == "mean":
        means = ops.reduce_mean(members, counts)
        return means, lambda d_pooled: ops.backprop_reduce_mean(d_pooled, counts)
    maxima, which = ops.reduce_max(members, counts)
    return maxima, lambda d_pooled: ops.backprop_reduce_max(d_pooled, which, counts)

"""Turns batches of docs into pieces, aligned with their tokens."""

import os
import threading
import weakref
from collections.abc import Sequence
from itertools import pairwise
from typing import Any, NamedTuple, Self

import numpy as np
from thinc.api import Ragged

from ..ragged import Ints
from ..settings import check_choice
from ..vocabularies import Vocabulary
from .batch import Batch, Tokens
from .cache import Cache

MODES = ("context", "text", "token")
_NO_SPANS = np.zeros((0, 2), dtype=np.int32)


def check_mode(mode: str) -> None:
    check_choice("mode", mode, MODES)


class Encoded(NamedTuple):
    """A batch's pieces, end to end. A doc has `len(doc) + 2` rows: its opening
    markers, its tokens and its closing markers.
    """

    ids: Ints  # (n_pieces,)
    lengths: Ints  # (n_rows,): pieces in each row
    spans: Ints  # (n_pieces, 2), on request: characters from the token's start
    row_bounds: list[int]  # (n_docs + 1,): each doc's first row, then n_rows
    piece_bounds: list[int]  # (n_docs + 1,): likewise for pieces

    def raggeds(self) -> list[Ragged]:
        ids: Any = self.ids
        lengths: Any = self.lengths
        if len(self.row_bounds) == 2:
            return [Ragged(ids, lengths)]
        bounds = zip(
            pairwise(self.piece_bounds), pairwise(self.row_bounds), strict=True
        )
        return [Ragged(ids[a:b], lengths[c:d]) for (a, b), (c, d) in bounds]


class Encoder:
    """A vocabulary, a mode and a cache. Safe to share between threads.

    preload: Segment the vocabulary's own words now, so that the first batches are
        quick. One-off work is done sooner without.
    """

    def __init__(
        self, vocabulary: Vocabulary, mode: str = "context", preload: bool = True
    ) -> None:
        check_mode(mode)
        self.vocabulary = vocabulary
        self.mode = mode
        self._preload = preload
        self._cache = Cache(vocabulary, mode, preload)
        self._lock = threading.Lock()
        _ENCODERS.add(self)

    def encode(self, docs: Sequence[Tokens], *, spans: bool = False) -> Encoded:
        if not len(docs):
            nothing = np.zeros(0, dtype=np.int32)
            return Encoded(nothing, nothing, _NO_SPANS, [0], [0])
        batch = Batch(docs)
        with self._lock:
            rows = self._cache.rows(batch)
            table = self._cache.table
            lengths = table.lengths.take(rows)
            counts = lengths.astype(np.intp)
            ends = np.add.accumulate(counts)
            # The table stores where rows stop, which saves `ranges` a step.
            places = (table.stops.take(rows) - ends).repeat(counts)
            places += np.arange(len(places))
            ids = table.ids.take(places)
            found_spans = table.spans.take(places, axis=0) if spans else _NO_SPANS
            table.trim()
        piece_bounds = [0, *[ends.item(row - 1) for row in batch.bounds[1:]]]
        return Encoded(ids, lengths, found_spans, batch.bounds, piece_bounds)

    def encode_strings(self, texts: Sequence[str]) -> Encoded:
        """The checkpoint's own ids, with each whole text as one row."""
        opening, closing = self.vocabulary.opening, self.vocabulary.closing
        text_ids, counts = self.vocabulary.encode(texts)
        lengths = np.empty((len(texts), 3), dtype=np.int32)
        lengths[:] = len(opening), 0, len(closing)
        lengths[:, 1] = counts
        parts = np.tile(np.arange(3), len(texts)).repeat(lengths.ravel())
        ids = np.empty(len(parts), dtype=np.int32)
        ids[parts == 0] = opening * len(texts)
        ids[parts == 1] = text_ids
        ids[parts == 2] = closing * len(texts)
        piece_bounds = [0, *lengths.sum(axis=1).cumsum().tolist()]
        row_bounds = list(range(0, lengths.size + 1, 3))
        return Encoded(ids, lengths.ravel(), _NO_SPANS, row_bounds, piece_bounds)

    def __reduce__(self) -> tuple[Any, ...]:
        # Without the cache, which holds users' words.
        return Encoder, (self.vocabulary, self.mode, self._preload)

    def __deepcopy__(self, memo: dict[int, Any]) -> Self:
        return self


_ENCODERS: weakref.WeakSet[Encoder] = weakref.WeakSet()


def _mend_after_fork() -> None:
    """A thread that was encoding during a fork is gone, and its work half done."""
    for encoder in _ENCODERS:
        if encoder._lock.locked():
            encoder._lock = threading.Lock()
            encoder._cache = Cache(encoder.vocabulary, encoder.mode, preload=False)


if hasattr(os, "register_at_fork"):
    os.register_at_fork(after_in_child=_mend_after_fork)

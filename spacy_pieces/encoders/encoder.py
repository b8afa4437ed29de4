"""Turns batches of docs into pieces, aligned with their tokens."""

import os
import threading
import weakref
from array import array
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
from .neighbours import Neighbours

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

    def piece_tokens(self) -> Ints:
        """For each piece, its token's index in the doc, or -1 for a marker."""
        rows = np.array(self.row_bounds, dtype=np.int32)
        tokens = np.arange(rows[-1], dtype=np.int32)
        tokens -= (rows[:-1] + 1).repeat(rows[1:] - rows[:-1])
        tokens[rows[1:] - 1] = -1
        return tokens.repeat(self.lengths)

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
        self._neighbours = Neighbours(vocabulary, mode)
        self._lock = threading.Lock()
        _ENCODERS.add(self)

    def encode(self, docs: Sequence[Tokens], *, spans: bool = False) -> Encoded:
        if not len(docs):
            nothing = np.zeros(0, dtype=np.int32)
            return Encoded(nothing, nothing, _NO_SPANS, [0], [0])
        batch = Batch(docs)
        with self._lock:
            rows = self._neighbours.rows(batch, self._cache)
            ids, lengths, ends, found = self._cache.table.gather(rows, spans)
            self._cache.table.trim()
        found_spans = _NO_SPANS if found is None else found
        piece_bounds = [0, *[ends.item(row - 1) for row in batch.bounds[1:]]]
        return Encoded(ids, lengths, found_spans, batch.bounds, piece_bounds)

    def encode_strings(self, texts: Sequence[str]) -> Encoded:
        """The checkpoint's own ids, with each whole text as one row."""
        opening, closing = self.vocabulary.opening, self.vocabulary.closing
        text_ids, counts = self.vocabulary.encode(texts)
        before, after = array("i", opening), array("i", closing)
        flat = array("i", text_ids.astype(np.int32, copy=False).tobytes())
        ids, lengths, piece_bounds, start = array("i"), array("i"), [0], 0
        for count in counts.tolist():
            ids += before + flat[start : start + count] + after
            lengths.extend((len(opening), count, len(closing)))
            piece_bounds.append(len(ids))
            start += count
        all_ids, all_lengths = (np.frombuffer(a, np.int32) for a in (ids, lengths))
        row_bounds = list(range(0, len(lengths) + 1, 3))
        return Encoded(all_ids, all_lengths, _NO_SPANS, row_bounds, piece_bounds)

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

"""Finds the table rows of tokens and of runs of tokens, and segments what is new.

A token's key is made of its text and of what comes just before it; a run's key, of
its tokens' keys. Known tokens cost array operations alone. New ones are made in
plain Python, which has no fixed cost for a short text to pay.
"""

from itertools import islice

import numpy as np
from spacy.strings import get_string_id

from ..collector import collector_paused
from ..ragged import Bools, Ints, ranges
from ..vocabularies import Start, Vocabulary
from .batch import CLOSING, GLUED, OPENING, SPACED, TEXT, Batch
from .entries import CROSSED, EntryMaker
from .table import MISSING, Table

# Words segmented ahead of time, when a vocabulary is loaded.
PRELOADED_WORDS = 100_000

# Added to a token's hash, one for each `Start`.
_SALTS = np.array(
    [0x243F6A8885A308D3, 0x13198A2E03707344, 0x082EFA98EC4E6C89, 0x452821E638D01377]
)
# Unknown tokens are sifted by array operations only where there are enough to gain.
_FEW, _MANY = 2, 300
_LINE_BREAKS = ["\n", "\n\n", "\r\n", "\r\n\r\n"]


class Cache:
    """Not thread-safe: rows are valid until the table is next trimmed."""

    def __init__(self, vocabulary: Vocabulary, mode: str, preload: bool) -> None:
        self.table = Table()
        self._entries = EntryMaker(vocabulary)
        self._mode = mode
        self._salts = _SALTS[[SPACED] * len(Start)] if mode == "token" else _SALTS
        self._add_markers(vocabulary)
        if mode == "text" and vocabulary.drops_gaps:
            self._add_ahead(_LINE_BREAKS, GLUED)  # or `find` would always skip them
        if preload:
            self._preload(vocabulary)
        self.table.pin()

    def find(self, batch: Batch, skip_inner: bool) -> None:
        """Set the batch's keys and rows.

        skip_inner: Whether a new token that is glued on both sides may stay MISSING.
        """
        batch.keys = keys = self._salts.take(batch.starts)
        keys += batch.hashes
        batch.rows, lost = self.table.find(keys)
        if skip_inner and len(lost) > _FEW:
            glued = (batch.starts == GLUED) & batch.follows_token()
            inner = glued.take(lost) & glued.take(lost + 1)
            batch.rows[lost[inner]] = MISSING
            lost = lost[~inner]
        if len(lost):
            self.fill(batch, lost)

    def restart(self, batch: Batch, tokens: Ints, start: int) -> None:
        """Give some tokens the key and row that they have after `start`."""
        batch.starts[tokens] = start
        batch.keys[tokens] = keys = batch.hashes.take(tokens) + _SALTS[start]
        batch.rows[tokens], lost = self.table.find(keys)
        if len(lost):
            self.fill(batch, tokens.take(lost))

    def find_runs(self, batch: Batch, tied: Bools) -> tuple[Ints, Ints]:
        """The tokens that are in runs, and their rows there.

        tied: Whether each token is in one run with the token before.
        """
        edges = (tied[1:] != tied[:-1]).nonzero()[0]
        if not len(edges):
            return edges, edges
        firsts, stops = edges[::2], edges[1::2] + 1
        keys, size = batch.keys.tobytes(), batch.keys.itemsize
        known, add = self.table.runs.get, self._add_run
        shifts = [
            (known(key := keys[a * size : b * size]) or add(batch, key, a, b)) - a
            for a, b in zip(firsts.tolist(), stops.tolist(), strict=True)
        ]
        sizes = stops - firsts
        members = ranges(firsts, sizes)
        return members, members + np.array(shifts).repeat(sizes)

    def fill(self, batch: Batch, lost: Ints) -> None:
        """Find or add the rows of the `lost` tokens."""
        if len(lost) < _MANY:
            self._fill_each(batch, lost)
            return
        keys = batch.keys.take(lost)
        _, firsts, inverse = np.unique(keys, return_index=True, return_inverse=True)
        self._fill_each(batch, lost.take(np.sort(firsts)))
        batch.rows[lost] = batch.rows.take(lost.take(firsts)).take(inverse)

    def _fill_each(self, batch: Batch, lost: Ints) -> None:
        row_of, add = self.table.row_of, self.table.add
        for_token, starts = self._entries.for_token, batch.starts.data
        rows, keys = batch.rows.data, batch.keys.data
        for token in lost.tolist():
            if not (row := row_of(key := keys[token])):
                text, spaced = batch.token(token)
                start = starts[token]
                if self._mode == "token":  # after a space, or with its own
                    start, spaced = TEXT if text[0] == " " else SPACED, False
                pieces, flags = for_token(text, start, spaced)
                row = add(pieces, flags, key)
            rows[token] = row

    def _add_run(self, batch: Batch, key: bytes, first: int, stop: int) -> int:
        start, recut = batch.starts.item(first), self._mode == "context"
        rows, crossed = self._entries.for_run(*batch.run(first, stop), start, recut)
        add = self.table.add
        for index, pieces in enumerate(rows):
            last_row = add(pieces, CROSSED if index in crossed else 0)
        self.table.runs[key] = first_row = last_row - len(rows) + 1
        return first_row

    def _add_markers(self, vocabulary: Vocabulary) -> None:
        for hash_, ids in (OPENING, vocabulary.opening), (CLOSING, vocabulary.closing):
            for key in (_SALTS + hash_).tolist():
                self.table.add([(id_, 0, 0) for id_ in ids], 0, key)

    @collector_paused()
    def _preload(self, vocabulary: Vocabulary) -> None:
        for start in Start:  # builds each segmenter now, not in the first batch
            vocabulary.segment("", start)
        words = list(dict.fromkeys(islice(vocabulary.common_words(), PRELOADED_WORDS)))
        self._add_ahead(words, SPACED)
        if self._mode != "token":
            # Chinese and Japanese tokens are mostly glued, and often one character.
            self._add_ahead([word for word in words if len(word) == 1], GLUED)

    def _add_ahead(self, texts: list[str], start: int) -> None:
        hashes = np.fromiter(map(get_string_id, texts), np.uint64, len(texts))
        keys = hashes.view(np.int64) + _SALTS[start]
        add, for_token = self.table.add, self._entries.for_token
        for text, key in zip(texts, keys.tolist(), strict=True):
            add(*for_token(text, start), key)

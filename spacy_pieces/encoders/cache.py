"""Finds the table row of every token in a batch, segmenting what is new.

Most tokens have pieces that depend only on their text and on what comes just
before them, and those two are the key. Tokens that depend on more (whitespace,
deleted characters, glued tokens in `text` mode) are tied into runs, and their
key is made from the whole run.

Known tokens cost array operations alone. New ones are made in plain Python, which
has no fixed cost for a short text to pay.
"""

from itertools import islice

import numpy as np
from spacy.strings import get_string_id

from ..collector import collector_paused
from ..ragged import Bools, Ints, ranges
from ..vocabularies import Start, Vocabulary
from .batch import CLOSING, OPENING, Batch
from .entries import (
    CROSSED,
    MARK,
    PLAIN_END,
    SEPARATOR,
    TIED_LEFT,
    TIED_RIGHT,
    WORD_END,
    WORD_START,
    EntryMaker,
)
from .table import MISSING, Table

# Words segmented ahead of time, when a vocabulary is loaded.
PRELOADED_WORDS = 100_000

# Added to a token's hash, one for each `Start`.
_SALTS = np.array(
    [0x243F6A8885A308D3, 0x13198A2E03707344, 0x082EFA98EC4E6C89, 0x452821E638D01377]
)
_SECOND_LOOK = np.array(0xFF & ~(PLAIN_END | MARK | WORD_END), dtype=np.uint8)
_GLUED, _SPACED, _TEXT, _CONTINUED = map(int, Start)  # numpy is slow to read an enum
# Unknown tokens are sifted by array operations only where there are enough to gain.
_FEW, _MANY = 2, 2000
_LINE_BREAKS = ["\n", "\n\n", "\r\n", "\r\n\r\n"]


class Cache:
    """Not thread-safe: rows are valid until the table is next trimmed."""

    def __init__(self, vocabulary: Vocabulary, mode: str, preload: bool) -> None:
        self.table = Table()
        self._entries = EntryMaker(vocabulary)
        self._mode = mode
        self._salts = _SALTS[[_SPACED] * len(Start)] if mode == "token" else _SALTS
        # Where flags tell which tokens go on with a word, only those need tying.
        by_words = vocabulary.marks_continuation and not vocabulary.added_ids
        by_words &= vocabulary.splits_at_spaces
        exact = mode == "text" and not by_words
        self._ties_glued = exact or not vocabulary.splits_at_tokens
        self._ties_all = self._ties_glued and not vocabulary.splits_at_spaces
        self._cuts_marks = self._ties_glued and bool(vocabulary.trailing_marks)
        self._has_separators = mode != "token" and vocabulary.drops_gaps
        self._add_markers(vocabulary)
        if self._has_separators:
            self._add_ahead(_LINE_BREAKS, _GLUED)
        if preload:
            self._preload(vocabulary)
        self.table.pin()

    def rows(self, batch: Batch) -> Ints:
        keys = self._salts.take(batch.starts)
        keys += batch.hashes
        rows, lost = self.table.find(keys)
        if len(lost) > _FEW and self._mode == "text" and self._ties_glued:
            lost = _without_inner_tokens(batch, rows, lost)
        if len(lost):
            self._fill(batch, keys, rows, lost)
        if self._mode == "token":
            return rows
        flags, flagged = self._flags(rows)
        if self._has_separators and len(flagged) and SEPARATOR in flags.tobytes():
            separators = flagged[flags.take(flagged) == SEPARATOR]
            self._restart_after_separators(batch, keys, rows, separators)
            flags, flagged = self._flags(rows)
            flagged = flagged[flags.take(flagged) != SEPARATOR]
        if len(flagged) or self._ties_glued:
            self._look_again(batch, keys, rows, flags, flagged)
        return rows

    def _fill(self, batch: Batch, keys: Ints, rows: Ints, lost: Ints) -> None:
        """Find or add the rows of the `lost` tokens."""
        if len(lost) < _MANY:
            self._fill_each(batch, keys, rows, lost)
            return
        _, firsts, inverse = np.unique(
            keys.take(lost), return_index=True, return_inverse=True
        )
        self._fill_each(batch, keys, rows, lost.take(np.sort(firsts)))
        rows[lost] = rows.take(lost.take(firsts)).take(inverse)

    def _fill_each(self, batch: Batch, keys: Ints, rows: Ints, lost: Ints) -> None:
        row_of, add = self.table.row_of, self.table.add
        for_token, starts = self._entries.for_token, batch.starts.data
        found, all_keys = rows.data, keys.data
        for token in lost.tolist():
            if not (row := row_of(key := all_keys[token])):
                text, spaced = batch.token(token)
                start = starts[token]
                if self._mode == "token":  # after a space, or with its own
                    start, spaced = _TEXT if text[0] == " " else _SPACED, False
                pieces, flags = for_token(text, start, spaced)
                row = add(pieces, flags, key)
            found[token] = row

    def _flags(self, rows: Ints) -> tuple[np.ndarray, Ints]:
        """Every token's flags, and the tokens that need a second look."""
        flags = self.table.flags.take(rows)
        return flags, (flags & _SECOND_LOOK).nonzero()[0]

    def _restart(
        self, batch: Batch, keys: Ints, rows: Ints, tokens: Ints, start: int
    ) -> None:
        """Give some tokens the key and row that they have after `start`."""
        batch.starts[tokens] = start
        keys[tokens] = new_keys = batch.hashes.take(tokens) + _SALTS[start]
        rows[tokens], lost = self.table.find(new_keys)
        if len(lost):
            self._fill(batch, keys, rows, tokens.take(lost))

    def _look_again(
        self, batch: Batch, keys: Ints, rows: Ints, flags: np.ndarray, flagged: Ints
    ) -> None:
        """Replace the rows of tokens whose neighbours matter."""
        own, continued = flags.take(flagged), flagged
        if len(flagged):
            going_on = own & (flags.take(flagged - 1) * (WORD_START // WORD_END))
            continued = flagged[going_on & WORD_START != 0]
        if len(continued) and self._mode == "context":
            self._restart(batch, keys, rows, continued, _CONTINUED)
            continued = continued[:0]
        has_ties = len(own) and np.count_nonzero(own >= TIED_LEFT)
        if not (has_ties or len(continued) or self._ties_glued):
            return
        # Whether each row is tied to the one before.
        if self._ties_glued and not self._ties_all:
            tied = batch.starts != _SPACED
        else:
            tied = np.full(len(rows), self._ties_all)
            tied[continued] = True
        if has_ties:
            tied[flagged[own & TIED_LEFT != 0]] = True
            tied[flagged[own & TIED_RIGHT != 0] + 1] = True
        tied &= batch.follows_token()
        if self._cuts_marks:
            tied[1:-1] &= (flags[1:-1] != MARK) | (flags[:-2] != PLAIN_END) | tied[2:]
        members, run_rows = self._run_rows(batch, keys, tied)
        if self._mode == "context":
            # Tokens under a crossing piece keep the pieces that they have alone.
            crossed = self.table.flags.take(run_rows) == CROSSED
            if np.count_nonzero(crossed):
                self._restart_after_whitespace(batch, keys, rows, members[crossed])
                members, run_rows = members[~crossed], run_rows[~crossed]
        rows[members] = run_rows

    def _restart_after_separators(
        self, batch: Batch, keys: Ints, rows: Ints, separators: Ints
    ) -> None:
        after = separators + 1
        glued = batch.starts.take(after) == _GLUED
        after = after[glued & (batch.hashes.take(after) != CLOSING)]
        self._restart(batch, keys, rows, after, _SPACED)
        if self._mode == "text":
            # A run must not gain a space: a joiner reads otherwise after one.
            in_runs = self.table.flags.take(rows.take(after)) & TIED_LEFT != 0
            self._restart(batch, keys, rows, after[in_runs], _GLUED)

    def _restart_after_whitespace(
        self, batch: Batch, keys: Ints, rows: Ints, tokens: Ints
    ) -> None:
        """A token after a whitespace token has no space before it, yet is not glued."""
        glued = tokens[batch.starts.take(tokens) == _GLUED].tolist()
        free = [token for token in glued if batch.token(token - 1)[0][-1].isspace()]
        self._restart(batch, keys, rows, np.array(free, dtype=np.intp), _SPACED)

    def _run_rows(self, batch: Batch, keys: Ints, tied: Bools) -> tuple[Ints, Ints]:
        """The tokens that are in runs, and their rows."""
        edges = (tied[1:] != tied[:-1]).nonzero()[0]
        if not len(edges):
            return edges, edges
        firsts, stops = edges[::2], edges[1::2] + 1
        data, size, known = keys.tobytes(), keys.itemsize, self.table.runs.get
        shifts = [
            (known(key := data[a * size : b * size]) or self._add_run(batch, key, a, b))
            - a
            for a, b in zip(firsts.tolist(), stops.tolist(), strict=True)
        ]
        sizes = stops - firsts
        members = ranges(firsts, sizes)
        return members, members + np.array(shifts).repeat(sizes)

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
        self._add_ahead(words, _SPACED)
        if self._mode != "token":
            # Chinese and Japanese tokens are mostly glued, and often one character.
            self._add_ahead([word for word in words if len(word) == 1], _GLUED)

    def _add_ahead(self, texts: list[str], start: int) -> None:
        hashes = np.fromiter(map(get_string_id, texts), np.uint64, len(texts))
        keys = hashes.view(np.int64) + _SALTS[start]
        add, for_token = self.table.add, self._entries.for_token
        for text, key in zip(texts, keys.tolist(), strict=True):
            add(*for_token(text, start), key)


def _without_inner_tokens(batch: Batch, rows: Ints, lost: Ints) -> Ints:
    """A token that is glued on both sides needs no row of its own in `text` mode."""
    glued = (batch.starts == _GLUED) & batch.follows_token()
    inner = glued.take(lost) & glued.take(lost + 1)
    rows[lost[inner]] = MISSING
    return lost[~inner]

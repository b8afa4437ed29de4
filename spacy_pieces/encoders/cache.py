"""Finds the table row of every token in a batch, segmenting what is new.

Most tokens have pieces that depend only on their text and on what comes just
before them, and those two are the key. Tokens that depend on more (whitespace,
deleted characters, glued tokens in `text` mode) are tied into runs, and their
key is made from the whole run.
"""

from itertools import islice

import numpy as np
from spacy.strings import get_string_id

from ..ragged import Bools, Ints, ranges, row_starts
from ..vocabularies import Start, Vocabulary
from .alignment import Runs
from .batch import CLOSING, OPENING, Batch
from .entries import (
    CROSSED,
    SEPARATOR,
    TIED_LEFT,
    TIED_RIGHT,
    WORD_END,
    WORD_START,
    EntryMaker,
)
from .table import MISSING, Entries, Table

# Words segmented ahead of time, when a vocabulary is loaded.
PRELOADED_WORDS = 100_000
# Added to a token's hash, one for each `Start`.
_SALTS = np.array(
    [0x243F6A8885A308D3, 0x13198A2E03707344, 0x082EFA98EC4E6C89, 0x452821E638D01377]
)
_MIXER = np.array(0x2545F4914F6CDD1D)
_SECOND_LOOK = np.array(0xFF & ~WORD_END, dtype=np.uint8)


class Cache:
    """Not thread-safe: rows are valid until the table is next trimmed."""

    def __init__(self, vocabulary: Vocabulary, mode: str, preload: bool) -> None:
        self.table = Table()
        self._entries = EntryMaker(vocabulary)
        self._mode = mode
        self._salts = _SALTS[[Start.SPACED] * len(Start)] if mode == "token" else _SALTS
        self._ties_glued = mode == "text" or not vocabulary.splits_at_tokens
        self._ties_all = self._ties_glued and not vocabulary.splits_at_spaces
        self._has_separators = mode != "token" and vocabulary.drops_gaps
        self._add_markers(vocabulary)
        if preload:
            self._preload(vocabulary)
        self.table.pin()

    def rows(self, batch: Batch) -> Ints:
        keys = self._salts.take(batch.starts)
        keys += batch.hashes
        rows, missing = self.table.find(keys)
        if len(missing) and self._has_separators:
            # First, so that no token after a newline is segmented as if glued.
            self._restart_after_separators(batch, keys, rows)
            missing = (rows == MISSING).nonzero()[0]
        if len(missing):
            rows[missing] = self._add_tokens(
                batch, missing, keys.take(missing), batch.starts.take(missing)
            )
        if self._mode == "token":
            return rows
        flags, flagged = self._flags(rows)
        if len(flagged) and np.count_nonzero(flags.take(flagged) == SEPARATOR):
            self._restart_after_separators(batch, keys, rows)
            flags, flagged = self._flags(rows)
            flagged = flagged[flags.take(flagged) != SEPARATOR]
        if len(flagged) or self._ties_glued:
            self._look_again(batch, keys, rows, flags, flagged)
        return rows

    def _flags(self, rows: Ints) -> tuple[np.ndarray, Ints]:
        """Every token's flags, and the tokens that need a second look."""
        flags = self.table.flags.take(rows)
        return flags, (flags & _SECOND_LOOK).nonzero()[0]

    def _restart_after_separators(self, batch: Batch, keys: Ints, rows: Ints) -> None:
        after = (self.table.flags.take(rows) == SEPARATOR).nonzero()[0] + 1
        glued = batch.starts[after] == Start.GLUED
        after = after[glued & (batch.hashes[after] != CLOSING)]
        if len(after):
            batch.starts[after] = Start.SPACED
            self._restart(batch, keys, rows, after, Start.SPACED)

    def _look_again(
        self, batch: Batch, keys: Ints, rows: Ints, flags: np.ndarray, flagged: Ints
    ) -> None:
        """Replace the rows of tokens whose neighbours matter."""
        own = flags.take(flagged)
        continued = flagged[:0]
        if self._mode == "context":
            before = flags.take(flagged - 1)
            continued = flagged[(own & (before * WORD_START) & WORD_START) != 0]
            if len(continued):
                self._restart(batch, keys, rows, continued, Start.CONTINUED)
        if not self._ties_glued and not np.count_nonzero(own > WORD_START | WORD_END):
            return

        # Whether each row is tied to the one before; one more for the end.
        tied = np.full(len(rows) + 1, self._ties_all)
        if self._ties_glued:
            tied[:-1] |= batch.starts == Start.GLUED
        tied[flagged[own & TIED_LEFT != 0]] = True
        tied[flagged[own & TIED_RIGHT != 0] + 1] = True
        bounds = np.array(batch.bounds)
        tied[np.concatenate([bounds, bounds[:-1] + 1, bounds[1:] - 1])] = False
        members = (tied[:-1] | tied[1:]).nonzero()[0]
        if not len(members):
            return
        starts = batch.starts.copy()
        starts[continued] = Start.CONTINUED
        run_rows = self._run_rows(batch, keys, starts, members, ~tied.take(members))
        if self._mode == "context":
            # Tokens under a crossing piece keep the pieces that they have alone.
            crossed = self.table.flags.take(run_rows) == CROSSED
            if crossed.any():
                self._restart_after_whitespace(batch, keys, rows, members[crossed])
                members, run_rows = members[~crossed], run_rows[~crossed]
        rows[members] = run_rows

    def _restart(
        self, batch: Batch, keys: Ints, rows: Ints, tokens: Ints, start: Start
    ) -> None:
        """Give some tokens the key and row that they have after `start`."""
        keys[tokens] = new_keys = batch.hashes.take(tokens) + _SALTS[start]
        new_rows, missing = self.table.find(new_keys)
        if len(missing):
            starts = np.full(len(missing), start)
            new_rows[missing] = self._add_tokens(
                batch, tokens.take(missing), new_keys.take(missing), starts
            )
        rows[tokens] = new_rows

    def _restart_after_whitespace(
        self, batch: Batch, keys: Ints, rows: Ints, tokens: Ints
    ) -> None:
        """A token after a whitespace token has no space before it, yet is not glued."""
        tokens = tokens[batch.starts.take(tokens) == Start.GLUED]
        before, _, _ = batch.read(tokens - 1)
        free = np.array([text[-1].isspace() for text in before], dtype=bool)
        self._restart(batch, keys, rows, tokens[free], Start.SPACED)

    def _add_tokens(self, batch: Batch, tokens: Ints, keys: Ints, starts: Ints) -> Ints:
        chosen, inverse = _distinct(keys, starts)
        texts, spaced, last = batch.read(tokens.take(chosen))
        starts = starts.take(chosen)
        if self._mode == "token":
            return self._add_words(keys.take(chosen), texts).take(inverse)
        entries = self._entries.for_tokens(texts, spaced & last, starts)
        return self.table.add(keys.take(chosen), entries).take(inverse)

    def _add_words(self, keys: Ints, texts: list[str]) -> Ints:
        """Add tokens that each start a word, after a space or with their own."""
        starts = np.array(
            [Start.TEXT if text[0] == " " else Start.SPACED for text in texts]
        )
        order = starts.argsort(kind="stable")
        entries = self._entries.for_tokens(
            [texts[index] for index in order.tolist()],
            np.zeros(len(texts), dtype=bool),
            starts.take(order),
        )
        return self.table.add(keys.take(order), entries).take(order.argsort())

    def _run_rows(
        self, batch: Batch, keys: Ints, starts: Ints, members: Ints, is_first: Bools
    ) -> Ints:
        firsts = is_first.nonzero()[0]
        sizes = np.diff(firsts, append=len(members))
        places = np.arange(len(members)) - firsts.repeat(sizes)
        mixed = _mix(keys.take(members) + places * _MIXER)
        run_keys = np.add.reduceat(mixed, firsts)
        member_keys = _mix(run_keys.repeat(sizes) + places)
        rows, missing = self.table.find(member_keys)
        if not len(missing):
            return rows

        # A run is in the table whole or not at all.
        new = firsts.searchsorted(missing[places.take(missing) == 0])
        run_starts = starts.take(members.take(firsts.take(new)))
        chosen, inverse = _distinct(run_keys.take(new), run_starts)
        added_sizes = sizes.take(new.take(chosen))
        added = ranges(firsts.take(new.take(chosen)), added_sizes)
        texts, spaced, last = batch.read(members.take(added))
        run_ends = added_sizes.cumsum() - 1
        spaced[run_ends] &= last[run_ends]
        runs = Runs(texts, spaced, added_sizes, run_starts.take(chosen))
        added_rows = self.table.add(
            member_keys.take(added),
            self._entries.for_runs(runs, recut=self._mode == "context"),
        )
        first_rows = added_rows.take(row_starts(added_sizes)).take(inverse)
        rows[missing] = ranges(first_rows, sizes.take(new))
        return rows

    def _add_markers(self, vocabulary: Vocabulary) -> None:
        keys = np.concatenate([_SALTS + OPENING, _SALTS + CLOSING])
        markers = [vocabulary.opening] * len(Start) + [vocabulary.closing] * len(Start)
        ids = np.array([id_ for row in markers for id_ in row], dtype=np.int32)
        entries = Entries(
            ids,
            np.zeros((len(ids), 2), dtype=np.int32),
            np.array([len(row) for row in markers]),
            np.zeros(len(markers), dtype=np.uint8),
        )
        self.table.add(keys, entries)

    def _preload(self, vocabulary: Vocabulary) -> None:
        for start in Start:  # builds each segmenter now, not in the first batch
            vocabulary.segment([], start)
        words = list(dict.fromkeys(islice(vocabulary.common_words(), PRELOADED_WORDS)))
        # Chinese and Japanese tokens are mostly glued, and often one character.
        characters = [
            word for word in words if len(word) == 1 and self._mode != "token"
        ]
        for start, texts in ((Start.SPACED, words), (Start.GLUED, characters)):
            if count := len(texts):
                hashes = np.fromiter(map(get_string_id, texts), np.uint64, count)
                spaced, starts = np.zeros(count, dtype=bool), np.full(count, start)
                entries = self._entries.for_tokens(texts, spaced, starts)
                self.table.add(hashes.view(np.int64) + _SALTS[start], entries)


def _distinct(keys: Ints, starts: Ints) -> tuple[Ints, Ints]:
    """One position for each distinct key, sorted by start, and each key's number."""
    _, firsts, inverse = np.unique(keys, return_index=True, return_inverse=True)
    order = starts.take(firsts).argsort(kind="stable")
    return firsts.take(order), order.argsort().take(inverse)


def _mix(values: Ints) -> Ints:
    """Scramble 64-bit values, so that sums of them make good hashes."""
    bits = values.view(np.uint64)
    for _ in range(2):
        bits = (bits ^ (bits >> np.uint64(31))) * _MIXER.view(np.uint64)
    return (bits ^ (bits >> np.uint64(31))).view(np.int64)

"""Decides how each token's neighbours bear on its pieces, in each mode.

Most tokens depend only on what comes just before them. Those that depend on more
(whitespace, deleted characters, glued tokens in `text` mode) are tied into runs,
which are segmented whole.
"""

import numpy as np

from ..ragged import Bools, Ints
from ..vocabularies import Vocabulary
from .batch import CLOSING, CONTINUED, GLUED, SPACED, Batch
from .cache import Cache
from .entries import (
    CROSSED,
    MARK,
    PLAIN_END,
    SEPARATOR,
    TIED_LEFT,
    TIED_RIGHT,
    WORD_END,
    WORD_START,
)

_SECOND_LOOK = np.array(0xFF & ~(PLAIN_END | MARK | WORD_END), dtype=np.uint8)


class Neighbours:
    def __init__(self, vocabulary: Vocabulary, mode: str) -> None:
        self._mode = mode
        exact = mode == "text" and not vocabulary.splits_between_words
        self._ties_glued = exact or not vocabulary.splits_at_tokens
        self._ties_all = self._ties_glued and not vocabulary.splits_at_spaces
        self._cuts_marks = exact and bool(vocabulary.trailing_marks)
        # Whether a token inside a run needs no flags of its own.
        in_one_run = self._ties_all and not vocabulary.marks_continuation
        self._skips_inner = exact or (mode == "context" and in_one_run)
        self._has_separators = vocabulary.drops_gaps

    def rows(self, batch: Batch, cache: Cache) -> Ints:
        """Every token's row in the cache's table."""
        cache.find(batch, self._skips_inner)
        if self._mode == "token":
            return batch.rows
        flags, flagged = _flags(batch, cache)
        if self._has_separators and len(flagged) and SEPARATOR in flags.tobytes():
            separators = flagged[flags.take(flagged) == SEPARATOR]
            self._restart_after_separators(batch, cache, separators)
            flags, flagged = _flags(batch, cache)
            flagged = flagged[flags.take(flagged) != SEPARATOR]
        if len(flagged) or self._ties_glued:
            self._look_again(batch, cache, flags, flagged)
        return batch.rows

    def _restart_after_separators(
        self, batch: Batch, cache: Cache, separators: Ints
    ) -> None:
        after = separators + 1
        glued = batch.starts.take(after) == GLUED
        after = after[glued & (batch.hashes.take(after) != CLOSING)]
        cache.restart(batch, after, SPACED)
        if self._mode == "text":
            # A run must not gain a space: a joiner reads otherwise after one.
            in_runs = cache.table.flags.take(batch.rows.take(after)) & TIED_LEFT != 0
            cache.restart(batch, after[in_runs], GLUED)

    def _look_again(
        self, batch: Batch, cache: Cache, flags: np.ndarray, flagged: Ints
    ) -> None:
        own, continued = flags.take(flagged), flagged
        if len(flagged):
            going_on = own & (flags.take(flagged - 1) * (WORD_START // WORD_END))
            continued = flagged[going_on & WORD_START != 0]
        if len(continued) and self._mode == "context":
            cache.restart(batch, continued, CONTINUED)
            continued = continued[:0]
        has_ties = len(own) and np.count_nonzero(own >= TIED_LEFT)
        if not (has_ties or len(continued) or self._ties_glued):
            return
        # Whether each token is tied to the one before.
        if self._ties_glued and not self._ties_all:
            tied = batch.starts != SPACED
        else:
            tied = np.full(len(flags), self._ties_all)
            tied[continued] = True
        if has_ties:
            tied[flagged[own & TIED_LEFT != 0]] = True
            tied[flagged[own & TIED_RIGHT != 0] + 1] = True
        tied &= batch.follows_token()
        if self._cuts_marks:
            tied[1:-1] &= (flags[1:-1] != MARK) | (flags[:-2] != PLAIN_END) | tied[2:]
        self._use_runs(batch, cache, tied)

    def _use_runs(self, batch: Batch, cache: Cache, tied: Bools) -> None:
        members, rows = cache.find_runs(batch, tied)
        if self._mode == "context":
            # Tokens under a crossing piece keep the pieces that they have alone.
            crossed = cache.table.flags.take(rows) == CROSSED
            if np.count_nonzero(crossed):
                if self._skips_inner:
                    cache.fill(batch, members[crossed])
                _restart_after_whitespace(batch, cache, members[crossed])
                members, rows = members[~crossed], rows[~crossed]
        batch.rows[members] = rows


def _flags(batch: Batch, cache: Cache) -> tuple[np.ndarray, Ints]:
    """Every token's flags, and the tokens that need a second look."""
    flags = cache.table.flags.take(batch.rows)
    return flags, (flags & _SECOND_LOOK).nonzero()[0]


def _restart_after_whitespace(batch: Batch, cache: Cache, tokens: Ints) -> None:
    """A token after a whitespace token has no space before it, yet is not glued."""
    glued = tokens[batch.starts.take(tokens) == GLUED].tolist()
    free = [token for token in glued if batch.token(token - 1)[0][-1].isspace()]
    cache.restart(batch, np.array(free, dtype=np.intp), SPACED)

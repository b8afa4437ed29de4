"""Makes table entries: pieces, and flags for how a token depends on its neighbours."""

from collections.abc import Sequence

import numpy as np

from ..ragged import Bools, Ints
from ..vocabularies import Start, Vocabulary
from ..vocabularies.base import GAP
from .alignment import Runs, align
from .table import Entries

# A token with any flag above WORD_END needs a second look.
WORD_END = 1  # a word may go on after it
WORD_START = 2  # it is glued, and may go on with a word
TIED_LEFT = 4  # it must be segmented together with the token before
TIED_RIGHT = 8  # or with the token after
SEPARATOR = 16  # it is whitespace that only parts its neighbours, as a space does
CROSSED = 32  # in a run: a piece covers it and another token


class EntryMaker:
    def __init__(self, vocabulary: Vocabulary) -> None:
        self._vocabulary = vocabulary
        # After these pieces, what follows is not read as it is after a word.
        self._loose = vocabulary.blank.copy()
        self._loose[list(vocabulary.added_ids)] = True

    def for_runs(self, runs: Runs, *, recut: bool) -> Entries:
        ids, spans, lengths, crossed, _, _ = align(self._vocabulary, runs, recut=recut)
        return Entries(ids, spans, lengths, crossed * np.uint8(CROSSED))

    def for_tokens(self, texts: Sequence[str], spaced: Bools, starts: Ints) -> Entries:
        """Segment tokens one by one. `starts` is in ascending order."""
        runs = Runs(texts, spaced, np.ones(len(texts), dtype=np.intp), starts)
        ids, spans, lengths, _, widths, ink_edges = align(self._vocabulary, runs)
        # One past each token's last piece; 0 picks the padding.
        stops = lengths.cumsum() * (lengths > 0)
        reach = np.append(0, spans[:, 1]).take(stops)
        loose = np.append(False, self._loose.take(ids)).take(stops)
        # The normaliser may delete a token, or its end, or turn it into a space.
        deleted = (reach == 0) & ~(loose & spaced & (lengths > 1))
        tied_left = ~ink_edges[:, 0] | deleted
        if binding := self._vocabulary.binding_characters:
            tied_left |= (starts == Start.GLUED) & [t[0] in binding for t in texts]
        tied_right = (~ink_edges[:, 1] | (reach < widths) | loose) & ~spaced
        flags = tied_left * np.uint8(TIED_LEFT) | tied_right * np.uint8(TIED_RIGHT)
        if self._vocabulary.marks_continuation:
            flags |= self._word_flags(texts, reach, ink_edges, starts == Start.GLUED)
        if self._vocabulary.drops_gaps:
            for index in (lengths == 0).nonzero()[0].tolist():
                if not texts[index].strip(GAP):
                    flags[index] = SEPARATOR
        return Entries(ids, spans, lengths, flags)

    def _word_flags(
        self, texts: Sequence[str], reach: Ints, ink_edges: Bools, glued: Bools
    ) -> np.ndarray:
        sides = self._vocabulary.word_sides
        # A deleted token is most often a soft hyphen, inside a word.
        last = zip(texts, reach.tolist(), glued.tolist(), strict=True)
        ends = [sides(text[end - 1])[1] if end else inner for text, end, inner in last]
        flags = (np.array(ends) & ink_edges[:, 1]) * np.uint8(WORD_END)
        candidates = (glued & ink_edges[:, 0]).nonzero()[0]
        going_on = [sides(texts[index][0])[0] for index in candidates.tolist()]
        flags[candidates[np.array(going_on, dtype=bool)]] |= WORD_START
        return flags

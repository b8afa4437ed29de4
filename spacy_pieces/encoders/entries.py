"""Makes table entries: pieces, and flags for how a token depends on its neighbours."""

from functools import lru_cache

from ..vocabularies import Piece, Vocabulary
from ..vocabularies.base import GAP, PLAIN
from .alignment import align
from .batch import GLUED

# A token with any flag above WORD_END needs a second look.
PLAIN_END = 1  # it ends in an ASCII letter or digit
MARK = 2  # it is one of the vocabulary's `trailing_marks`
WORD_END = 4  # a word may go on after it
WORD_START = 8  # it is glued, and may go on with a word
TIED_LEFT = 16  # it must be segmented together with the token before
TIED_RIGHT = 32  # or with the token after
SEPARATOR = 64  # it is whitespace that only parts its neighbours, as a space does
CROSSED = 128  # in a run: a piece covers it and another token


class EntryMaker:
    def __init__(self, vocabulary: Vocabulary) -> None:
        self._vocabulary = vocabulary
        self._segment = vocabulary.segment
        self._blank = vocabulary.blank_ids
        self._loose = vocabulary.loose_ids
        self._binding = vocabulary.binding_characters
        self._marks = vocabulary.trailing_marks
        sides = lru_cache(maxsize=2**15)(vocabulary.word_sides)
        self._sides = sides if vocabulary.marks_continuation else None
        self._drops_gaps = vocabulary.drops_gaps

    def for_run(
        self, text: str, starts: list[int], ends: list[int], start: int, recut: bool
    ) -> tuple[list[list[Piece]], set[int]]:
        """Segment tokens as one text, and align them.

        recut: Let the vocabulary split anew the pieces that cross a token's edge.
        """
        pieces = self._segment(text, start)
        if recut:
            pieces = self._vocabulary.recut(text, pieces, starts)
        return align(pieces, text, starts, ends, self._blank)

    def for_token(
        self, text: str, start: int, spaced: bool = False
    ) -> tuple[list[Piece], int]:
        """A token's pieces and flags. spaced: Whether the next space is its own."""
        whole = text + " " if spaced else text
        pieces, glued, reach = self._segment(whole, start), start == GLUED, 0
        flags = PLAIN_END if text[-1] in PLAIN else 0
        if glued and text[0] in self._binding:
            flags |= TIED_LEFT
        # Most tokens have no whitespace, and pieces that cover them: nothing to align.
        is_plain = " " not in whole and whole.isprintable()
        for id_, _, reach in pieces:
            if reach and id_ in self._loose:
                is_plain = False
        if not is_plain or reach != len(text):
            (pieces,), _ = align(pieces, whole, (0,), (len(text),), self._blank)
            if not pieces and self._drops_gaps and not text.strip(GAP):
                return pieces, SEPARATOR
            reach = pieces[-1][2] if pieces else 0
            flags |= self._ties(text, pieces, reach, spaced)
        if text in self._marks:
            flags |= MARK
        if sides := self._sides:
            # A deleted token is most often a soft hyphen, inside a word.
            if (sides(text[reach - 1])[1] if reach else glued) and text[-1].strip():
                flags |= WORD_END
            if glued and sides(text[0])[0] and text[0].strip():
                flags |= WORD_START
        return pieces, flags

    def _ties(self, text: str, pieces: list[Piece], reach: int, spaced: bool) -> int:
        """reach: Where the last piece ends."""
        loose = bool(pieces) and pieces[-1][0] in self._loose
        # The normaliser may delete a token, or its end, or turn it into a space.
        deleted = not reach and not (loose and spaced and len(pieces) > 1)
        left = deleted or text[0].isspace()
        right = (loose or reach < len(text) or text[-1].isspace()) and not spaced
        return TIED_LEFT * left | TIED_RIGHT * right

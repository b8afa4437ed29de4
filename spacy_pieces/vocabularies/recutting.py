"""Splits WordPiece words again, where one of their pieces crosses a token's edge."""

from bisect import bisect_left, bisect_right
from collections.abc import Callable, Collection, Iterator, Sequence
from itertools import pairwise

from .base import ANCHOR, Piece
from .locating import locate
from .memo import Memo
from .spelling import Spelled


class Recutter:
    """pieces: The string of every id.
    control_ids: Ids that text may not encode to.
    spell: The tokenizer, whose spellings give a text's normalised form.
    """

    def __init__(
        self,
        pieces: Sequence[str],
        control_ids: Collection[int],
        unknown_id: int,
        spell: Callable[[str], list[Spelled]],
    ) -> None:
        from transformers.models.bert_japanese.tokenization_bert_japanese import (
            WordpieceTokenizer,
        )

        self._ids = {p: id_ for id_, p in enumerate(pieces) if id_ not in control_ids}
        self._unknown_id = unknown_id
        self._spell = spell
        self._continues = [piece.startswith("##") for piece in pieces]
        # As a piece of its own, the anchor makes WordPiece go on with `##`.
        self._wordpiece = WordpieceTokenizer({*self._ids, ANCHOR}, unk_token="")
        self._starting = Memo(lambda text: self._split_part(text, ""))
        self._continuing = Memo(lambda text: self._split_part(text, ANCHOR))

    def recut(
        self, text: str, pieces: list[Piece], cuts: list[int], whole: Collection[int]
    ) -> list[Piece]:
        """As `Vocabulary.recut`. Pieces with an id in `whole` may cross a cut."""
        crossing = [
            index
            for index, (id_, start, end) in enumerate(pieces)
            if bisect_right(cuts, start) < bisect_left(cuts, end) and id_ not in whole
        ]
        recut, done = [], 0
        for first, stop in self._words(pieces, crossing):
            start, end = pieces[first][1], pieces[stop - 1][2]
            inner = cuts[bisect_right(cuts, start) : bisect_left(cuts, end)]
            recut += pieces[done:first]
            recut += self._split_word(text, [start, *inner, end])
            done = stop
        return recut + pieces[done:]

    def _words(
        self, pieces: list[Piece], members: list[int]
    ) -> Iterator[tuple[int, int]]:
        """The range of pieces of each word that one of `members` is in."""
        stop = 0
        for first in members:
            if first < stop:
                continue
            done, stop = stop, first + 1
            while first > done and self._continues[pieces[first][0]]:
                first -= 1
            while stop < len(pieces) and self._continues[pieces[stop][0]]:
                stop += 1
            yield first, stop

    def _split_word(self, text: str, edges: list[int]) -> Iterator[Piece]:
        parts = self._starting
        for offset, stop in pairwise(edges):
            for id_, start, end in parts[text[offset:stop]]:
                yield id_, offset + start, offset + end
            parts = self._continuing

    def _split_part(self, text: str, anchor: str) -> list[Piece]:
        spellings = [spelling for _, spelling in self._spell(text)]
        if not spellings:
            return []
        word = "".join(filter(None, spellings))
        pieces = self._wordpiece.tokenize(anchor + word)
        if None in spellings or pieces == [""]:
            return [(self._unknown_id, 0, len(text))]
        pieces = pieces[bool(anchor) :]
        spans = locate(text, [piece.removeprefix("##") for piece in pieces])
        return [(self._ids[p], *span) for p, span in zip(pieces, spans, strict=True)]

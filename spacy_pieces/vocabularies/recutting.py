"""Splits WordPiece words again, where one of their pieces crosses a token's edge."""

from collections.abc import Callable, Collection, Iterator, Sequence
from itertools import pairwise

import numpy as np

from ..ragged import Ints
from .base import ANCHOR
from .locating import locate
from .memo import Memo
from .spelling import Spelled
from .textwise import Piece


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
        self, text: str, ids: Ints, spans: Ints, cuts: Ints, crossing: Ints
    ) -> tuple[Ints, Ints, Ints]:
        """As `Vocabulary.recut`, given the indices of the pieces to cut."""
        kept = np.ones(len(ids), dtype=bool)
        added = []
        firsts = cuts.searchsorted(spans[:, 0], side="right").tolist()
        stops = cuts.searchsorted(spans[:, 1]).tolist()
        cut_list = cuts.tolist()
        for first, stop in self._words(ids.tolist(), crossing.tolist()):
            kept[first:stop] = False
            inner = cut_list[firsts[first] : stops[stop - 1]]
            edges = [spans.item(first, 0), *inner, spans.item(stop - 1, 1)]
            added += [(*piece, first) for piece in self._split_word(text, edges)]
        table = np.column_stack([ids, spans, np.arange(len(ids))])[kept]
        table = np.concatenate([table, np.array(added, dtype=np.intp).reshape(-1, 4)])
        table = table[table[:, 3].argsort(kind="stable")]
        return table[:, 0].astype(np.int32), table[:, 1:3], table[:, 3]

    def _words(self, ids: list[int], members: list[int]) -> Iterator[tuple[int, int]]:
        """The range of pieces of each word that one of `members` is in."""
        stop = 0
        for first in members:
            if first < stop:
                continue
            done, stop = stop, first + 1
            while first > done and self._continues[ids[first]]:
                first -= 1
            while stop < len(ids) and self._continues[ids[stop]]:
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

"""A vocabulary after an edit: it knows its origins, and may join pieces into words."""

import unicodedata
from collections.abc import Collection, Iterable, Sequence
from functools import cached_property, lru_cache
from itertools import groupby
from typing import Any, Self

import numpy as np

from ..ragged import Ints
from .base import Origins, Piece, Start, Vocabulary
from .whole_words import Speller, is_spaced, speller, word_piece_lists

# A node maps an id to the next node, and the text of a word that ends here to its id.
_Trie = dict[Any, Any]


class EditedVocabulary(Vocabulary):
    """inner: The edited pieces, as far as their own kind can hold them.
    words: The other added words, which take the ids after `inner`'s. Each stands
        for its pieces in `inner`, where those cover exactly that whole word.
    origins: The `Origins`' arrays, as little-endian int32.
    """

    stored_as = "edited"

    def __init__(
        self,
        *,
        inner: Vocabulary | bytes,
        words: Sequence[str],
        origins: Sequence[bytes],
    ) -> None:
        if isinstance(inner, bytes):
            inner = Vocabulary.from_bytes(inner)
        self._inner, self._stored_origins = inner, list(origins)
        self.words = list(words)
        self.origins = Origins(*[np.frombuffer(data, dtype="<i4") for data in origins])
        self._spellings = list(map(speller(inner), words))
        self.pieces = [*inner.pieces, *[spelt.piece for spelt in self._spellings]]
        self.kind, self.max_length = inner.kind, inner.max_length
        self.opening, self.closing = inner.opening, inner.closing
        self.roles, self.control_ids = inner.roles, inner.control_ids
        self.allowed = inner.allowed

    def state(self) -> dict[str, Any]:
        inner = self._inner.to_bytes()
        return {"inner": inner, "words": self.words, "origins": self._stored_origins}

    def allowing(self, special: Iterable[str]) -> Self:
        inner = self._inner.allowing(special)
        if inner is self._inner:
            return self
        return type(self)(inner=inner, words=self.words, origins=self._stored_origins)

    @property
    def unwrapped(self) -> Vocabulary:
        return self._inner

    @cached_property
    def splits_at_spaces(self) -> bool:
        spanning = any(" " in spelt.text for spelt in self._spellings)
        return not spanning and self._inner.splits_at_spaces

    @property
    def splits_at_tokens(self) -> bool:
        # A cut makes a word's edge, so a token that is an added word gets its piece.
        return self._inner.splits_at_tokens

    @property
    def drops_gaps(self) -> bool:
        return self.splits_at_spaces and self._inner.drops_gaps

    @property
    def added_ids(self) -> Collection[int]:
        return self._inner.added_ids

    @property
    def binding_characters(self) -> frozenset[str]:
        return self._inner.binding_characters

    @property
    def marks_continuation(self) -> bool:
        return self._inner.marks_continuation

    def word_sides(self, character: str) -> tuple[bool, bool]:
        return self._inner.word_sides(character)

    def common_words(self) -> Iterable[str]:
        return self._inner.common_words()

    def encode(self, texts: Sequence[str]) -> tuple[Ints, Ints]:
        return super().encode(texts) if self.words else self._inner.encode(texts)

    def segment(self, text: str, start: int = Start.TEXT) -> list[Piece]:
        pieces, trie = self._inner.segment(text, start), self._trie
        joined, done = [], 0
        for first in [index for index, p in enumerate(pieces) if p[0] in trie]:
            if first >= done and (match := self._longest_word(text, pieces, first)):
                stop, id_ = match
                joined += pieces[done:first]
                joined.append((id_, pieces[first][1], pieces[stop - 1][2]))
                done = stop
        return joined + pieces[done:] if done else pieces

    def recut(self, text: str, pieces: list[Piece], cuts: list[int]) -> list[Piece]:
        # An added word goes in as its first piece, and stays if it is not cut.
        old = self._old_pieces
        stand_ins = [(old[p[0]][0], *p[1:]) if p[0] in old else p for p in pieces]
        uncut = dict(zip(stand_ins, pieces, strict=True))
        return [uncut.get(p, p) for p in self._inner.recut(text, stand_ins, cuts)]

    def join(self, ids: list[int]) -> str:
        if not self.words:
            return self._inner.join(ids)
        text = ""
        for by_text, group in groupby(ids, self._misspelt.__contains__):
            if by_text:
                for id_ in group:
                    text += (
                        self._misspelt[id_] if text else self._misspelt[id_].lstrip()
                    )
                continue
            old = [part for id_ in group for part in self._old_pieces.get(id_, (id_,))]
            # Decoders treat a text's first piece apart, so put another before it.
            lead = old[:0] if not text else [self.roles.get("unk", old[0])]
            text += self._inner.join(lead + old)[len(self._inner.join(lead)) :]
        return text

    @cached_property
    def _old_pieces(self) -> dict[int, list[int]]:
        old_pieces = word_piece_lists(self._inner, self.words)
        return dict(enumerate(old_pieces, len(self._inner)))

    @cached_property
    def _misspelt(self) -> dict[int, str]:
        """The text of words that the unknown piece would stand in."""
        unknown, first = self.roles.get("unk"), len(self._inner)
        unspaced = self.kind in ("char", "byte_bpe", "sentencepiece")
        return {
            id_: " " * (is_spaced(self, spelt.text) or not unspaced) + spelt.text
            for id_, spelt in enumerate(self._spellings, first)
            if unknown in self._old_pieces[id_]
        }

    @cached_property
    def _trie(self) -> _Trie:
        root: _Trie = {}
        for id_, spelt in enumerate(self._spellings, len(self._inner)):
            node = root
            for old in self._old_pieces[id_]:
                node = node.setdefault(old, {})
            node[spelt.text] = node[None] = id_
        return root

    @cached_property
    def _spell(self) -> Speller:
        return lru_cache(maxsize=2**14)(speller(self._inner))

    def _longest_word(
        self, text: str, pieces: list[Piece], first: int
    ) -> tuple[int, int] | None:
        """The stop and id of the longest added word whose pieces start at `first`."""
        for stop, node in reversed(self._endings(pieces, first)):
            start, end = pieces[first][1], pieces[stop - 1][2]
            word = text[start:end].lstrip()
            if self.kind != "wordpiece":
                whole = _stands_alone(text, end - len(word), end)
            else:
                whole = stop == len(pieces) or self.pieces[pieces[stop][0]][:2] != "##"
            if whole and (id_ := node.get(self._spell(word).text)) is not None:
                return stop, id_
        return None

    def _endings(self, pieces: list[Piece], first: int) -> list[tuple[int, _Trie]]:
        """Where the pieces from `first` on are those of a word."""
        endings = []
        node = self._trie
        for position in range(first, len(pieces)):
            if pieces[position][0] not in node:
                break
            node = node[pieces[position][0]]
            if None in node:
                endings.append((position + 1, node))
        return endings


def _stands_alone(text: str, start: int, end: int) -> bool:
    neighbours = text[max(start - 1, 0) : start] + text[end : end + 1]
    return not any(c == "_" or unicodedata.category(c)[0] in "LMN" for c in neighbours)

"""Finds the pieces that a corpus can use."""

import re
from collections.abc import Iterable

import numpy as np

from ..ragged import Bools
from ..training.texts import Texts, text_batches
from ..vocabularies import Vocabulary
from ..vocabularies.whole_words import speller

_MARKS = re.compile(r"^##(?=.)|(?<=.)(@@|</w>)$|▁")
_REMEMBERED_WORDS = 500_000


def used_pieces(vocabulary: Vocabulary, corpus: Texts, exact: bool) -> Bools:
    """For every id, whether it is a control piece or the corpus can use it.

    Tokens may cut a word anywhere, and so change its pieces. Unless `exact`, a
    piece therefore counts if its characters occur in any word.
    """
    used = np.zeros(len(vocabulary), dtype=bool)
    finder = _Finder(vocabulary)
    spell = speller(vocabulary)
    anywhere = not exact and vocabulary.kind != "word"
    seen: set[str] = set()
    for batch in text_batches(corpus):
        used[vocabulary.encode(batch)[0]] = True
        if anywhere:
            words = set(" ".join(batch).split()) - seen
            finder.search(spell(word).piece for word in words)
            if len(seen) > _REMEMBERED_WORDS:
                seen.clear()
            seen |= words
    if not used.any():
        raise ValueError("The corpus to prune to has no text. Check its path.")
    if anywhere or _builds_by_merges(vocabulary):
        finder.search(vocabulary.piece_array[used])
        used |= finder.found()
        used[list(vocabulary.blank_ids)] = True
    used[list(vocabulary.control_ids)] = True
    return used


def _builds_by_merges(vocabulary: Vocabulary) -> bool:
    """Whether a piece needs the pieces that it is made of."""
    inner = vocabulary.unwrapped
    if inner.stored_as == "tokenizers":
        return bool(inner.parsed["model"]["type"] == "BPE")  # type: ignore[attr-defined]
    return inner.kind in ("bpe", "sentencepiece")


class _Finder:
    """Notes which pieces, without their marks, occur inside some strings."""

    def __init__(self, vocabulary: Vocabulary) -> None:
        self._space = "Ġ" if vocabulary.kind == "byte_bpe" else ""
        self._bare = list(map(self._strip, vocabulary.pieces))
        self._prefixes = {b[:end] for b in self._bare for end in range(1, len(b) + 1)}
        self._found: set[str] = set()

    def _strip(self, piece: str) -> str:
        return _MARKS.sub("", piece).lstrip(self._space)

    def search(self, strings: Iterable[str]) -> None:
        prefixes, note = self._prefixes, self._found.add
        for string in map(self._strip, strings):
            for start in range(len(string)):
                for end in range(start + 1, len(string) + 1):
                    if (part := string[start:end]) not in prefixes:
                        break
                    note(part)

    def found(self) -> Bools:
        return np.array([bare in self._found for bare in self._bare])

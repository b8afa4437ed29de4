"""How a vocabulary would write a word as a single piece."""

import unicodedata
from collections.abc import Callable, Sequence
from functools import partial
from typing import Any, NamedTuple

from ..ragged import Ints
from .base import Start, Vocabulary, end_to_end
from .units import find_units


class Spelling(NamedTuple):
    text: str  # normalised, with single spaces; empty if nothing is left of the word
    piece: str  # in the vocabulary's own alphabet, with its mark for a word's start
    n_parts: int  # the stretches that the vocabulary splits it into, at the least


Speller = Callable[[str], Spelling]


def is_spaced(vocabulary: Vocabulary, word: str) -> bool:
    """Whether the word's piece holds the space before it, as `Ġword` does.

    Chinese and Japanese words have no space before them.
    """
    return vocabulary.kind in ("byte_bpe", "sentencepiece") and (
        word < "\u2e80"
        or unicodedata.east_asian_width(word[0]) not in "WH"
        or unicodedata.category(word[0]) not in ("Lo", "Lm")
        or "가" <= word[0] <= "힣"
    )


def word_piece_lists(vocabulary: Vocabulary, words: Sequence[str]) -> list[list[int]]:
    """The ids that each word gets in running text."""
    starts = (Start.SPACED if is_spaced(vocabulary, w) else Start.GLUED for w in words)
    return [[p[0] for p in pieces] for pieces in map(vocabulary.segment, words, starts)]


def word_pieces(vocabulary: Vocabulary, words: Sequence[str]) -> tuple[Ints, Ints]:
    """The same ids end to end, and each word's count."""
    return end_to_end(word_piece_lists(vocabulary, words))


def speller(vocabulary: Vocabulary) -> Speller:
    inner = vocabulary.unwrapped
    return partial(_SPELLERS[inner.stored_as], inner)


def _tidy(text: str) -> str:
    return " ".join(text.split())


def _spell_tokenizers(vocabulary: Any, word: str) -> Spelling:
    splitting, word = vocabulary.splitting, _tidy(word)
    if vocabulary.kind == "wordpiece":
        # Without the spaces that BERT's normaliser puts around Chinese characters.
        words = ["".join(splitting.normalize(part).split()) for part in word.split()]
        text = " ".join(filter(None, words))
        return Spelling(
            text, text, 1 if _is_plain(text) else len(splitting.words(text))
        )
    text = _tidy(splitting.normalize(word).replace("▁", " "))
    if vocabulary.kind == "sentencepiece":
        return _spell_marked(vocabulary, text)
    if vocabulary.kind != "byte_bpe":
        parts = splitting.words(word)
        return Spelling(
            text * bool(parts), parts[0] if len(parts) == 1 else text, len(parts)
        )
    parts = splitting.words(" " + word if is_spaced(vocabulary, word) else word)
    piece = "".join(parts).lstrip("Ġ")
    return Spelling(text, "Ġ" * is_spaced(vocabulary, word) + piece, len(parts))


def _is_plain(text: str) -> bool:
    return text.isascii() and text.isalpha()


def _spell_marked(vocabulary: Vocabulary, text: str) -> Spelling:
    piece = "▁" * is_spaced(vocabulary, text) + text.replace(" ", "▁")
    return Spelling(text, piece, text.count(" ") + 1)


def _spell_sentencepiece(vocabulary: Any, word: str) -> Spelling:
    text = vocabulary.processor.normalize(word).replace("▁", " ")
    return _spell_marked(vocabulary, _tidy(text))


def _spell_transformers(vocabulary: Any, word: str) -> Spelling:
    text = _tidy(unicodedata.normalize("NFKC", word))
    if getattr(vocabulary.tokenizer, "do_lower_case", False):
        text = text.lower()
    return (
        _spell_marked(vocabulary, text)
        if vocabulary.kind == "sentencepiece"
        else Spelling(text, text, text.count(" ") + 1)
    )


def _spell_words(vocabulary: Any, word: str) -> Spelling:
    parts = [part for part, _, _ in vocabulary.rules.find(word.strip())]
    return Spelling(" ".join(parts), " ".join(parts), len(parts))


def _spell_chars(vocabulary: Any, word: str) -> Spelling:
    text = word if word in vocabulary.listed else vocabulary.normalize(word)
    return Spelling(_tidy(text), _tidy(text), len(_tidy(text)))


def _spell_units(vocabulary: Any, word: str) -> Spelling:
    units = find_units(_tidy(word), vocabulary.rule)
    return Spelling("".join(units), "".join(units), len(units))


_SPELLERS = {
    "tokenizers": _spell_tokenizers,
    "sentencepiece": _spell_sentencepiece,
    "transformers": _spell_transformers,
    "words": _spell_words,
    "chars": _spell_chars,
    "units": _spell_units,
}

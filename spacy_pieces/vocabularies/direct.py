"""Hands plain words straight to a `tokenizers` model.

Most of a tokenizer's time goes into tracking offsets through its stages. A word
that those stages leave as it is, but for a mark in front, can skip them: its
offsets follow from the lengths of its pieces.
"""

import re
from collections.abc import Callable
from typing import Any

from .base import ANCHOR, Piece
from .spec import Spec, steps, unknown_id
from .splitting import Splitting

Segment = Callable[[str], list[Piece]]
Encode = Callable[[str], list[int]]

# For each pre-tokenizer, the words that it is known to leave whole.
_LEFT_WHOLE: dict[frozenset[str], Callable[[str], object]] = {
    frozenset({"BertPreTokenizer"}): str.isalnum,
    frozenset({"ByteLevel"}): re.compile("[A-Za-z]+").fullmatch,
    frozenset({"Metaspace"}): re.compile(r"[^\s▁]+").fullmatch,
}


class DirectSegmenter:
    """model: The model, built from `spec`.
    added: The added tokens that text may match.
    """

    def __init__(
        self, spec: Spec, splitting: Splitting, model: Any, added: list[Spec]
    ) -> None:
        self._model = model
        self._splitting = splitting
        types = {step["type"] for step in steps(spec["pre_tokenizer"])}
        self._is_whole = _LEFT_WHOLE.get(frozenset(types - {"WhitespaceSplit"}))
        contents = [token["content"] for token in added]
        contents += [splitting.normalize(content).strip() for content in contents]
        if spec["model"].get("end_of_word_suffix") or (
            self._is_whole and any(map(self._is_whole, contents))
        ):
            self._is_whole = None
        self._ascii_change = _ascii_change(spec, splitting)
        self._unknown = unknown_id(spec)
        self._infix = len(spec["model"].get("continuing_subword_prefix") or "")

    def segmenter(self, fallback: Segment, prefix: str) -> Segment:
        """Splits plain words as if after `prefix`. `fallback` gets other texts."""
        as_word, tokenize = self._word_reader(prefix), self._model.tokenize
        unknown, infix = self._unknown, self._infix

        def segment(text: str) -> list[Piece]:
            if not (word := as_word(text)):
                return fallback(text)
            pieces, start, end = [], 0, infix + len(text) - len(word)
            for token in tokenize(word):
                id_ = token.id
                if id_ == unknown:
                    return fallback(text)
                end += len(token.value) - infix
                pieces.append((id_, start, end))
                start = end
            return pieces if end == len(text) else fallback(text)

        return segment

    def encoder(self, fallback: Encode, prefix: str) -> Encode:
        """As `segmenter`, for ids alone."""
        as_word, tokenize = self._word_reader(prefix), self._model.tokenize

        def encode(text: str) -> list[int]:
            word = as_word(text)
            return [token.id for token in tokenize(word)] if word else fallback(text)

        return encode

    def _word_reader(self, prefix: str) -> Callable[[str], str]:
        """Gives what the model sees of a plain word, and "" for any other text."""
        is_whole, mark = self._is_whole, self._mark(prefix)
        if is_whole is None or mark is None:
            return lambda text: ""
        change, normalize = self._ascii_change, self._splitting.normalize

        def as_word(text: str) -> str:
            is_ascii = text.isascii()
            if not (is_ascii and text.isalpha()) and not is_whole(text):
                return ""
            if change and is_ascii and text.isprintable():
                return mark + change(text)
            return (
                mark + text if normalize(prefix + text)[len(prefix) :] == text else ""
            )

        return as_word

    def _mark(self, prefix: str) -> str | None:
        """What the model sees in front of a word that comes after `prefix`."""
        if self._infix and prefix == ANCHOR:
            return None  # WordPiece needs the anchor itself, to go on with `##`
        seen = "".join(self._splitting.words(prefix + "ab"))
        if prefix.startswith(ANCHOR):
            seen = seen.removeprefix(self._splitting.anchor)
        return seen[:-2] if seen in ("ab", "▁ab", "Ġab") else None


def _ascii_change(spec: Spec, splitting: Splitting) -> Callable[[str], str] | None:
    """What the normaliser does to printable ASCII, if it goes letter by letter."""
    for step in steps(spec["normalizer"]):
        if step["type"] == "Replace" and step["pattern"] != {"Regex": " {2,}"}:
            return None
    printable = "".join(map(chr, range(0x21, 0x7F)))
    changes: tuple[Callable[[str], str], ...] = (str, str.lower)
    normal = splitting.normalize(printable)
    return next((change for change in changes if change(printable) == normal), None)

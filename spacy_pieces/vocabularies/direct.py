"""Hands plain words straight to a `tokenizers` model.

Most of a tokenizer's time goes into tracking offsets through its stages. A word
that those stages leave as it is, but for a mark in front, can skip them: its
offsets follow from the lengths of its pieces.
"""

import re
from collections.abc import Callable, Sequence
from itertools import chain, compress
from operator import attrgetter
from typing import Any

import numpy as np

from ..ragged import Ints, ranges, row_starts
from .base import ANCHOR, Segments
from .spec import Spec, model_pieces, steps, unknown_id
from .splitting import Splitting

_ID = attrgetter("id")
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
        self._marks: dict[str, str | None] = {}
        self._ascii_change = _ascii_change(spec, splitting)

        named = model_pieces(spec)
        self._widths = np.zeros(max(named) + 1, dtype=np.intp)
        self._widths[list(named)] = list(map(len, named.values()))
        if (unknown := unknown_id(spec)) is not None:
            self._widths[unknown] = 2**40  # fits no word
        self._infix = len(spec["model"].get("continuing_subword_prefix") or "")

    def segment(
        self, texts: Sequence[str], prefix: str, rest: Callable[[list[str]], Segments]
    ) -> Segments:
        """Split texts after `prefix`, leaving to `rest` those that are not plain."""
        mark = self._mark(prefix)
        if mark is None or not texts:
            return rest(list(texts))
        words = self._plain_words(texts, prefix)
        plain = np.fromiter(map(bool, words), dtype=bool, count=len(words))
        # Not in threads, which gain little here and can hang a forked process.
        tokenize = self._model.tokenize
        found = [tokenize(mark + word) if word else () for word in words]
        counts = np.fromiter(map(len, found), dtype=np.intp, count=len(found))
        ids = np.fromiter(map(_ID, chain.from_iterable(found)), dtype=np.int32)

        firsts = row_starts(counts)
        widths = self._widths.take(ids) - self._infix
        widths[firsts[counts > 0]] += self._infix - len(mark)
        before = np.append(0, widths.cumsum())
        lengths = np.fromiter(map(len, words), dtype=np.intp, count=len(words))
        plain &= before.take(firsts + counts) - before.take(firsts) == lengths
        spans = np.stack([before[:-1], before[1:]], axis=1)
        spans -= before.take(firsts).repeat(counts)[:, None]
        if plain.all():
            return Segments(ids, spans, counts)
        others = rest(list(compress(texts, ~plain)))
        return _replace(Segments(ids, spans, counts), (~plain).nonzero()[0], others)

    def _mark(self, prefix: str) -> str | None:
        """What the model sees in front of a word that comes after `prefix`."""
        if prefix not in self._marks:
            seen = "".join(self._splitting.words(prefix + "ab"))
            if prefix.startswith(ANCHOR):
                seen = seen.removeprefix(self._splitting.anchor)
            usable = self._is_whole and seen in ("ab", "▁ab", "Ġab")
            # WordPiece needs the anchor itself, to go on with `##`.
            usable = usable and not (self._infix and prefix == ANCHOR)
            self._marks[prefix] = seen[:-2] if usable else None
        return self._marks[prefix]

    def _plain_words(self, texts: Sequence[str], prefix: str) -> list[str]:
        """Each text as the normaliser leaves it, or "" if that moves offsets."""
        is_whole: Any = self._is_whole
        words = [text if is_whole(text) else "" for text in texts]
        normalizer = self._splitting.frame.normalizer
        if not normalizer:
            return words
        normalize, skipped = normalizer.normalize_str, len(prefix)
        if change := self._ascii_change:
            return [
                change(word)
                if word.isascii() and word.isprintable()
                else word * (normalize(prefix + word)[skipped:] == word)
                for word in words
            ]
        return [word * (normalize(prefix + word)[skipped:] == word) for word in words]


def _ascii_change(spec: Spec, splitting: Splitting) -> Callable[[str], str] | None:
    """What the normaliser does to printable ASCII, if it goes letter by letter."""
    for step in steps(spec["normalizer"]):
        if step["type"] == "Replace" and step["pattern"] != {"Regex": " {2,}"}:
            return None
    printable = "".join(map(chr, range(0x21, 0x7F)))
    changes: tuple[Callable[[str], str], ...] = (str, str.lower)
    normal = splitting.normalize(printable)
    return next((change for change in changes if change(printable) == normal), None)


def _replace(segments: Segments, rows: Ints, others: Segments) -> Segments:
    """`segments`, with the pieces of some texts taken from `others`."""
    counts, firsts = segments.counts.copy(), row_starts(segments.counts)
    counts[rows] = others.counts
    firsts[rows] = row_starts(others.counts) + len(segments.ids)
    order = ranges(firsts, counts)
    ids = np.concatenate([segments.ids, others.ids]).take(order)
    spans = np.concatenate([segments.spans, others.spans]).take(order, axis=0)
    return Segments(ids, spans, counts)

"""Runs a `tokenizers` model on many short texts in one call."""

from collections.abc import Sequence
from itertools import chain

import numpy as np
from tokenizers import AddedToken, Tokenizer

from ..ragged import Ints
from .base import Segments
from .spec import Spec

# An Encoding costs over 100 bytes a piece, so big batches go in parts.
_TEXTS_PER_CALL = 2048


class Segmenter:
    """A tokenizer without markers, whose added tokens keep the spec's ids."""

    def __init__(
        self, model: object, normalizer: object, splitter: object, added: list[Spec]
    ) -> None:
        self._tokenizer = tokenizer = Tokenizer(model)
        tokenizer.normalizer = normalizer
        tokenizer.pre_tokenizer = splitter
        flags = ("single_word", "lstrip", "rstrip", "normalized")
        tokenizer.add_tokens(
            [
                AddedToken(token["content"], **{flag: token[flag] for flag in flags})
                for token in added
            ]
        )
        model_size = tokenizer.get_vocab_size(with_added_tokens=False)
        self._true_ids = np.arange(model_size + len(added), dtype=np.int32)
        for token in added:
            self._true_ids[tokenizer.token_to_id(token["content"])] = token["id"]

    def segment(self, texts: Sequence[str], prefix: str = "") -> Segments:
        """Split each text alone, after `prefix`. Spans count the prefix."""
        ids: list[int] = []
        spans: list[int] = []
        counts = [np.zeros(0, dtype=np.intp)]
        for first in range(0, len(texts), _TEXTS_PER_CALL):
            part = [prefix + text for text in texts[first : first + _TEXTS_PER_CALL]]
            encoding = self._tokenizer.encode(part, is_pretokenized=True)
            ids += encoding.ids
            spans += chain.from_iterable(encoding.offsets)
            owners = np.array(encoding.word_ids, dtype=np.intp)
            counts.append(np.bincount(owners, minlength=len(part)))
        return Segments(
            self._true_ids.take(np.array(ids, dtype=np.intp)),
            np.array(spans, dtype=np.intp).reshape(-1, 2),
            np.concatenate(counts),
        )

    def encode(self, texts: Sequence[str]) -> tuple[Ints, Ints]:
        """Ids and counts alone, which is quicker and uses every core."""
        rows: list[list[int]] = []
        for first in range(0, len(texts), _TEXTS_PER_CALL):
            part = list(texts[first : first + _TEXTS_PER_CALL])
            rows += [row.ids for row in self._tokenizer.encode_batch_fast(part)]
        ids = np.fromiter(chain.from_iterable(rows), dtype=np.intp)
        return self._true_ids.take(ids), np.fromiter(map(len, rows), dtype=np.intp)

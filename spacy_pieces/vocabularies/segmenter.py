"""Runs a whole `tokenizers` pipeline, with no markers."""

from collections.abc import Iterator, Sequence

from tokenizers import AddedToken, Tokenizer

from .base import Piece
from .spec import Spec

# An Encoding costs over 100 bytes a piece, so big batches go in parts.
_TEXTS_PER_CALL = 2048


class Segmenter:
    """Its added tokens keep the spec's ids."""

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
        ids = {tokenizer.token_to_id(token["content"]): token["id"] for token in added}
        self._moved = {given: true for given, true in ids.items() if given != true}

    def segment(self, text: str) -> list[Piece]:
        encoding = self._tokenizer.encode(text)
        pairs = zip(self._true_ids(encoding.ids), encoding.offsets, strict=True)
        return [(id_, start, end) for id_, (start, end) in pairs]

    def encode_one(self, text: str) -> list[int]:
        return self._true_ids(self._tokenizer.encode(text).ids)

    def encode(self, texts: Sequence[str]) -> Iterator[list[int]]:
        """Each text's ids alone, which is quicker and may use every core."""
        encode = self._tokenizer.encode_batch_fast
        for first in range(0, len(texts), _TEXTS_PER_CALL):
            for encoding in encode(texts[first : first + _TEXTS_PER_CALL]):
                yield self._true_ids(encoding.ids)

    def _true_ids(self, ids: list[int]) -> list[int]:
        return list(map(self._moved.get, ids, ids)) if self._moved else ids

"""A vocabulary of whole words, found by the rules of Keras' `Tokenizer`."""

import re
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import asdict, dataclass
from functools import cached_property
from itertools import repeat
from typing import Any

import numpy as np

from ..ragged import Ints, row_lengths
from .base import Piece
from .listed import ListedVocabulary

FILTERS = '!"#$%&()*+,-./:;<=>?@[\\]^_`{|}~\t\n'
# Bytes that UTF-8 never has.
_GAP, TEXT_END = b"\xfe", b"\xff"
_DROPPED, _ENDED = -1, -2


@dataclass(frozen=True)
class WordRules:
    """lower: Whether text is put in lower case.
    filters: Characters that part words, and are dropped.
    split: The string that parts words.
    """

    lower: bool = True
    filters: str = FILTERS
    split: str = " "

    def __post_init__(self) -> None:
        if not self.split:
            raise ValueError('split is empty. For single characters, use kind="char".')

    @cached_property
    def separators(self) -> list[str]:
        return [self.split, *self.filters]

    @cached_property
    def pattern(self) -> re.Pattern[str]:
        return re.compile("|".join(map(re.escape, self.separators)))

    @cached_property
    def _table(self) -> bytes:
        single = "".join(s for s in self.separators if len(s.encode()) == 1).encode()
        return bytes.maketrans(single, _GAP * len(single))

    def scan(self, texts: Sequence[str]) -> list[bytes]:
        """All the texts' words in UTF-8, with empty ones, and `TEXT_END` after each."""
        cased = map(str.lower, texts) if self.lower else texts
        data = (_GAP + TEXT_END + _GAP).join([*map(str.encode, cased), b""])
        for separator in map(str.encode, self.separators):
            if len(separator) > 1:
                data = data.replace(separator, _GAP)
        return data.translate(self._table).split(_GAP)

    def find(self, text: str) -> Iterator[tuple[str, int, int]]:
        """One text's words, with their spans."""
        cased = text.lower() if self.lower else text
        origins: Sequence[int] = range(len(text))
        if len(cased) != len(text):
            origins = [index for index, c in enumerate(text) for _ in c.lower()]
        start = 0
        gaps = [match.span() for match in self.pattern.finditer(cased)]
        for end, following in [*gaps, (len(cased), 0)]:
            if start < end:
                yield cased[start:end], origins[start], origins[end - 1] + 1
            start = following


class WordVocabulary(ListedVocabulary):
    """Without the role `unk`, a word that is not listed is dropped.

    rules: The fields of `WordRules`.
    """

    stored_as = "words"
    kind = "word"

    def __init__(
        self,
        *,
        pieces: Sequence[str],
        roles: Mapping[str, int],
        reserved: Sequence[int] = (),
        rules: Mapping[str, Any] | None = None,
    ) -> None:
        super().__init__(pieces, roles, reserved)
        self.rules = WordRules(**rules or {})
        self._ids = {piece.encode(): id_ for piece, id_ in self.listed.items()}
        self._ids |= {b"": _DROPPED, TEXT_END: _ENDED}
        self._unknown = roles.get("unk", _DROPPED)

    def state(self) -> dict[str, Any]:
        return super().state() | {"rules": asdict(self.rules)}

    @property
    def splits_at_spaces(self) -> bool:
        split = self.rules.split
        return split == " " or (" " in self.rules.filters and " " not in split)

    def prefix(self, start: int) -> str:
        return ""

    def split(self, text: str) -> list[Piece]:
        return [
            (id_, start, end)
            for word, start, end in self.rules.find(text)
            if (id_ := self._ids.get(word.encode(), self._unknown)) != _DROPPED
        ]

    def encode(self, texts: Sequence[str]) -> tuple[Ints, Ints]:
        if self.allowed:
            return super().encode(texts)
        parts = [np.zeros(0, dtype=np.int32)]
        # Few enough at a time that the words stay in the processor's cache.
        for first in range(0, len(texts), 256):
            words = self.rules.scan(texts[first : first + 256])
            found = map(self._ids.get, words, repeat(self._unknown))
            parts.append(np.fromiter(found, np.int32, len(words)))
        ids = np.concatenate(parts)
        ids = ids[ids != _DROPPED]
        is_end = ids == _ENDED
        return ids[~is_end], row_lengths(is_end.nonzero()[0] + 1) - 1

    def join(self, ids: list[int]) -> str:
        return " ".join(map(self.pieces.__getitem__, ids))

    def common_words(self) -> Iterator[str]:
        return filter(str.isalnum, self.pieces)

"""The shared part of vocabularies that segment one text at a time."""

import re
from abc import abstractmethod
from collections.abc import Collection, Iterable, Iterator, Mapping, Sequence
from functools import cached_property

import numpy as np

from .base import ANCHOR, Segments, Start, Vocabulary

#: A piece's id, start and end.
Piece = tuple[int, int, int]


class TextwiseVocabulary(Vocabulary):
    """Matches added and allowed pieces, and leaves the rest to `split`."""

    #: Ordinary pieces that are matched before the text is split.
    added: Mapping[str, int] = {}

    @abstractmethod
    def split(self, text: str) -> Iterable[Piece]:
        """The pieces of a text that has no added piece in it."""

    def prefix(self, start: Start) -> str:
        """The text to put first so that `split` sees `start`."""
        if self.kind == "sentencepiece":
            return {Start.TEXT: "", Start.SPACED: ANCHOR + " "}.get(start, ANCHOR)
        return " " if start == Start.SPACED else ""

    @property
    def added_ids(self) -> Collection[int]:
        return self._matched.values()

    def segment(self, texts: Sequence[str], start: Start = Start.TEXT) -> Segments:
        prefix = self.prefix(start)
        split = self._split_around_matches if self._matched else self.split
        pieces: list[Piece] = []
        bounds = [0]
        for text in texts:
            pieces += split(prefix + text)
            bounds.append(len(pieces))
        table = np.array(pieces, dtype=np.intp).reshape(-1, 3)
        ids = table[:, 0].astype(np.int32)
        return Segments(ids, table[:, 1:], np.diff(bounds)).after(prefix)

    @cached_property
    def _matched(self) -> dict[str, int]:
        control = {self.pieces[id_]: id_ for id_ in self.control_ids}
        return {**self.added, **{piece: control[piece] for piece in self.allowed}}

    @cached_property
    def _matcher(self) -> re.Pattern[str]:
        longest_first = sorted(self._matched, key=len, reverse=True)
        return re.compile(f"({'|'.join(map(re.escape, longest_first))})")

    def _split_around_matches(self, text: str) -> Iterator[Piece]:
        offset = 0
        for part in self._matcher.split(text):
            if part in self._matched:
                yield self._matched[part], offset, offset + len(part)
            elif part:
                for id_, start, end in self.split(part):
                    yield id_, offset + start, offset + end
            offset += len(part)

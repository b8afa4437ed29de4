"""The shared part of vocabularies that match their added pieces in Python."""

import re
from abc import abstractmethod
from collections.abc import Collection, Iterator, Mapping
from functools import cached_property

from .base import ANCHOR, Piece, Start, Vocabulary, after_prefix


class TextwiseVocabulary(Vocabulary):
    """Matches added and allowed pieces, and leaves the rest to `split`."""

    #: Ordinary pieces that are matched before the text is split.
    added: Mapping[str, int] = {}

    @abstractmethod
    def split(self, text: str) -> list[Piece]:
        """The pieces of a text that has no added piece in it."""

    def prefix(self, start: int) -> str:
        """The text to put first so that `split` sees `start`."""
        if self.kind == "sentencepiece":
            return "" if start == Start.TEXT else ANCHOR + " " * (start == Start.SPACED)
        return " " if start == Start.SPACED else ""

    @property
    def added_ids(self) -> Collection[int]:
        return self._matched.values()

    def segment(self, text: str, start: int = Start.TEXT) -> list[Piece]:
        prefix = self.prefix(start)
        if self._matched:
            return after_prefix([*self._split_around_matches(prefix + text)], prefix)
        return after_prefix(self.split(prefix + text), prefix)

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

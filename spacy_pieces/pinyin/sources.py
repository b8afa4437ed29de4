"""The reading of every character of a text, from a choice of sources."""

from collections.abc import Sequence
from functools import cache

import numpy as np

from ..ragged import Ints, row_starts
from .dictionaries import character_readings, code_points, phrases
from .polyphones import GAP, network
from .symbols import NO_READING, Readings

SOURCES = ("combined", "dictionary", "g2pm")


class Reader:
    """Phrases settle what they can, and the network reads the other polyphones."""

    def __init__(self, source: str) -> None:
        self._characters = character_readings()
        self._network = None if source == "dictionary" else network()
        large = source == "dictionary"
        self._phrases = None if source == "g2pm" else phrases(large=large)

    def read(self, texts: Sequence[str]) -> tuple[Readings, Ints]:
        """A reading for each character, and where each text's readings start.

        There is a gap with no reading before each text and after the last.
        """
        codes = code_points(GAP.join(["", *texts, ""]))
        readings = self._characters.take(codes, mode="clip")
        spaces = (codes == ord(" ")).nonzero()[0]
        if len(spaces):
            # Text that was split into words has spaces inside its phrases.
            before, after = readings.take(spaces - 1), readings.take(spaces + 1)
            kept = np.ones(len(codes), dtype=bool)
            kept[spaces[(before != NO_READING) & (after != NO_READING)]] = False
            readings[kept] = self._in_context(codes[kept], readings[kept])
        else:
            self._in_context(codes, readings)
        widths = np.fromiter(map(len, texts), np.intp, len(texts)) + len(GAP)
        return readings, row_starts(widths) + len(GAP)

    def _in_context(self, codes: Ints, readings: Readings) -> Readings:
        settled = self._phrases.apply(codes, readings) if self._phrases else None
        if self._network:
            self._network.apply(codes, readings, settled)
        return readings


@cache
def reader(source: str) -> Reader:
    return Reader(source)

"""The reading of every character of a text, from a choice of sources."""

from collections.abc import Sequence
from functools import cache
from itertools import accumulate

from ..ragged import Ints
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

    def read(self, texts: Sequence[str]) -> tuple[Readings, list[int]]:
        """A reading for each character, and where each text's readings start.

        There is a gap with no reading before each text and after the last.
        """
        text = GAP.join(["", *texts, ""])
        codes = code_points(text)
        readings = self._characters.take(codes, mode="clip")
        if " " in text:
            # Text that was split into words has spaces inside its phrases.
            has_reading = readings != NO_READING
            kept = codes != ord(" ")
            kept[1:-1] |= ~(has_reading[:-2] & has_reading[2:])
            readings[kept] = self._in_context(codes[kept], readings[kept])
        else:
            self._in_context(codes, readings)
        widths = [len(one) + len(GAP) for one in texts]
        return readings, list(accumulate(widths, initial=len(GAP)))[:-1]

    def _in_context(self, codes: Ints, readings: Readings) -> Readings:
        settled = self._phrases.apply(codes, readings) if self._phrases else None
        if self._network:
            self._network.apply(codes, readings, settled)
        return readings


@cache
def reader(source: str) -> Reader:
    return Reader(source)

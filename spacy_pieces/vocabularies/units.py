"""A table of Japanese units, of morae or of single code points."""

import re
import unicodedata
from collections.abc import Mapping, Sequence
from functools import cached_property
from typing import Any

import numpy as np

from ..ragged import Ints, row_lengths
from .base import Piece
from .listed import ListedVocabulary

#: The ids below `FIRST_UNIT` in every table. The empty ones are free.
HEAD = ("<unk>", "<pad>", " ", "</s>", "<mask>", "", "", "", "", "")
ROLES = {"unk": 0, "pad": 1, "eos": 3, "mask": 4}
FIRST_UNIT = len(HEAD)

SMALL_KANA = "ぁぃぅぇぉゃゅょっゎァィゥェォャュョッヮヵヶ"
_GLIDES = "ぁぃぅぇぉゃゅょゎァィゥェォャュョヮｧｨｩｪｫｬｭｮ"
_VOICING = "\u3099\u309a\uff9e\uff9f"
# A full-size kana. `ん`, `っ` and `ー` are morae by themselves.
_HOST = f"(?![{SMALL_KANA}んン])[ぁ-ゔァ-ヺｦｱ-ﾜ]"
#: What each rule takes as one unit. `.` leaves out newlines.
PATTERNS = {
    "unit": f".[{SMALL_KANA}]?",
    "mora": f"{_HOST}[{_VOICING}]?[{_GLIDES}]?|.",
    "char": ".",
}
_COMPILED = {rule: re.compile(pattern) for rule, pattern in PATTERNS.items()}
_VARIANT = re.compile(f"[{_VOICING}ｦ-ﾝ]")

# For each code point, its place in SMALL_KANA from 1. The last entry is for the rest.
_SMALL = np.zeros(0x3100, dtype=np.int8)
_SMALL[[*map(ord, SMALL_KANA)]] = range(1, len(SMALL_KANA) + 1)


def find_units(text: str, rule: str) -> list[str]:
    """A text's units. A mora is given in its full-width, composed form."""
    units: list[str] = _COMPILED[rule].findall(text)
    if rule == "mora" and _VARIANT.search(text):
        return [
            unicodedata.normalize("NFKC", unit) if _VARIANT.search(unit) else unit
            for unit in units
        ]
    return units


class UnitVocabulary(ListedVocabulary):
    """rule: `unit` (a character and at most one small kana), `mora` or `char`.
    add_eos: Whether texts get the end marker.
    """

    stored_as = "units"
    kind = "char"

    def __init__(
        self,
        *,
        pieces: Sequence[str],
        roles: Mapping[str, int],
        reserved: Sequence[int] = (),
        rule: str = "unit",
        add_eos: bool = True,
    ) -> None:
        super().__init__(pieces, roles, reserved)
        self.rule = rule
        self.closing = self.closing if add_eos else ()
        # A table lists the space again, under an id that text never gets.
        self.listed[" "] = self.pieces.index(" ")

    def state(self) -> dict[str, Any]:
        return super().state() | {"rule": self.rule, "add_eos": bool(self.closing)}

    @property
    def splits_at_spaces(self) -> bool:
        return True

    @property
    def splits_at_tokens(self) -> bool:
        return True

    def split(self, text: str) -> list[Piece]:
        find, unknown = self.listed.get, self.roles["unk"]
        matches = _COMPILED[self.rule].finditer(text)
        units = zip(find_units(text, self.rule), matches, strict=True)
        return [(find(unit, unknown), *match.span()) for unit, match in units]

    def encode(self, texts: Sequence[str]) -> tuple[Ints, Ints]:
        if self.allowed or self.rule == "mora":
            return super().encode(texts)
        joined = "\n".join([*texts, ""]).encode("utf-32-le")
        codes = np.frombuffer(joined, dtype="<i4")
        is_start = codes != ord("\n")
        rows, table = self._lookup
        places = rows.take(codes, mode="clip")
        if self.rule == "unit":
            small = _SMALL.take(codes, mode="clip")
            tails = _tails(small.nonzero()[0], is_start)
            places[tails - 1] += small.take(tails)
            is_start[tails] = False
        starts = is_start.nonzero()[0]
        ends = np.cumsum(np.fromiter(map(len, texts), np.intp, len(texts)) + 1)
        counts = row_lengths(starts.searchsorted(ends))
        return table.take(places.take(starts)), counts

    @cached_property
    def _lookup(self) -> tuple[Ints, Ints]:
        """Where each first character's row starts, and ids by row and small kana."""
        units = {
            (ord(unit[0]), SMALL_KANA.index(unit[1]) + 1 if unit[1:] else 0): id_
            for unit, id_ in self.listed.items()
            if _COMPILED["unit"].fullmatch(unit)
        }
        codes, columns = np.array(list(units)).T
        firsts, width = np.unique(codes), len(SMALL_KANA) + 1
        rows = np.zeros(firsts[-1] + 2, dtype=np.int32)
        rows[firsts] = np.arange(1, len(firsts) + 1) * width
        table = np.full((len(firsts) + 1) * width, self.roles["unk"], dtype=np.int32)
        table[rows.take(codes) + columns] = list(units.values())
        return rows, table


def _tails(small: Ints, is_character: np.ndarray) -> Ints:
    """Of the small kana's positions, those that join the character before."""
    opens_run = row_lengths(small + 2) > 1
    run_starts = np.maximum.accumulate(small * opens_run)
    # The text ends in a newline, so position -1 is no character either.
    hosted = is_character.take(run_starts - 1)
    return small[(small - run_starts + hosted) % 2 == 1]

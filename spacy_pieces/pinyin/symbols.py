"""Readings, such as `2hang`: a tone and letters, as ids in ReaLiSe's symbol table.

A reading is packed into one integer, a symbol id a byte, so that arrays of them
are gathered in one step and unpacked with a view.
"""

from functools import cache
from string import ascii_lowercase

import numpy as np
from numpy.typing import NDArray

from ..ragged import Ints

#: The symbol of every id. 0 is padding, and `U` stands for no reading.
SYMBOLS = ("", *"12345", *ascii_lowercase, "U")
MAX_SYMBOLS = 7
READING = np.dtype("<u8")
NO_READING = SYMBOLS.index("U")
NOTHING = np.array([NO_READING], dtype=READING)

Readings = NDArray[np.uint64]


def pack(syllable: str) -> int:
    """The reading of a syllable with its tone last, such as `hang2`."""
    spelling = syllable[-1] + syllable[:-1].replace("ê", "e").replace("u:", "v")
    return int.from_bytes(bytes(map(SYMBOLS.index, spelling)), "little")


@cache
def spell(reading: int) -> str:
    return "".join(SYMBOLS[id_] for id_ in reading.to_bytes(8, "little"))


def padded(readings: Readings) -> Ints:
    """(n_readings, MAX_SYMBOLS): symbol ids, then zeros."""
    return readings.view(np.uint8).reshape(-1, 8)[:, :MAX_SYMBOLS].astype(np.int32)


def count_symbols(readings: Readings) -> Ints:
    used = readings.view(np.uint8) != 0
    return np.bitwise_count(used.view(np.uint64)).astype(np.int32)


def unpack(readings: Readings) -> Ints:
    """The symbol ids end to end."""
    symbols = readings.view(np.uint8)
    return symbols.compress(symbols != 0).astype(np.int32)

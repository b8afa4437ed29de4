"""Array operations on rows of different lengths, stored end to end."""

from typing import Any

import numpy as np
from numpy.typing import NDArray

Ints = NDArray[np.signedinteger[Any]]
Bools = NDArray[np.bool_]


def ranges(starts: Ints, lengths: Ints) -> Ints:
    """`arange(start, start + length)` for every pair, end to end."""
    ends = np.add.accumulate(lengths, dtype=np.intp)
    indices = (starts + lengths - ends).repeat(lengths)
    indices += np.arange(len(indices))
    return indices


def row_starts(lengths: Ints) -> Ints:
    """Where each row starts."""
    return np.add.accumulate(lengths, dtype=np.intp) - lengths


def row_numbers(lengths: Ints) -> Ints:
    """The row that each item is in."""
    return np.arange(len(lengths)).repeat(lengths)


def row_lengths(stops: Ints) -> Ints:
    """As `np.diff(stops, prepend=0)`, without its fixed cost."""
    lengths = stops.copy()
    lengths[1:] -= stops[:-1]
    return lengths

"""Cuts pieces into overlapping windows, batches those, and merges their vectors.

A window is a list of row numbers in one flat array of pieces, so a marker or an
overlapped piece is simply a row that several windows share.
"""

from collections.abc import Iterable, Iterator
from typing import Any, NamedTuple

import numpy as np
from thinc.api import Ops
from thinc.types import Floats2d

from ..ragged import Ints, ranges, row_numbers, row_starts

# A padded batch ends before a window that is this much shorter than its first.
_LEAST_FILL = 0.75
# Below this many pieces, another pass costs more than some padding does.
_SMALL_BATCH = 256


class Windows(NamedTuple):
    rows: Ints  # (sum of lengths,): the windows' pieces, end to end
    lengths: Ints  # (n_windows,)

    def take(self, numbers: Ints) -> "Windows":
        lengths = self.lengths[numbers]
        places = ranges(row_starts(self.lengths)[numbers], lengths)
        return Windows(self.rows[places], lengths)


def check_window(window: int, stride: int) -> None:
    if not 1 <= stride <= window:
        raise ValueError(
            f"stride is {stride} and window is {window}, but stride must be between 1 "
            "and window, or some pieces would be in no window."
        )


def plan_windows(
    starts: Ints,
    lengths: Ints,
    window: int,
    stride: int,
    *,
    opening: Ints | None = None,
    closing: Ints | None = None,
    every_stride: bool = False,
) -> Windows:
    """Cover stretches of pieces with windows, in order.

    starts, lengths: (n_stretches,): the rows of each doc or sentence.
    window: The most pieces in a window, not counting its markers.
    opening, closing: (n_stretches, n_markers): rows to put around each window.
    every_stride: Go on starting windows after one has reached the stretch's end.
    """
    check_window(window, stride)
    beyond_first = lengths - (stride if every_stride else window)
    counts = 1 + np.maximum(-(-beyond_first // stride), 0)
    owners = row_numbers(counts)
    offsets = ranges(np.zeros_like(counts), counts) * stride
    sizes = np.minimum(lengths[owners] - offsets, window)

    nothing = np.zeros((len(starts), 0), dtype=np.intp)
    before, after = (
        (nothing if markers is None else markers)[owners]
        for markers in (opening, closing)
    )
    part_starts = np.column_stack([before, starts[owners] + offsets, after])
    part_sizes = np.column_stack([np.ones_like(before), sizes, np.ones_like(after)])
    totals = part_sizes.sum(axis=1)
    return Windows(ranges(part_starts.ravel(), part_sizes.ravel()), totals[totals > 0])


def batch_by_length(
    windows: Windows, max_pieces: int, *, padded: bool = False
) -> list[Windows]:
    """Batches of at most `max_pieces` (or of one window), longest windows first.

    padded: Count each window as long as its batch's first, and keep that waste low.
    """
    order = np.argsort(-windows.lengths, kind="stable")
    rows, lengths = windows.take(order)
    batches = []
    first = first_row = row = size = longest = 0
    for number, length in enumerate(lengths.tolist()):
        full = size + (longest if padded else length) > max_pieces
        wasteful = padded and size >= _SMALL_BATCH and length < _LEAST_FILL * longest
        if size and (full or wasteful):
            batches.append(Windows(rows[first_row:row], lengths[first:number]))
            size = 0
        if not size:
            first, first_row, longest = number, row, length
        size += longest if padded else length
        row += length
    if size:
        batches.append(Windows(rows[first_row:], lengths[first:]))
    return batches


class Overlaps:
    """Averages each piece's vectors over the windows that hold it."""

    def __init__(self, ops: Ops, batches: list[Windows], n_pieces: int) -> None:
        rows: list[Any] = [batch.rows for batch in batches]
        counts = np.bincount(
            np.concatenate([*rows, np.zeros(0, np.intp)]), None, n_pieces
        )
        self._ops = ops
        self._rows: list[Any] = [ops.asarray(part, dtype="int32") for part in rows]
        self._shares = ops.asarray2f(1 / np.maximum(counts, 1, dtype="f")[:, None])

    def merge(self, vectors: Iterable[Any], width: int) -> Floats2d:
        """(n_pieces, width), with zeros for a piece that is in no window.

        vectors: One (n_rows, width) array a batch. Each is let go once it is added.
        """
        total = self._ops.alloc2f(len(self._shares), width)
        for rows, part in zip(self._rows, vectors, strict=True):
            self._ops.scatter_add(total, rows, self._ops.as_contig(part))
        total *= self._shares
        return total

    def split(self, d_pieces: Floats2d) -> Iterator[Floats2d]:
        """The gradient of each batch's vectors."""
        for rows in self._rows:
            yield d_pieces[rows] * self._shares[rows]

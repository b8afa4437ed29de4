"""Lays rows of pieces and markers out as arrays of one width.

Rows are joined as bytes: that costs little for each row, and next to nothing for a
call, where a dozen array operations would outweigh a short text.
"""

from collections.abc import Iterable
from itertools import islice
from math import prod
from typing import Any

import numpy as np
from numpy.typing import ArrayLike, NDArray

from ..vocabularies.pairs import Template
from .cutting import Row

MAX_CELLS = 2**31

_ONE, _ZERO = np.int32(1).tobytes(), np.int32(0).tobytes()


class Layout:
    """width: By default that of the longest row, rounded up to `multiple_of`."""

    def __init__(
        self,
        rows: Iterable[Row],
        template: Template,
        width: int | None,
        multiple_of: int,
        pad_side: str,
    ) -> None:
        self.rows = list(islice(rows, MAX_CELLS // (width or 1) + 1))
        n_markers = len(template.marker_types)
        self._lengths = [b - a + d - c + n_markers for _, (a, b), (c, d) in self.rows]
        width = max(self._lengths, default=0) if width is None else width
        self._width = width = width + -width % multiple_of
        if width * max(len(self.rows), 1) > MAX_CELLS:
            raise ValueError(
                f"{len(self.rows):,} rows of width {width:,} are over the limit of "
                f"{MAX_CELLS:,} cells. Set max_width, or pass fewer texts at a time."
            )
        self._template, self._pads_left = template, pad_side == "left"

    def mask(self) -> NDArray[np.int32]:
        size = len(_ONE)
        ones, zeros = _ONE * self._width, _ZERO * self._width
        if self._pads_left:
            parts = [zeros[n * size :] + ones[: n * size] for n in self._lengths]
        else:
            parts = [ones[: n * size] + zeros[n * size :] for n in self._lengths]
        return np.ndarray((len(parts), self._width), np.int32, bytearray().join(parts))

    def fill(self, values: NDArray[Any], markers: ArrayLike, pad: int) -> NDArray[Any]:
        """values: (n_pieces, ...). markers: One for all, or one for each marker."""
        inner, template = values.shape[1:], self._template
        size, data = values.itemsize * prod(inner), values.tobytes()
        others = np.empty((len(template.marker_types) + 1, *inner), values.dtype)
        others[:-1], others[-1] = markers, pad
        cells = others.tobytes()
        left = len(template.opening) * size
        right = left + len(template.middle) * size
        opening, middle, closing = cells[:left], cells[left:right], cells[right:-size]
        padding = cells[-size:] * self._width
        before, after = (padding, b"") if self._pads_left else (b"", padding)
        parts: list[bytes] = []
        for (_, (a, b), (c, d)), length in zip(self.rows, self._lengths, strict=True):
            first, second = data[a * size : b * size], data[c * size : d * size]
            used = length * size
            parts += (
                before[used:],
                opening,
                first,
                middle,
                second,
                closing,
                after[used:],
            )
        shape = (len(self.rows), self._width, *inner)
        return np.ndarray(shape, values.dtype, bytearray().join(parts))

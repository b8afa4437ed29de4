"""A bounded table from 64-bit keys to pieces, read and written in batches."""

from itertools import repeat
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from ..ragged import Ints

MAX_ROWS = 300_000
MAX_PIECES = 1_000_000
MISSING = 0
_N_SLOTS = 2**20
_SLOT_MASK = np.array(_N_SLOTS - 1)


class Entries(NamedTuple):
    """The pieces of several tokens, end to end."""

    ids: Ints  # (n_pieces,)
    spans: Ints  # (n_pieces, 2): characters, counted from the token's start
    lengths: Ints  # (n_tokens,)
    flags: NDArray[np.uint8]  # (n_tokens,)


class Table:
    """Rows are only appended, until `trim` drops those added since `pin`.

    A key's low bits name its slot. The few keys whose slot was taken go into a
    dict, so there is no probing.
    """

    def __init__(self) -> None:
        self._slots = np.zeros(_N_SLOTS, dtype=np.intp)
        self._displaced: dict[int, int] = {}
        self._n_rows, self._n_pieces = MISSING + 1, 0
        self._keys = np.zeros(1, dtype=np.int64)
        #: For each row: where its pieces stop, how many they are, and its flags.
        self.stops = np.zeros(1, dtype=np.intp)
        self.lengths = np.zeros(1, dtype=np.int32)
        self.flags = np.zeros(1, dtype=np.uint8)
        self.ids = np.zeros(0, dtype=np.int32)
        self.spans = np.zeros((0, 2), dtype=np.int32)
        self.pin()

    def __len__(self) -> int:
        return self._n_rows - 1

    def find(self, keys: Ints) -> tuple[Ints, Ints]:
        """Each key's row, and the positions of the keys that have none."""
        rows = self._slots.take(keys & _SLOT_MASK)
        lost = (self._keys.take(rows) != keys).nonzero()[0]
        if len(lost):
            found = map(self._displaced.get, keys.take(lost).tolist(), repeat(MISSING))
            rows[lost] = displaced = np.fromiter(found, np.intp, len(lost))
            lost = lost[displaced == MISSING]
        return rows, lost

    def add(self, keys: Ints, entries: Entries) -> Ints:
        """Store entries under new keys, and return their rows."""
        n_rows, n_pieces = self._n_rows, self._n_pieces
        self._keys = _append(self._keys, n_rows, keys)
        self.stops = _append(self.stops, n_rows, entries.lengths.cumsum() + n_pieces)
        self.lengths = _append(self.lengths, n_rows, entries.lengths)
        self.flags = _append(self.flags, n_rows, entries.flags)
        self.ids = _append(self.ids, n_pieces, entries.ids)
        self.spans = _append(self.spans, n_pieces, entries.spans)
        self._n_rows, self._n_pieces = n_rows + len(keys), n_pieces + len(entries.ids)

        rows = np.arange(n_rows, self._n_rows)
        slots = keys & _SLOT_MASK
        # Backwards, so that of two new keys the earlier, likelier one gets the slot.
        free = (self._slots.take(slots) == MISSING).nonzero()[0][::-1]
        self._slots[slots.take(free)] = rows.take(free)
        lost = self._slots.take(slots) != rows
        self._displaced.update(
            zip(keys[lost].tolist(), rows[lost].tolist(), strict=True)
        )
        return rows

    def pin(self) -> None:
        """Keep the present rows for good."""
        self._pinned = self._n_rows, self._n_pieces, dict(self._displaced)

    def trim(self) -> None:
        """Go back to the pinned rows if the table is over its limits."""
        if self._n_rows <= MAX_ROWS and self._n_pieces <= MAX_PIECES:
            return
        n_rows, n_pieces, displaced = self._pinned
        self._slots[self._slots >= n_rows] = MISSING
        self._displaced = dict(displaced)
        self._n_rows, self._n_pieces = n_rows, n_pieces
        self._keys = self._keys[:n_rows].copy()
        self.stops = self.stops[:n_rows].copy()
        self.lengths = self.lengths[:n_rows].copy()
        self.flags = self.flags[:n_rows].copy()
        self.ids = self.ids[:n_pieces].copy()
        self.spans = self.spans[:n_pieces].copy()


def _append(array: NDArray[Any], used: int, values: NDArray[Any]) -> NDArray[Any]:
    needed = used + len(values)
    if needed > len(array):
        grown = np.empty((needed * 3 // 2, *array.shape[1:]), dtype=array.dtype)
        grown[:used] = array[:used]
        array = grown
    array[used:needed] = values
    return array

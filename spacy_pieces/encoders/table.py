"""A bounded table of tokens' pieces: written row by row, and read in batches."""

from collections.abc import Sequence

import numpy as np

from ..ragged import Ints
from ..vocabularies import Piece

MAX_ROWS = 300_000
MAX_PIECES = 1_000_000
MISSING = 0

_N_SLOTS = 2**20
_SLOT_MASK = _N_SLOTS - 1


class Table:
    """Rows are only appended, until `trim` drops those added since `pin`.

    A token's 64-bit key names its slot by its low bits. The few keys whose slot
    was taken go into a dict, so there is no probing.
    """

    def __init__(self) -> None:
        #: The first row of each run of tokens, by the bytes of their keys.
        self.runs: dict[bytes, int] = {}
        self._slots = np.zeros(_N_SLOTS, dtype=np.intp)
        self._slot_mask = np.array(_SLOT_MASK)
        self._displaced: dict[int, int] = {}
        self._n_rows, self._n_pieces = MISSING + 1, 0
        self._keys = np.zeros(1, dtype=np.int64)
        #: For each row: where its pieces stop, how many they are, and its flags.
        self.stops = np.zeros(1, dtype=np.intp)
        self.lengths = np.zeros(1, dtype=np.int32)
        self.flags = np.zeros(1, dtype=np.uint8)
        self._ids = np.zeros(0, dtype=np.int32)
        self._spans = np.zeros((0, 2), dtype=np.int32)
        self._resize(2**12, 2**12)
        self.pin()

    def __len__(self) -> int:
        return self._n_rows - 1

    def find(self, keys: Ints) -> tuple[Ints, Ints]:
        """The row in each key's slot, and the positions where that is not its own."""
        rows = self._slots.take(keys & self._slot_mask)
        return rows, (self._keys.take(rows) != keys).nonzero()[0]

    def row_of(self, key: int) -> int:
        row = self._slot_cells[key & _SLOT_MASK]
        return row if self._key_cells[row] == key else self._displaced.get(key, MISSING)

    def gather(self, rows: Ints, spans: bool) -> tuple[Ints, Ints, Ints, Ints | None]:
        """The rows' ids end to end, their lengths, their ends and perhaps spans."""
        lengths = self.lengths.take(rows)
        counts = lengths.astype(np.intp)
        ends = np.add.accumulate(counts)
        places = (self.stops.take(rows) - ends).repeat(counts)
        places += np.arange(len(places))
        found_spans = self._spans.take(places, axis=0) if spans else None
        return self._ids.take(places), lengths, ends, found_spans

    def add(self, pieces: Sequence[Piece], flags: int, key: int | None = None) -> int:
        """Append a row, and return its number. A key must be new."""
        row, place, length = self._n_rows, self._n_pieces, len(pieces)
        stop = place + length
        if row == self._row_room or stop > self._piece_room:
            self._resize(row * 3 // 2 + 1, stop * 3 // 2)
        stops, lengths, flag_cells, ids, starts, ends = self._cells
        for id_, start, end in pieces:
            ids[place], starts[place], ends[place] = id_, start, end
            place += 1
        stops[row], lengths[row], flag_cells[row] = stop, length, flags
        self._n_rows, self._n_pieces = row + 1, stop
        if key is not None:
            self._key_cells[row] = key
            if self._slot_cells[slot := key & _SLOT_MASK]:
                self._displaced[key] = row
            else:
                self._slot_cells[slot] = row
        return row

    def pin(self) -> None:
        """Keep the present rows for good."""
        self._pinned = self._n_rows, self._n_pieces, dict(self._displaced)

    def trim(self) -> None:
        """Go back to the pinned rows if the table is over its limits."""
        if self._n_rows <= MAX_ROWS and self._n_pieces <= MAX_PIECES:
            return
        n_rows, n_pieces, displaced = self._pinned
        self.runs = {}
        self._slots[self._slots >= n_rows] = MISSING
        self._displaced = dict(displaced)
        self._n_rows, self._n_pieces = n_rows, n_pieces
        self._resize(n_rows, n_pieces)

    def _resize(self, n_rows: int, n_pieces: int) -> None:
        self._row_room, self._piece_room = n_rows, n_pieces
        by_row = self._keys, self.stops, self.lengths, self.flags
        self._keys, self.stops, self.lengths, self.flags = (
            _resized(array, self._n_rows, n_rows) for array in by_row
        )
        self._ids = _resized(self._ids, self._n_pieces, n_pieces)
        self._spans = _resized(self._spans, self._n_pieces, n_pieces)
        # Single cells are quicker to reach through memoryviews than through numpy.
        self._slot_cells, self._key_cells = self._slots.data, self._keys.data
        columns: list[np.ndarray] = [self.stops, self.lengths, self.flags, self._ids]
        columns += list(self._spans.T)
        self._cells = [column.data for column in columns]


def _resized(array: np.ndarray, used: int, size: int) -> np.ndarray:
    resized = np.empty((size, *array.shape[1:]), dtype=array.dtype)
    resized[:used] = array[:used]
    return resized

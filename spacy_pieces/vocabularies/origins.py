"""Where an edited vocabulary's pieces came from, so that vectors can follow."""

from typing import Any

import numpy as np
from numpy.typing import NDArray

from ..ragged import ranges, row_starts
from .base import Vocabulary


def follow_edit(vocabulary: Vocabulary, matrix: NDArray[Any]) -> NDArray[Any]:
    """The embedding matrix for `vocabulary`, from that of the one it was edited from.

    A kept piece keeps its row, and a new one gets the mean of its old pieces' rows.
    For a vocabulary that was never edited, this is `matrix` itself.

    matrix: (n_rows, ...). It may have more rows than the base has pieces.
    """
    if vocabulary.origins is None:
        return matrix
    ids, counts = vocabulary.origins
    if ids.max() >= len(matrix):
        raise ValueError(
            f"The embedding matrix has {len(matrix):,} rows, but the vocabulary was "
            f"edited from one with the id {ids.max():,}. Use the checkpoint that the "
            "edit started from."
        )
    starts = row_starts(counts)
    followed = matrix.take(ids.take(starts), axis=0)
    for count in np.unique(counts[counts > 1]).tolist():
        rows = (counts == count).nonzero()[0]
        old = ids.take(ranges(starts.take(rows), counts.take(rows)))
        followed[rows] = matrix[old.reshape(-1, count)].mean(axis=1)
    return followed


def follow_id(vocabulary: Vocabulary, base_id: int) -> int | None:
    """The id that a base piece has after the edit, or None if it was removed."""
    if vocabulary.origins is None:
        return base_id
    ids, counts = vocabulary.origins
    found = ((counts == 1) & (ids.take(row_starts(counts)) == base_id)).nonzero()[0]
    return int(found[0]) if len(found) else None

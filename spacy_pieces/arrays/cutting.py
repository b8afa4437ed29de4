"""Decides which of a text's pieces go into which row."""

from typing import NamedTuple

import numpy as np

from ..ragged import Ints, ranges, row_numbers


class Cuts(NamedTuple):
    sources: Ints  # (n_rows,): the text, or pair, that each row is from
    offsets: Ints  # (n_rows, 2): the first piece taken from each text of the pair
    lengths: Ints  # (n_rows, 2)


def share_room(lengths: Ints, room: int, truncate: str) -> Ints:
    """How many pieces each text of a pair keeps. lengths: (n_pairs, 2)."""
    first, second = lengths.T
    if truncate == "longest":
        # The shorter text keeps up to half, and the longer one gets the rest.
        shorter = np.minimum(lengths.min(axis=1), room // 2)
        longer = np.minimum(lengths.max(axis=1), room - shorter)
        kept = np.stack([shorter, longer], axis=1)
        return np.where((first > second)[:, None], kept[:, ::-1], kept)
    cut = int(truncate == "second")
    kept = lengths.copy()
    kept[:, cut] = np.minimum(lengths[:, cut], room - lengths[:, 1 - cut])
    too_long = (kept[:, cut] < np.minimum(lengths[:, cut], 1)).nonzero()[0]
    if len(too_long):
        raise ValueError(
            f"Pair {too_long[0]} does not fit: the text that is not truncated leaves "
            f'no room for the {truncate}. Raise the width, or set truncate="longest".'
        )
    return kept


def cut(lengths: Ints, kept: Ints, side: str, stride: int | None) -> Cuts:
    """One row a pair, or with a `stride` as many as it takes to hold every piece."""
    sources = np.arange(len(lengths))
    offsets = np.zeros_like(lengths)
    if stride is not None:
        sources, offsets = _overflow(lengths, kept, stride)
        lengths = lengths[sources]
        kept = np.minimum(kept[sources], lengths - offsets)
    if side == "left":
        offsets = lengths - offsets - kept
    return Cuts(sources, offsets, kept)


def _overflow(lengths: Ints, kept: Ints, stride: int) -> tuple[Ints, Ints]:
    steps = kept - stride
    stuck = (kept < lengths) & (steps < 1)
    if stuck.any():
        raise ValueError(
            f"stride is {stride}, but a row has room for only {kept[stuck].min()} of a "
            "text's pieces. Lower the stride, or raise the width."
        )
    steps = np.maximum(steps, 1)
    n_windows = 1 - (kept - lengths) // steps
    n_rows = n_windows.prod(axis=1)
    sources = row_numbers(n_rows)
    places = ranges(np.zeros_like(n_rows), n_rows)
    first, second = np.divmod(places, n_windows[sources, 1])
    # As in `tokenizers`, the first text's first window has its later rows last.
    order = np.lexsort(((first == 0) & (second > 0), sources))
    return sources, np.stack([first, second], axis=1)[order] * steps[sources]

"""Splits a long text in overlapping windows, and joins their pieces."""

from collections.abc import Callable

from .base import Piece

# A word's split depends on its near neighbours only, so the windows agree in the
# middle of their overlap.
WINDOW, _OVERLAP = 4096, 256


def split_in_windows(
    split_at: Callable[[str, int], list[Piece]], text: str
) -> list[Piece]:
    """split_at: The pieces of a window, given where it starts in the text."""
    pieces, step = split_at(text[:WINDOW], 0), WINDOW - _OVERLAP
    for first in range(step, len(text) - _OVERLAP, step):
        following = split_at(text[first : first + WINDOW], first)
        _stitch(pieces, following, first + _OVERLAP // 2)
    return pieces


def _stitch(pieces: list[Piece], following: list[Piece], middle: int) -> None:
    """Go on with `following` from the first piece past `middle` that both have."""
    kept = len(pieces)
    while kept and pieces[kept - 1][1] >= middle:
        kept -= 1
    tail = pieces[kept:]
    following = [piece for piece in following if piece[2] > middle]
    shared = set(tail).intersection(following)
    if shared:
        seam = min(shared, key=tail.index)
        pieces[kept + tail.index(seam) :] = following[following.index(seam) :]
    else:
        reached = pieces[kept - 1][2] if kept else 0
        pieces[kept:] = [
            (id_, max(start, reached), end)
            for id_, start, end in following
            if end > reached
        ]

"""Decides which of a text's pieces go into which row."""

from collections.abc import Iterator, Sequence
from itertools import product

#: The pieces of a text or of a part of one, by their start and stop in the batch.
Stretch = tuple[int, int]
#: The number of a text or pair, and what the row takes of its two texts.
Row = tuple[int, Stretch, Stretch]

NOTHING = (0, 0)


def cut(
    pairs: Sequence[Row], room: int, truncate: str, side: str, stride: int | None
) -> Iterator[Row]:
    """One row a pair, or with a `stride` as many as it takes to hold every piece."""
    for pair in pairs:
        source, first, second = pair
        lengths = first[1] - first[0], second[1] - second[0]
        if lengths[0] + lengths[1] <= room:
            yield pair
            continue
        kept = _share_room(lengths, room, truncate, source)
        firsts = _windows(first, kept[0], side, stride)
        seconds = _windows(second, kept[1], side, stride)
        # As in `tokenizers`, the first text's first window has its later rows last.
        yield source, firsts[0], seconds[0]
        for windows in (
            *product(firsts[1:], seconds),
            *product(firsts[:1], seconds[1:]),
        ):
            yield source, *windows


def _share_room(
    lengths: tuple[int, int], room: int, truncate: str, source: int
) -> tuple[int, int]:
    """How many pieces each text keeps, of a pair that is too long."""
    first, second = lengths
    if truncate == "longest":
        # The shorter text keeps up to half, and the longer one gets the rest.
        shorter = min(first, second, room // 2)
        return (
            (room - shorter, shorter) if first > second else (shorter, room - shorter)
        )
    whole, cut_length = lengths if truncate == "second" else lengths[::-1]
    if room - whole < min(cut_length, 1):
        raise ValueError(
            f"Pair {source} does not fit: the text that is not truncated leaves "
            f'no room for the {truncate}. Raise the width, or set truncate="longest".'
        )
    return (whole, room - whole) if truncate == "second" else (room - whole, whole)


def _windows(text: Stretch, kept: int, side: str, stride: int | None) -> list[Stretch]:
    start, stop = text
    offsets: Sequence[int] = [0]
    if stride is not None and kept < stop - start:
        if kept <= stride:
            raise ValueError(
                f"stride is {stride}, but a row has room for only {kept} of a "
                "text's pieces. Lower the stride, or raise the width."
            )
        offsets = range(0, stop - start - stride, kept - stride)
    if side == "left":
        return [(max(stop - offset - kept, start), stop - offset) for offset in offsets]
    return [(start + offset, min(start + offset + kept, stop)) for offset in offsets]

"""Gives each piece of a text to one of the text's tokens."""

from collections.abc import Container, Sequence

from ..vocabularies import Piece


def align(
    pieces: Sequence[Piece],
    text: str,
    starts: Sequence[int],
    ends: Sequence[int],
    blank_ids: Container[int],
) -> tuple[list[list[Piece]], set[int]]:
    """Each token's pieces, and the tokens that share a piece with another.

    A piece goes to the first token whose non-space characters it covers. One that
    covers none goes to the token it starts in, else to the next, else to the last.
    Spans count from the token's start, and leave out the whitespace around a word.

    starts, ends: Where the tokens are in `text`.
    blank_ids: Pieces that stand for whitespace alone.
    """
    rows: list[list[Piece]] = [[] for _ in starts]
    crossed: set[int] = set()
    owner, last, first, stop = 0, len(starts) - 1, starts[0], ends[0]
    for id_, start, end in pieces:
        covered = text[start:end]
        ink = covered.strip()
        if ink and ink is not covered:
            start += covered.index(ink)
            end = start + len(ink)
        if ink and id_ in blank_ids:
            end = start  # a lone `▁` comes with the span of the character after it
        while stop <= start and owner < last:
            owner += 1
            first, stop = starts[owner], ends[owner]
        if end > stop and ink:
            reached = owner
            while ends[reached] < end:
                reached += 1
            crossed.update(range(owner, reached + 1))
        elif end > stop:
            start, end = min(start, stop), stop
        if start < first:
            start, end = first, max(end, first)
        rows[owner].append((id_, start - first, end - first))
    return rows, crossed


def align_alone(
    pieces: Sequence[Piece], text: str, blank_ids: Container[int]
) -> list[Piece]:
    """As `align`, for a text that is one token."""
    return align(pieces, text, (0,), (len(text),), blank_ids)[0][0]

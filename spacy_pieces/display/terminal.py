"""Tokens over their pieces and ids, lined up by the cells that characters fill."""

from collections.abc import Iterator, Sequence
from itertools import zip_longest

from rich.cells import cell_len, chop_cells

from ..printable import printable
from .splits import Piece, Split

_GAP = " │ "
_MIN_ROOM = 20


def pad(text: str, width: int) -> str:
    return text + " " * (width - cell_len(text))


def label(text: str) -> str:
    """A token or a piece, with its spaces and controls made visible."""
    return printable(text).replace(" ", "␣")


def format_splits(splits: Sequence[Split], width: int = 88) -> str:
    """One text's splits side by side, wrapped to `width` cells."""
    heads = ["tokens"]
    for split in splits:
        heads += [printable(split.name), f"{len(split.ids):,} ids"]
    head_width = max(map(cell_len, heads))
    room = max(width - head_width, _MIN_ROOM)
    blocks: list[list[str]] = []
    used = room
    for column in _columns(splits, room - len(_GAP)):
        column_width = max(map(cell_len, column))
        if used + len(_GAP) + column_width > room:
            blocks.append([pad(head, head_width) for head in heads])
            used = 0
        used += len(_GAP) + column_width
        blocks[-1] = [
            line + _GAP + pad(cell, column_width)
            for line, cell in zip(blocks[-1], column, strict=True)
        ]
    return "\n\n".join("\n".join(map(str.rstrip, block)) for block in blocks or [heads])


def _columns(splits: Sequence[Split], room: int) -> Iterator[tuple[str, ...]]:
    """A column for each token, or several for one that is wider than `room`."""
    tokens = ["", *splits[0].tokens, ""]
    for token, *rows in zip(tokens, *(split.rows for split in splits), strict=True):
        lines = [chop_cells(label(token), room) if token else []]
        for row in rows:
            lines += _piece_lines(row, room)
        yield from zip_longest(*lines, fillvalue="")


def _piece_lines(row: Sequence[Piece], room: int) -> tuple[list[str], list[str]]:
    texts: list[str] = []
    ids: list[str] = []
    for piece in row:
        text, id_ = label(piece.text), str(piece.id)
        width = max(cell_len(text), len(id_))
        if ids and len(ids[-1]) + 1 + width <= room:
            texts[-1] += " " + pad(text, width)
            ids[-1] += " " + pad(id_, width)
        else:
            texts.append(pad(text, width))
            ids.append(pad(id_, width))
    return texts, ids

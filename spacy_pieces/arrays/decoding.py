"""Turns rows of ids back into texts."""

from contextlib import suppress
from itertools import compress, dropwhile
from typing import Any

import numpy as np

from .inputs import AnyEncoder, find_id, find_vocabulary


def decode_batch(
    encoder: AnyEncoder,
    ids: Any,
    mask: Any = None,
    *,
    end: str | int | None = None,
    skip_control: bool = True,
) -> list[str]:
    """The text of each row, up to its first end marker.

    ids: An array, a tensor or lists of any lengths.
    mask: Which ids to read. Needed where an ordinary piece pads.
    end: The end marker, as a piece or id. By default the vocabulary's own.
    skip_control: Whether to leave out control pieces, the unknown one included.
    """
    vocabulary = find_vocabulary(encoder)
    rows = _as_rows(ids)
    if mask is not None:
        masks = _as_rows(mask)
        if [*map(len, rows)] != [*map(len, masks)]:
            raise ValueError("ids and mask differ in shape. Give those of one batch.")
        rows = [list(compress(*pair)) for pair in zip(rows, masks, strict=True)]
    roles, closing = vocabulary.roles, vocabulary.closing
    if end is not None:
        end_id: int | None = find_id(vocabulary, end, "end")
    else:
        end_id = closing[0] if closing else roles.get("eos")
    if end_id is not None:
        # As in GPT-2, it may also open a row or pad it on the left.
        leads = end_id in (
            roles.get("bos"),
            roles.get("pad", end_id),
            *vocabulary.opening,
        )
        rows = [_before_end(row, end_id, leads) for row in rows]
    return [vocabulary.decode(row, skip_control=skip_control) for row in rows]


def _before_end(row: list[int], end: int, may_lead: bool) -> list[int]:
    if may_lead and row[:1] == [end]:
        row = list(dropwhile(end.__eq__, row))
    try:
        return row[: row.index(end)]
    except ValueError:
        return row


def _as_rows(rows: Any) -> list[list[int]]:
    if getattr(rows, "ndim", None) == 2:
        return _whole_numbers(rows, 2)
    if getattr(rows, "ndim", 1) != 1 or not all(hasattr(r, "__len__") for r in rows):
        raise ValueError("Give one row of ids a text. To decode one text, pass [ids].")
    return [_whole_numbers(row, 1) for row in rows]


def _whole_numbers(values: Any, ndim: int) -> list[Any]:
    if type(values) is list:
        with suppress(TypeError):
            if type(sum(values)) is int:  # then so is each of them
                return values
    array = np.asarray(values.cpu() if hasattr(values, "cpu") else values)
    whole = array.dtype.kind in "iub" or (
        array.dtype.kind == "f" and np.all(array % 1 == 0)
    )
    if not whole or array.ndim != ndim:
        raise ValueError("Ids must be whole numbers. For scores, take their argmax.")
    listed: list[Any] = array.astype(np.intp).tolist()
    return listed

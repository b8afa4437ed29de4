"""Turns rows of ids back into texts."""

from itertools import chain, pairwise
from typing import Any

import numpy as np

from ..ragged import Bools, Ints, row_numbers, row_starts
from ..vocabularies import Vocabulary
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
    flat, lengths = _flatten(ids)
    rows = row_numbers(lengths)
    if mask is not None:
        flat_mask, mask_lengths = _flatten(mask)
        if not np.array_equal(lengths, mask_lengths):
            raise ValueError("ids and mask differ in shape. Give those of one batch.")
        flat, rows = flat[flat_mask != 0], rows[flat_mask != 0]
    end_id = _end_id(vocabulary) if end is None else find_id(vocabulary, end, "end")
    if end_id is not None:
        kept = _before_end(vocabulary, flat == end_id, rows, end_id)
        flat, rows = flat[kept], rows[kept]

    if len(strays := flat[(flat < 0) | (flat >= len(vocabulary))]):
        vocabulary.decode(strays[:1])  # raises the error for a stray id
    if skip_control:
        is_text = np.ones(len(vocabulary), dtype=bool)
        is_text[list(vocabulary.control_ids)] = False
        kept = is_text.take(flat)
        flat, rows = flat[kept], rows[kept]
    listed = flat.tolist()
    bounds = rows.searchsorted(np.arange(len(lengths) + 1)).tolist()
    return [vocabulary.join(listed[first:stop]) for first, stop in pairwise(bounds)]


def _flatten(rows: Any) -> tuple[Ints, Ints]:
    if hasattr(rows, "cpu"):
        rows = rows.cpu().numpy()
    if getattr(rows, "ndim", None) == 2:
        flat, lengths = np.ravel(rows), np.full(len(rows), rows.shape[1])
    elif getattr(rows, "ndim", 1) == 1 and all(hasattr(r, "__len__") for r in rows):
        flat = np.array(list(chain.from_iterable(rows)))
        lengths = np.fromiter(map(len, rows), dtype=np.intp)
    else:
        raise ValueError("Give one row of ids a text. To decode one text, pass [ids].")
    whole = flat.dtype.kind in "iub" or (flat.dtype.kind == "f" and all(flat % 1 == 0))
    if not whole or flat.ndim != 1:
        raise ValueError("Ids must be whole numbers. For scores, take their argmax.")
    return flat.astype(np.intp), lengths


def _end_id(vocabulary: Vocabulary) -> int | None:
    closing = vocabulary.closing
    return closing[0] if closing else vocabulary.roles.get("eos")


def _before_end(vocabulary: Vocabulary, is_end: Bools, rows: Ints, end: int) -> Bools:
    lengths = np.bincount(rows)

    def count_in_row(flags: Bools) -> Ints:
        counts = np.append(0, flags.cumsum())
        return counts[1:] - counts.take(row_starts(lengths)).repeat(lengths)

    roles = vocabulary.roles
    if end in (roles.get("bos"), roles.get("pad", end), *vocabulary.opening):
        # As in GPT-2, it may also open a row or pad it on the left.
        return (count_in_row(is_end & (count_in_row(~is_end) > 0)) == 0) & ~is_end
    return count_in_row(is_end) == 0

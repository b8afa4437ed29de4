"""The columns of an encoded corpus, with a row for each text."""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np
from spacy.attrs import IDX, LENGTH
from spacy.tokens import Doc

from ..encoders import Encoded
from ..ragged import Ints

IDS_COLUMN = "input_ids"
ALIGNMENT_COLUMNS = ("token_index", "token_starts", "token_ends")
_PLACE = [IDX, LENGTH]
_NO_PLACES = np.zeros((0, 2), dtype=np.uint64)


class Lists(NamedTuple):
    """A list of numbers for each text, end to end."""

    values: Ints
    bounds: Ints  # (n_texts + 1,)


Columns = dict[str, Lists | Sequence[str]]


def id_columns(encoded: Encoded) -> Columns:
    return {IDS_COLUMN: Lists(encoded.ids, np.array(encoded.piece_bounds))}


def aligned_columns(
    encoded: Encoded, docs: Sequence[Doc], texts: Sequence[str]
) -> Columns:
    """Also each piece's token, and each token's characters in the text."""
    rows = np.array(encoded.row_bounds)
    places = [doc.to_array(_PLACE) for doc in docs]
    starts, widths = np.concatenate([_NO_PLACES, *places]).T
    token_bounds = rows - 2 * np.arange(len(rows))
    alignment = (
        Lists(encoded.piece_tokens(), np.array(encoded.piece_bounds)),
        Lists(starts, token_bounds),
        Lists(starts + widths, token_bounds),
    )
    return {
        "text": texts,
        **id_columns(encoded),
        **dict(zip(ALIGNMENT_COLUMNS, alignment, strict=True)),
    }

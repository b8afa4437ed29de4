"""`._.pinyin` on Doc, Span and Token: a reading for each of `._.pieces`."""

from collections.abc import Sequence
from itertools import pairwise

import numpy as np
from spacy.tokens import Doc, Span, Token

from ..encoders import Encoded
from ..pipeline.annotations import register_extensions, token_range
from ..pipeline.records import RecordStore
from .symbols import READING, Readings, spell

# Fields: a packed reading a piece, markers included; where each token's pieces
# start, and then where the last one's stop, as little-endian int32.
_RECORDS = RecordStore(
    "pinyin_record",
    version=1,
    remedy="For `._.pinyin`, run a `pieces` component on it whose model is "
    "spacy-pieces.PinyinEncoder.v1.",
)


def annotate(docs: Sequence[Doc], encoded: Encoded, readings: Readings) -> None:
    rows, pieces = pairwise(encoded.row_bounds), pairwise(encoded.piece_bounds)
    for doc, (row, next_row), (first, stop) in zip(docs, rows, pieces, strict=True):
        bounds = encoded.lengths[row : next_row - 1].cumsum(dtype="<i4")
        _RECORDS.write(doc, (readings[first:stop].tobytes(), bounds.tobytes()))


def get_pinyin(tokens: Doc | Span | Token) -> list[str]:
    doc, start, end = token_range(tokens)
    readings, bounds = _RECORDS.read(doc, start, end)
    first, stop = np.frombuffer(bounds, "<i4")[[start, end]]
    return list(map(spell, np.frombuffer(readings, READING)[first:stop].tolist()))


register_extensions(pinyin=get_pinyin)

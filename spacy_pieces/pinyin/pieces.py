"""The reading of every piece of a batch."""

from collections.abc import Sequence
from typing import Any
from weakref import WeakKeyDictionary

import numpy as np
from spacy.attrs import IDX
from spacy.tokens import Doc

from ..encoders import Encoded, Encoder
from ..encoders.alignment import align_alone
from ..encoders.batch import Tokens
from ..ragged import Ints, ranges, row_starts
from ..vocabularies import Vocabulary
from .dictionaries import character_readings
from .sources import reader
from .symbols import Readings

_ONE_ROW = np.zeros(1, dtype=np.intp)
_OWN_READINGS: WeakKeyDictionary[Vocabulary, Readings] = WeakKeyDictionary()


def own_readings(vocabulary: Vocabulary) -> Readings:
    """By id, the reading of each piece's own string."""
    if (readings := _OWN_READINGS.get(vocabulary)) is None:
        codes = [ord(piece) if len(piece) == 1 else 0 for piece in vocabulary.pieces]
        readings = character_readings().take(codes, mode="clip")
        _OWN_READINGS[vocabulary] = readings
    return readings


def readings_in_context(
    encoder: Encoder, inputs: Sequence[Any], encoded: Encoded, source: str
) -> Readings:
    """A piece that covers one character has that character's reading."""
    if len(inputs) and isinstance(inputs[0], str):
        spans = _string_spans(encoder.vocabulary, inputs, encoded)
        located = [(text, _ONE_ROW) for text in inputs]
    else:
        spans, located = encoded.spans, list(map(_text_of, inputs))
        if len(spans) < len(encoded.ids):
            spans = encoder.encode(inputs, spans=True).spans
    readings, text_starts = reader(source).read([text for text, _ in located])
    row_characters = np.zeros(len(encoded.lengths), dtype=np.intp)
    for (_, starts), row, first in zip(
        located, encoded.row_bounds, text_starts, strict=False
    ):
        row_characters[row + 1 : row + 1 + len(starts)] = starts + first
    starts = spans[:, 0]
    places = row_characters.repeat(encoded.lengths) + starts
    places *= spans[:, 1] - starts == 1  # place 0 has no reading
    return readings.take(places)


def _text_of(tokens: Tokens) -> tuple[str, Ints]:
    """The text, and where each token starts in it."""
    if isinstance(tokens, Doc):
        return tokens.text, tokens.to_array(IDX).view(np.int64)
    parts = [token.text_with_ws for token in tokens]
    return "".join(parts), row_starts(np.fromiter(map(len, parts), np.intp))


def _string_spans(
    vocabulary: Vocabulary, texts: Sequence[str], encoded: Encoded
) -> Ints:
    """Aligns each text as if it were one token."""
    spans = np.zeros((len(encoded.ids), 2), dtype=np.intp)
    places = ranges(row_starts(encoded.lengths)[1::3], encoded.lengths[1::3])
    if len(places):
        spans[places] = [
            piece[1:]
            for text in texts
            for piece in align_alone(
                vocabulary.segment(text), text, vocabulary.blank_ids
            )
        ]
    return spans

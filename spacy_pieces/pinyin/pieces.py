"""The reading of every piece of a batch."""

from collections.abc import Sequence
from typing import Any
from weakref import WeakKeyDictionary

import numpy as np
from spacy.attrs import IDX
from spacy.tokens import Doc

from ..encoders import Encoded, Encoder
from ..encoders.alignment import Runs, align
from ..encoders.batch import Tokens
from ..ragged import Ints, ranges, row_starts
from ..vocabularies import Start, Vocabulary
from .dictionaries import character_readings
from .sources import reader
from .symbols import Readings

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
    row_characters = np.zeros(len(encoded.lengths), dtype=np.intp)
    if len(inputs) and isinstance(inputs[0], str):
        texts, spans = inputs, _string_spans(encoder.vocabulary, inputs, encoded)
    else:
        texts, spans = [], encoded.spans
        for tokens, row in zip(inputs, encoded.row_bounds, strict=False):
            text, starts = _text_of(tokens)
            texts.append(text)
            row_characters[row + 1 : row + 1 + len(starts)] = starts
        if len(spans) < len(encoded.ids):
            spans = encoder.encode(inputs, spans=True).spans
    readings, text_starts = reader(source).read(texts)
    bounds = np.array(encoded.row_bounds)
    row_characters += text_starts.repeat(bounds[1:] - bounds[:-1])
    places = row_characters.repeat(encoded.lengths) + spans[:, 0]
    places *= spans[:, 1] - spans[:, 0] == 1  # place 0 has no reading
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
    if filled := list(filter(None, texts)):
        ones = np.ones(len(filled), dtype=np.intp)
        runs = Runs(filled, ones == 0, ones, ones * Start.TEXT)
        places = ranges(row_starts(encoded.lengths)[1::3], encoded.lengths[1::3])
        spans[places] = align(vocabulary, runs).spans
    return spans

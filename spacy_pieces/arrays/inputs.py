"""Turns what a user passes, an encoder and its texts, into pieces end to end."""

import operator
from collections.abc import Iterable
from itertools import accumulate, pairwise
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import ArrayLike, NDArray
from spacy.tokens import Doc, Span
from thinc.api import Model

from ..encoders import Encoder, get_encoder
from ..ragged import Ints
from ..vocabularies import Vocabulary
from .cutting import Stretch

#: A model that wraps an encoder adds arrays of its own through this attribute:
#: a function from `(model, texts, encoded)` to a dict of `PieceFeature`s.
FEATURES = "piece_features"

#: A model with an encoder in it, a component with such a model, or a vocabulary.
AnyEncoder = Any


class PieceFeature(NamedTuple):
    """Values that are cut and padded (with zeros) along with the ids."""

    values: NDArray[Any]  # (n_pieces, ...): for each of `encoded.ids`
    marker: ArrayLike  # (...): for every marker in the arrays


class Pieces(NamedTuple):
    ids: Ints  # (n_pieces,): may hold markers between the texts
    stretches: list[Stretch]  # (n_texts,): without markers
    tokens: Ints | None  # (n_pieces,): each piece's token in its doc
    features: dict[str, PieceFeature]


def encoder_of(source: AnyEncoder) -> Encoder:
    if isinstance(source, Encoder):
        return source
    model = getattr(source, "model", source)
    if not isinstance(model, Model):
        raise TypeError(
            "Give a piece encoder, a `pieces` component or a Vocabulary, not a "
            f"{type(source).__name__}."
        )
    return get_encoder(model)


def find_vocabulary(source: AnyEncoder) -> Vocabulary:
    return source if isinstance(source, Vocabulary) else encoder_of(source).vocabulary


def find_id(vocabulary: Vocabulary, piece: str | int, setting: str) -> int:
    """The id of a piece given by its string or its id."""
    if isinstance(piece, str):
        id_ = vocabulary.piece_ids.get(piece, -1)
    else:
        id_ = operator.index(piece)
    if not 0 <= id_ < len(vocabulary):
        raise ValueError(
            f"{setting} is {piece!r}, which is not in the vocabulary. Give one of its "
            f"pieces, or an id from 0 to {len(vocabulary) - 1}."
        )
    return id_


def as_list(texts: Iterable[Any]) -> list[Any]:
    if isinstance(texts, str | bytes | Doc | Span):
        raise TypeError("Give a list of texts. To encode one, pass [text].")
    if hasattr(texts, "columns"):
        raise TypeError("Give one column of the table, not the whole table.")
    return list(texts)


def encode(source: AnyEncoder, texts: list[Any]) -> Pieces:
    texts, are_strings = _fill_missing(texts)
    model = getattr(source, "model", source)
    hook = model.attrs.get(FEATURES) if isinstance(model, Model) else None
    if are_strings and hook is None:
        ids, counts = find_vocabulary(source).encode(texts)
        bounds = accumulate(counts.tolist(), initial=0)
        return Pieces(ids, list(pairwise(bounds)), None, {})
    if isinstance(source, Vocabulary):
        raise TypeError(
            "A Vocabulary takes strings. For Docs, give a piece encoder, or "
            "spacy_pieces.encoders.Encoder(vocabulary)."
        )
    encoder = encoder_of(source)
    tokens = None
    if are_strings:
        encoded = encoder.encode_strings(texts)
    else:
        encoded = encoder.encode(texts, spans=hook is not None)
        tokens = encoded.piece_tokens()
    before, after = len(encoder.vocabulary.opening), len(encoder.vocabulary.closing)
    stretches = [(a + before, b - after) for a, b in pairwise(encoded.piece_bounds)]
    features = hook(model, texts, encoded) if hook else {}
    return Pieces(encoded.ids, stretches, tokens, features)


def _fill_missing(texts: list[Any]) -> tuple[list[Any], bool]:
    """The texts with missing values made empty, and whether they are strings."""
    if set(map(type, texts)) <= {str}:
        return texts, True
    are_strings = not any(isinstance(text, Doc | Span | list | tuple) for text in texts)
    wanted = str if are_strings else Doc | Span | list | tuple
    filled = list(texts)
    for index, text in enumerate(texts):
        if isinstance(text, wanted):
            continue
        if not is_missing(text):
            raise TypeError(
                f"Text {index} is a {type(text).__name__} ({text!r:.40}). Give either "
                "strings or Docs; None and NaN count as empty."
            )
        filled[index] = "" if are_strings else []
    return filled, are_strings


def is_missing(value: Any) -> bool:
    """None, NaN, and pandas' NA and NaT."""
    if isinstance(value, float | np.floating):
        return bool(np.isnan(value))
    return value is None or type(value).__name__ in ("NAType", "NaTType")

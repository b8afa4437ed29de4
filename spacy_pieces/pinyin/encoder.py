"""The pinyin encoder as a thinc model: for each doc, a reading for each piece."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from itertools import pairwise
from typing import Any

import numpy as np
from spacy.tokens import Doc
from thinc.api import Model, Ragged

from ..arrays import FEATURES, PieceFeature
from ..encoders import Encoded, get_encoder
from ..encoders.model import EncoderModel
from ..settings import check_choice
from .annotations import annotate
from .dictionaries import character_readings
from .pieces import own_readings, readings_in_context
from .sources import SOURCES, reader
from .symbols import NOTHING, Readings, count_symbols, padded, unpack

_SETTINGS = "pinyin_settings"


@dataclass(frozen=True)
class Settings:
    """These are not saved with the model: they come from the config."""

    context: bool = True
    source: str = "combined"


def build_encoder(encoder: EncoderModel, settings: Settings) -> EncoderModel:
    check_choice("source", settings.source, SOURCES)
    attrs = {_SETTINGS: settings, FEATURES: _features, "annotate": _annotate}
    return Model("pinyin_encoder", forward, init=init, layers=[encoder], attrs=attrs)


def settings_of(model: EncoderModel) -> Settings | None:
    """None for a model that is no pinyin encoder."""
    return model.attrs.get(_SETTINGS)


def init(model: EncoderModel, X: Any = None, Y: Any = None) -> None:
    # First, so that a missing extra shows before anything is downloaded.
    settings = model.attrs[_SETTINGS]
    character_readings()
    if settings.context:
        reader(settings.source)
    model.layers[0].initialize(X)


def forward(
    model: EncoderModel, X: Any, is_train: bool
) -> tuple[list[Ragged], Callable[[Any], list[Any]]]:
    encoder = get_encoder(model)
    if isinstance(X, str):
        raise TypeError("A pinyin encoder takes a list. For one text, pass [text].")
    if len(X) and isinstance(X[0], str):
        encoded = encoder.encode_strings(X)
    else:
        encoded = encoder.encode(X, spans=model.attrs[_SETTINGS].context)
    readings = piece_readings(model, X, encoded)
    symbols, lengths = unpack(readings), count_symbols(readings)
    data, counts = model.ops.xp.asarray(symbols), model.ops.xp.asarray(lengths)
    if len(X) == 1:
        return [Ragged(data, counts)], _backprop
    symbol_bounds = np.append(0, lengths.cumsum()).take(encoded.piece_bounds).tolist()
    bounds = zip(pairwise(symbol_bounds), pairwise(encoded.piece_bounds), strict=True)
    return [Ragged(data[a:b], counts[c:d]) for (a, b), (c, d) in bounds], _backprop


def _backprop(d_readings: Any) -> list[Any]:
    return []


def piece_readings(
    model: EncoderModel, inputs: Sequence[Any], encoded: Encoded
) -> Readings:
    """A reading for each of `encoded.ids`."""
    settings, encoder = model.attrs[_SETTINGS], get_encoder(model)
    if settings.context:
        return readings_in_context(encoder, inputs, encoded, settings.source)
    return own_readings(encoder.vocabulary).take(encoded.ids)


def _features(
    model: EncoderModel, inputs: Sequence[Any], encoded: Encoded
) -> dict[str, PieceFeature]:
    readings = piece_readings(model, inputs, encoded)
    return {
        "pho_idx": PieceFeature(padded(readings), padded(NOTHING)[0]),
        "pho_lens": PieceFeature(count_symbols(readings), 1),
    }


def _annotate(model: EncoderModel, docs: Sequence[Doc], encoded: Encoded) -> None:
    annotate(docs, encoded, piece_readings(model, docs, encoded))

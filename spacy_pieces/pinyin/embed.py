"""A trainable sound vector for every token."""

from collections.abc import Callable, Sequence
from typing import Any

import numpy as np
from thinc.api import Maxout, Model
from thinc.types import Floats2d

from ..encoders import get_encoder
from ..encoders.batch import Tokens
from ..encoders.model import EncoderModel
from ..layers.pooling import check_pooling, encode_groups, pool
from ..layers.versioned import Versioned
from ..settings import check_count
from .encoder import piece_readings, settings_of
from .symbols import MAX_SYMBOLS, NOTHING, SYMBOLS, Readings, padded

EmbedModel = Model[Any, list[Floats2d]]

_N_FEATURES = MAX_SYMBOLS * len(SYMBOLS)
_FIRST_FEATURES = np.arange(MAX_SYMBOLS) * len(SYMBOLS)


class _Format(Versioned):
    """Weights saved without a version are version 1."""

    layer = "PinyinEmbed"
    version = 1


def build_embed(encoder: EncoderModel, width: int, pooling: str) -> EmbedModel:
    check_pooling(pooling)
    check_count("width", width, least=2)
    sounds = Maxout(nO=width, nI=_N_FEATURES, nP=3, normalize=True)
    return Model(
        "pinyin_embed",
        forward,
        init=init,
        dims={"nO": width},
        layers=[encoder, sounds],
        attrs={"pooling": pooling, "format": _Format()},
    )


def init(model: EmbedModel, X: Any = None, Y: Any = None) -> None:
    encoder, sounds = model.layers
    encoder.initialize(X)
    sounds.initialize(model.ops.asarray2f(_features(NOTHING)))


def forward(
    model: EmbedModel, docs: Sequence[Tokens], is_train: bool
) -> tuple[list[Floats2d], Callable[[list[Floats2d]], list[Any]]]:
    """Mandarin has few syllables, so each one in the batch is embedded once."""
    encoder, sounds = model.layers
    spans = settings_of(encoder).context  # type: ignore[union-attr]
    encoded, groups = encode_groups(get_encoder(encoder), docs, spans=spans)
    readings = piece_readings(encoder, docs, encoded).take(groups.members)
    # With one more, so that the layer never gets an empty array.
    distinct, members = np.unique(np.append(readings, NOTHING), return_inverse=True)
    vectors, backprop_sounds = sounds(
        model.ops.asarray2f(_features(distinct)), is_train
    )
    groups = groups._replace(members=members[:-1])
    tokens, backprop_pool = pool(model.ops, vectors, groups, model.attrs["pooling"])

    def backprop(d_docs: list[Floats2d]) -> list[Any]:
        if len(tokens):
            backprop_sounds(backprop_pool(model.ops.xp.concatenate(d_docs)))
        return []

    return groups.by_doc(tokens), backprop


def _features(readings: Readings) -> Any:
    """(n_readings, _N_FEATURES): which symbol is in each place."""
    features = np.zeros((len(readings), _N_FEATURES), dtype=np.float32)
    np.put_along_axis(features, padded(readings) + _FIRST_FEATURES, 1, axis=1)
    return features

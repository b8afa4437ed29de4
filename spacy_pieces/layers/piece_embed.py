"""`PieceEmbed.v1`: token vectors pooled from piece embeddings, in thinc alone."""

from collections.abc import Callable, Sequence
from pathlib import Path
from typing import Any

import numpy as np
from spacy import registry
from spacy.tokens import Doc
from thinc.api import Model
from thinc.types import Floats2d

from ..encoders import get_encoder, get_vocabulary
from ..encoders.architectures import piece_encoder
from ..settings import check_count
from .checkpoint_encoder import init_encoder
from .piece_table import TableSettings, fill, piece_table
from .pooling import Backprop, Groups, check_pooling, encode_groups, pool
from .projection import build_projection, project

EmbedModel = Model[list[Doc], list[Floats2d]]

# Among so few, finding the repeats takes longer than projecting them does.
_FEW_PIECES = 24


@registry.architectures("spacy-pieces.PieceEmbed.v1")
def piece_embed(
    *,
    width: int,
    encoder: Model | None = None,
    name: str | Path | None = None,
    revision: str = "main",
    frozen: bool | None = None,
    pooling: str | list[str] = "mean",
    features: Model | None = None,
) -> EmbedModel:
    """A model from docs to token vectors that know nothing of their context.

    width: The width of the output. A learned projection leads to it.
    encoder: A piece encoder. Without a loader, it gets the checkpoint's vocabulary.
    name: The hub name or folder whose input embeddings to start from, if any.
    frozen: Leave the embeddings as they are. By default, only a checkpoint's are left.
    pooling: `mean`, `first`, `last` or `max`. In a list, each has its own projection.
    features: Another embedding layer, such as MultiHashEmbed, to add to the output.
    """
    poolings = [pooling] if isinstance(pooling, str) else list(pooling)
    for one in poolings or [""]:
        check_pooling(one)
    check_count("width", width, least=2)
    if encoder is None and name is None:
        raise ValueError(
            "PieceEmbed.v1 needs the `name` of a checkpoint, or an `encoder` to start "
            "from scratch with."
        )
    frozen = name is not None if frozen is None else frozen
    table = piece_table(TableSettings(name, revision, frozen))
    projection = build_projection(width * len(poolings))
    layers = [piece_encoder() if encoder is None else encoder, table, projection]
    return Model(
        "piece_embed",
        forward,
        init=init,
        dims={"nO": width},
        attrs={"poolings": poolings},
        layers=layers if features is None else [*layers, features],
    )


def init(model: EmbedModel, X: list[Doc] | None = None, Y: Any = None) -> None:
    encoder, table, projection, *features = model.layers
    width = model.get_dim("nO")
    settings = table.attrs["settings"]
    init_encoder(encoder, settings.name, settings.revision, X)
    fill(table, get_vocabulary(encoder), width)
    projection.initialize(X=table.get_param("E")[:1])
    for layer in features:
        layer.initialize(X=X)
        if X and (found := layer.predict(X)[0].shape[1]) != width:
            raise ValueError(
                f"The `features` of PieceEmbed.v1 have a width of {found}, but its own "
                f"is {width}. Set `width = {width}` in the features' block."
            )


def forward(
    model: EmbedModel, docs: list[Doc], is_train: bool
) -> tuple[list[Floats2d], Callable[[list[Floats2d]], list[Any]]]:
    if not model.layers[1].has_param("E"):
        raise ValueError(
            "This PieceEmbed has no embeddings yet: call `nlp.initialize()` first. "
            "spaCy does not initialize `frozen_components` that have no source: take "
            "it off that list, and set `frozen=true` on the model instead."
        )
    docs = list(docs)
    encoded, groups = encode_groups(get_encoder(model.layers[0]), docs)
    tokens, backprop_pieces = _embed(model, encoded.ids, groups, is_train)
    backprop_features = None
    if len(model.layers) > 3 and len(tokens):
        features, backprop_features = model.layers[3](docs, is_train)
        tokens += model.ops.flatten(features)

    def backprop(d_docs: list[Floats2d]) -> list[Any]:
        if len(tokens):
            backprop_pieces(model.ops.xp.concatenate(d_docs))
        if backprop_features is not None:
            backprop_features(d_docs)
        return []

    return groups.by_doc(tokens), backprop


def _embed(
    model: EmbedModel, ids: Any, groups: Groups, is_train: bool
) -> tuple[Floats2d, Callable[[Floats2d], None]]:
    """Each distinct piece is projected once, and pooled when it is narrow."""
    _, table, projection, *_ = model.layers
    if not len(groups.members):
        zeros = model.ops.alloc2f(len(groups.lengths), model.get_dim("nO"))
        return zeros, lambda d_tokens: None
    ids = ids.take(groups.members)
    if is_train or len(ids) > _FEW_PIECES:
        ids, places = np.unique(ids, return_inverse=True)
    else:
        places = np.arange(len(ids))
    vectors, backprop_table = table(ids, is_train)
    projected, backprop_projection = project(projection, vectors, is_train)
    tokens, backprop_pooling = _pool_each(
        model, projected, groups._replace(members=places), model.attrs["poolings"]
    )

    def backprop(d_tokens: Floats2d) -> None:
        backprop_table(backprop_projection(backprop_pooling(d_tokens)))

    return tokens, backprop


def _pool_each(
    model: EmbedModel, vectors: Floats2d, groups: Groups, poolings: Sequence[str]
) -> tuple[Floats2d, Backprop]:
    """Sum the poolings, each over its own columns, at the scale of one."""
    if len(poolings) == 1:
        return pool(model.ops, vectors, groups, poolings[0])
    xp, scale = model.ops.xp, len(poolings) ** -0.5
    parts: Any = vectors.reshape((len(vectors), len(poolings), -1))
    pooled = [
        pool(model.ops, parts[:, number], groups, pooling)
        for number, pooling in enumerate(poolings)
    ]
    tokens: Any = sum(tokens for tokens, _ in pooled)

    def backprop(d_tokens: Floats2d) -> Floats2d:
        d_vectors: Floats2d = xp.hstack([each(d_tokens) for _, each in pooled])
        return d_vectors * scale

    return tokens * scale, backprop

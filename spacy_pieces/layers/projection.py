"""Normalises embeddings and projects them to a layer's width."""

from collections.abc import Callable
from typing import Any

from thinc.api import Dropout, LayerNorm, Linear, Model, chain
from thinc.types import Floats2d

Projection = Model[Floats2d, Floats2d]

_EPSILON = 1e-8  # as in thinc's LayerNorm


def build_projection(width: int) -> Projection:
    dropout: Any = Dropout(0.0)
    return chain(LayerNorm(), dropout, Linear(width))


def project(
    model: Projection, X: Any, is_train: bool
) -> tuple[Floats2d, Callable[[Floats2d], Floats2d]]:
    """As `model(X, is_train)`. Prediction takes fewer calls than thinc's layers do,
    and multiplies with numpy's BLAS, which is twice as fast as thinc's on few rows.
    """
    if is_train:
        return model(X, is_train)
    norm, _, linear = model.layers
    share = 1 / X.shape[1]
    normal = X - X.sum(1, keepdims=True) * share
    squares = model.ops.xp.einsum("ij,ij->i", normal, normal)
    normal *= (squares[:, None] * share + _EPSILON) ** -0.5
    normal *= norm.get_param("G")
    normal += norm.get_param("b")
    Y = normal @ linear.get_param("W").T
    Y += linear.get_param("b")
    return Y, lambda dY: model(X, is_train)[1](dY)

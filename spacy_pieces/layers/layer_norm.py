"""thinc's LayerNorm, with a quicker forward pass for prediction."""

from collections.abc import Callable
from typing import Any

from thinc.api import Model
from thinc.layers import layernorm
from thinc.types import Floats2d

NormModel = Model[Floats2d, Floats2d]

_EPSILON = 1e-8  # as thinc's


def layer_norm() -> NormModel:
    """It has the weights of thinc's, whose `mean` and `var` cost more in overhead
    than a sentence's arithmetic does.
    """
    return Model(
        "layernorm",
        forward,
        init=layernorm.init,
        dims={"nI": None, "nO": None},
        params={"G": None, "b": None},
    )


def forward(
    model: NormModel, X: Any, is_train: bool
) -> tuple[Floats2d, Callable[[Floats2d], Floats2d]]:
    if is_train:
        return layernorm.forward(model, X, is_train)
    share = 1 / X.shape[1]
    Y = X - X.sum(1, keepdims=True) * share
    Y *= ((Y * Y).sum(1, keepdims=True) * share + _EPSILON) ** -0.5
    Y *= model.get_param("G")
    Y += model.get_param("b")
    return Y, lambda dY: layernorm.forward(model, X, is_train)[1](dY)

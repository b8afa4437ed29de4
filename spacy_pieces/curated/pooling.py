"""Pooling for curated's listeners, which hand over one `Ragged` for a batch."""

from collections.abc import Callable
from typing import Any

import numpy as np
from thinc.api import Model, Ragged
from thinc.types import Floats2d

from ..layers.pooling import Groups, check_pooling, pool


def build_pooling(method: str) -> Model[Ragged, Floats2d]:
    check_pooling(method)
    return Model("pooling", forward, attrs={"method": method})


def forward(
    model: Model[Ragged, Floats2d], X: Ragged, is_train: bool
) -> tuple[Floats2d, Callable[[Floats2d], Ragged]]:
    lengths = model.ops.to_numpy(X.lengths)
    vectors: Any = X.dataXd  # `data` loses its width when it has no rows
    groups = Groups(np.arange(len(vectors)), lengths, [0, len(lengths)])
    tokens, backprop_pool = pool(model.ops, vectors, groups, model.attrs["method"])
    return tokens, lambda d_tokens: Ragged(backprop_pool(d_tokens), X.lengths)

"""The registered layers. They import without torch."""

from collections.abc import Callable
from functools import partial
from typing import Any

from spacy import registry
from thinc.api import Model, Ragged
from thinc.types import Floats2d

from ..layers.windows import check_window
from ..settings import check_count
from .pooling import build_pooling
from .predictor import check_cpu_precision
from .windows import build_windows


@registry.architectures.register("spacy-pieces.Windows.v1")
def windows(
    *,
    window: int = 128,
    stride: int = 96,
    batch_size: int = 384,
    precision: str = "float32",
) -> Callable[[Model[Any, Any]], Model[list[Ragged], Any]]:
    """The `with_spans` of a curated transformer: curated's windows, run faster.

    window, stride: In pieces. Saved with the pipeline, which then keeps them.
    batch_size: The most full windows in a padded batch, in training and on a GPU.
    precision: `float32` or `bfloat16`, for prediction on a CPU.
    """
    check_window(window, stride)
    check_cpu_precision(precision)
    check_count("batch_size", batch_size)
    settings = {"window": window, "stride": stride, "batch_size": batch_size}
    return partial(build_windows, settings=settings, precision=precision)


@registry.architectures.register("spacy-pieces.Pooling.v1")
def pooling(*, method: str = "mean") -> Model[Ragged, Floats2d]:
    """The `pooling` of a listener. A token with no pieces gets zeros.

    method: `mean`, `first`, `last` or `max`.
    """
    return build_pooling(method)

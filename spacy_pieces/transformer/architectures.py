"""The registered `Transformer.v1`. This module imports without torch."""

from pathlib import Path
from typing import Any

from spacy import registry
from thinc.api import Model

from ..encoders.architectures import piece_encoder
from ..extras import require
from ..layers.pooling import check_pooling
from . import spans  # noqa: F401  (registers the span getters)
from .model import TransformerModel, forward, init
from .settings import Layers, Settings, SpanGetter


@registry.architectures("spacy-pieces.Transformer.v1")
def transformer(
    *,
    name: str | Path,
    width: int,
    revision: str = "main",
    encoder: Model | None = None,
    precision: str = "float32",
    window: int = 144,
    stride: int = 104,
    get_spans: SpanGetter | None = None,
    pooling: str = "mean",
    layers: Layers = "last",
    keep_vectors: bool = False,
    frozen: bool = False,
    unfreeze_at: int | None = None,
    grad_factor: float = 1.0,
    mixed_precision: bool = False,
    grad_scaler_config: dict[str, Any] = {},  # noqa: B006  (configs show defaults)
    max_batch_pieces: int = 4096,
    transformer_config: dict[str, Any] = {},  # noqa: B006
) -> TransformerModel:
    """A Hugging Face encoder as a model from docs to token vectors.

    name: A hub name or a folder. It is read when the model is initialized.
    width: The checkpoint's hidden size.
    encoder: A piece encoder. Without a loader, it gets the checkpoint's vocabulary.
    precision: For inference: `float32`, `bfloat16`, or `float16` on a GPU.
    window, stride: In pieces, not counting markers. Both shrink to fit the checkpoint.
    get_spans: The stretches of each doc to read. By default, all of it.
    pooling: `mean`, `first`, `last` or `max`.
    layers: `last`, a layer's number, `mix`, or a list of the layers to mix.
    keep_vectors: Set `._.piece_vectors` and `._.marker_vectors` when predicting.
    frozen: Leave the checkpoint's weights as they are.
    unfreeze_at: Leave them for this many updates, and then fine-tune.
    grad_factor: Multiplies the gradient that reaches the transformer.
    mixed_precision: Train in float16 on a GPU, and in bfloat16 on a CPU that has it.
    grad_scaler_config: Settings for the scaling of gradients.
    max_batch_pieces: The most pieces that the transformer works on at once.
    transformer_config: Overrides for the checkpoint's config.json.
    """
    require("torch", extra="transformer", needed_by="spacy-pieces.Transformer.v1")
    from .shim import TransformerShim

    check_pooling(pooling)
    settings = Settings(
        name=name,
        revision=revision,
        width=width,
        precision=precision,
        window=window,
        stride=stride,
        get_spans=get_spans,
        pooling=pooling,
        layers=layers,
        keep_vectors=keep_vectors,
        frozen=frozen,
        unfreeze_at=unfreeze_at,
        grad_factor=grad_factor,
        mixed_precision=mixed_precision,
        grad_scaler_config=dict(grad_scaler_config),
        max_batch_pieces=max_batch_pieces,
        transformer_config=dict(transformer_config),
    )
    return Model(
        "piece_transformer",
        forward,
        init=init,
        dims={"nO": width},
        layers=[piece_encoder() if encoder is None else encoder],
        shims=[TransformerShim(settings)],
    )

"""The architecture that `accelerate` gives to spacy-transformers pipelines."""

from collections.abc import Callable
from functools import partial
from importlib.util import find_spec
from typing import Any

from spacy import registry
from thinc.api import Model

from ..curated.predictor import check_cpu_precision
from ..settings import check_choice
from .loading import refuse_own_code
from .rewriting import ACCELERATED, SPACY_TRANSFORMERS, Block, accelerated_block
from .wrapper import speed_up

_DEFAULT = "spacy-transformers.TransformerModel.v3"


@registry.architectures.register(ACCELERATED)
def accelerated_transformer(
    *,
    name: str,
    get_spans: Callable[..., Any],
    architecture: str = _DEFAULT,
    precision: str = "float32",
    tokenizer_config: dict[str, Any] | None = None,
    transformer_config: dict[str, Any] | None = None,
    mixed_precision: bool | None = None,
    grad_scaler_config: dict[str, Any] | None = None,
    pooling: Model[Any, Any] | None = None,
    grad_factor: float | None = None,
) -> Model[Any, Any]:
    """A spacy-transformers `architecture` that predicts faster on a CPU.

    precision: `float32` or `bfloat16`, for prediction.
    The other settings are the architecture's own; null stands for its default.
    """
    check_cpu_precision(precision)
    check_choice("architecture", architecture, SPACY_TRANSFORMERS)
    if find_spec("spacy_transformers") is None:
        raise ImportError(
            "This pipeline was trained with spacy-transformers, and still needs it. "
            "Run: pip install spacy-transformers"
        )
    settings = {
        "tokenizer_config": tokenizer_config or {},
        "transformer_config": transformer_config,
        "mixed_precision": mixed_precision,
        "grad_scaler_config": grad_scaler_config,
        "pooling": pooling,
        "grad_factor": grad_factor,
    }
    given = {key: value for key, value in settings.items() if value is not None}
    build = registry.architectures.get(architecture)
    model: Model[Any, Any] = build(name=name, get_spans=get_spans, **given)
    for node in list(model.walk()):
        if "get_spans" in node.attrs:
            speed_up(node, precision)
            refuse_own_code(node.layers[0].shims[0])
            inline = node.attrs["replace_listener_cfg"]
            node.attrs["replace_listener_cfg"] = partial(_inline_config, inline)
    return model


def _inline_config(
    inline: Callable[[Block, Block], Block], transformer: Block, listener: Block
) -> Block:
    """For `nlp.replace_listeners`: spacy-transformers' own config, under our name."""
    plain = dict(transformer)
    plain["@architectures"] = plain.pop("architecture", _DEFAULT)
    precision = plain.pop("precision", "float32")
    plain = {key: value for key, value in plain.items() if value is not None}
    return accelerated_block(inline(plain, listener), precision)

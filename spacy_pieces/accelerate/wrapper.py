"""Predicts for spacy-transformers' torch wrapper, without its padding.

Only this one node is replaced. Spans, pieces, truncation, alignment and pooling stay
spacy-transformers' own, and so do training and the saved bytes.
"""

from collections.abc import Callable
from typing import Any

import numpy as np
from thinc.api import Model
from thinc.layers.pytorchwrapper import forward as torch_forward

from ..curated.predictor import Predictor
from ..layers.windows import Windows

PREDICTOR = "accelerated_predictor"


def speed_up(transformer_model: Model[Any, Any], precision: str) -> None:
    """Give spacy-transformers' `TransformerModel` a faster wrapper for its shim."""
    from ..transformer.families import engine_for

    wrapper = transformer_model.layers[0]
    transformer_model.layers[0] = Model(
        wrapper.name,
        forward,
        attrs={**wrapper.attrs, PREDICTOR: Predictor(engine_for, precision)},
        shims=wrapper.shims,
        dims=dict.fromkeys(wrapper.dim_names),
    )


def obstacle(shim: Any) -> str | None:
    """Why this shim's predictions must always be left to spacy-transformers."""
    module = shim._model
    if module is None:
        return "it has no weights yet, so train or initialize the pipeline first"
    if module.config.output_attentions:
        return "it keeps attention weights (output_attentions), which we never store"
    if shim._hfmodel.tokenizer.padding_side != "right":
        return "it pads on the left, so its vectors depend on the padding"
    return None


def forward(
    model: Model[Any, Any], pieces: Any, is_train: bool
) -> tuple[Any, Callable[[Any], Any]]:
    """pieces: A `WordpieceBatch`."""
    shim = model.shims[0]
    if is_train or obstacle(shim) or not _is_plain(shim._model, pieces):
        return torch_forward(model, pieces, is_train)
    return predict_unpadded(
        model.attrs[PREDICTOR], shim._model, pieces
    ), lambda d_output: []


def _is_plain(module: Any, pieces: Any) -> bool:
    """Text may spell the padding piece, which RoBERTa then gives no position."""
    ids = pieces.input_ids[pieces.attention_mask > 0]
    return (
        module.device.type == "cpu"
        and not np.any(pieces.token_type_ids)
        and getattr(module.config, "pad_token_id", None) not in ids
    )


def predict_unpadded(predictor: Predictor, module: Any, pieces: Any) -> Any:
    """The module's own output, but with zeros for padding."""
    import torch
    from transformers.utils import ModelOutput

    config, mask = module.config, pieces.attention_mask > 0
    layers = [-1]
    if config.output_hidden_states:
        layers[:0] = range(config.num_hidden_layers)
    lengths = mask.sum(axis=1)
    windows = Windows(np.flatnonzero(mask), lengths[lengths > 0])
    ids = pieces.input_ids.ravel()
    padded = np.zeros((len(layers), mask.size, config.hidden_size), dtype=np.float32)
    batches, vectors = predictor.predict(module, ids, windows, layers)
    for batch, part in zip(batches, vectors, strict=True):
        padded[:, batch.rows] = part.reshape(len(part), len(layers), -1).swapaxes(0, 1)
    states = torch.from_numpy(padded).unflatten(1, mask.shape).unbind()

    output = ModelOutput(last_hidden_state=states[-1])
    if getattr(module, "pooler", None) is not None:
        with torch.no_grad():
            output["pooler_output"] = _pool(module, states[-1])
    if config.output_hidden_states:
        output["hidden_states"] = states
    return output


def _pool(module: Any, states: Any) -> Any:
    if hasattr(module, "pooler_activation"):  # ALBERT's pooler is a bare linear layer
        return module.pooler_activation(module.pooler(states[:, 0]))
    return module.pooler(states)

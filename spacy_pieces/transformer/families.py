"""Describes the Hugging Face modules that the packed engine can run."""

from collections.abc import Callable
from functools import partial
from typing import Any

from torch import Tensor

from .engine import Engine
from .packed import Bert, Block, PackedEngine
from .padded import PaddedEngine

_ACTIVATIONS = {
    "gelu": "gelu",
    "gelu_new": "gelu_tanh",
    "gelu_pytorch_tanh": "gelu_tanh",
    "relu": "relu",
}


def engine_for(module: Any) -> Engine:
    """The fastest engine for a Hugging Face encoder, on the device that it is on."""
    bert = describe(module) if module.device.type == "cpu" else None
    return PackedEngine(bert) if bert else PaddedEngine(module)


def describe(module: Any) -> Bert | None:
    config = module.config
    family = _FAMILIES.get(type(module).__name__)
    if family is None or getattr(config, "is_decoder", False):
        return None
    name = config.activation if family is _distilbert else config.hidden_act
    if name not in _ACTIVATIONS or getattr(config, "inner_group_num", 1) != 1:
        return None
    embeddings = module.embeddings
    return Bert(
        words=embeddings.word_embeddings,
        positions=embeddings.position_embeddings,
        first_position=first_position(module),
        token_types=getattr(embeddings, "token_type_embeddings", None),
        embedding_norm=embeddings.LayerNorm,
        embedding_dropout=embeddings.dropout.p,
        heads=config.num_attention_heads,
        activation=_ACTIVATIONS[name],
        **family(module),
    )


def first_position(module: Any) -> int:
    """RoBERTa and its kin count positions from just after their padding id."""
    table = getattr(getattr(module, "embeddings", None), "position_embeddings", None)
    padding = getattr(table, "padding_idx", None)
    return 0 if padding is None else int(padding) + 1


def _dropouts(config: Any) -> dict[str, float]:
    return {
        "attention_dropout": config.attention_probs_dropout_prob,
        "attention_output_dropout": config.hidden_dropout_prob,
        "output_dropout": config.hidden_dropout_prob,
    }


def _feed_forward(layer: Any) -> tuple[Any, Any, Any]:
    return layer.intermediate.dense, layer.output.dense, layer.output.LayerNorm


def _bert(module: Any) -> dict[str, Any]:
    blocks = []
    for layer in module.encoder.layer:
        inner, output = layer.attention.self, layer.attention.output
        inputs = inner.query, inner.key, inner.value
        blocks.append(
            Block(inputs, output.dense, output.LayerNorm, *_feed_forward(layer))
        )
    projection = getattr(module, "embeddings_project", None)  # ELECTRA's
    return {"blocks": blocks, "projection": projection, **_dropouts(module.config)}


def _mpnet(module: Any) -> dict[str, Any]:
    blocks = []
    for layer in module.encoder.layer:
        inner, norm = layer.attention.attn, layer.attention.LayerNorm
        inputs = inner.q, inner.k, inner.v
        blocks.append(Block(inputs, inner.o, norm, *_feed_forward(layer)))
    bias = partial(_mpnet_bias, module.encoder)
    return {"blocks": blocks, "attention_bias": bias, **_dropouts(module.config)}


def _mpnet_bias(encoder: Any, length: int) -> Tensor:
    shaped = encoder.relative_attention_bias.weight.new_empty(1, length)
    bias: Tensor = encoder.compute_position_bias(shaped)[0]
    return bias


def _distilbert(module: Any) -> dict[str, Any]:
    blocks = [
        Block(
            (layer.attention.q_lin, layer.attention.k_lin, layer.attention.v_lin),
            layer.attention.out_lin,
            layer.sa_layer_norm,
            layer.ffn.lin1,
            layer.ffn.lin2,
            layer.output_layer_norm,
        )
        for layer in module.transformer.layer
    ]
    return {
        "blocks": blocks,
        "attention_dropout": module.config.attention_dropout,
        "output_dropout": module.config.dropout,
    }


def _albert(module: Any) -> dict[str, Any]:
    config, groups = module.config, module.encoder.albert_layer_groups
    blocks = []
    for number in range(config.num_hidden_layers):
        group = groups[int(number / (config.num_hidden_layers / len(groups)))]
        (layer,) = group.albert_layers
        inner = layer.attention
        inputs = inner.query, inner.key, inner.value
        feed_forward = layer.ffn, layer.ffn_output, layer.full_layer_layer_norm
        blocks.append(Block(inputs, inner.dense, inner.LayerNorm, *feed_forward))
    return {
        "blocks": blocks,
        "projection": module.encoder.embedding_hidden_mapping_in,
        **_dropouts(config),
        "output_dropout": 0.0,
    }


_FAMILIES: dict[str, Callable[[Any], dict[str, Any]]] = {
    "AlbertModel": _albert,
    "BertModel": _bert,
    "CamembertModel": _bert,
    "DistilBertModel": _distilbert,
    "ElectraModel": _bert,
    "MPNetModel": _mpnet,
    "RobertaModel": _bert,
    "XLMRobertaModel": _bert,
}

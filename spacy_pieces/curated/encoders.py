"""Describes the torch modules of curated-transformers to the packed engine."""

from typing import Any

from ..transformer.packed import Bert, Block, PackedEngine

_ACTIVATIONS = {"GELU": "gelu", "GeluNew": "gelu_tanh", "ReLU": "relu"}


def curated_engine(encoder: Any) -> PackedEngine:
    """encoder: A `BertEncoder`, a `RobertaEncoder` or an `AlbertEncoder`."""
    embeddings = _embeddings(encoder)
    is_roberta = embeddings is not encoder.embeddings
    layers = layers_in_order(encoder)
    bert = Bert(
        words=embeddings.word_embeddings,
        positions=embeddings.position_embeddings,
        first_position=encoder.padding_idx + 1 if is_roberta else 0,
        token_types=embeddings.token_type_embeddings,
        embedding_norm=embeddings.layer_norm,
        projection=embeddings.projection,
        blocks=[_block(layer) for layer in layers],
        heads=layers[0].mha.num_heads,
        activation=_ACTIVATIONS[type(layers[0].ffn.activation).__name__],
    )
    return PackedEngine(bert)


def layers_in_order(encoder: Any) -> list[Any]:
    """ALBERT runs each group several times. curated's configs give it one layer."""
    if not hasattr(encoder, "groups"):
        return list(encoder.layers)
    repeats = encoder.num_hidden_layers // len(encoder.groups)
    return [group.group_layers[0] for group in encoder.groups for _ in range(repeats)]


def vocabulary_size(encoder: Any) -> int:
    return int(_embeddings(encoder).word_embeddings.num_embeddings)


def _embeddings(encoder: Any) -> Any:
    return getattr(encoder.embeddings, "inner", encoder.embeddings)


def _block(layer: Any) -> Block:
    return Block(
        query_key_value=[layer.mha.input],
        attention_output=layer.mha.output,
        attention_norm=layer.attn_output_layernorm,
        expand=layer.ffn.intermediate,
        contract=layer.ffn.output,
        output_norm=layer.ffn_output_layernorm,
    )

"""Runs a curated transformer over overlapping windows of each doc's pieces.

It has the nodes and attributes of curated's `with_strided_spans`, so either layer
loads what the other saved. In between, a batch's vectors are one array of shape
(n_pieces, n_layers * width).
"""

from collections.abc import Callable, Iterable
from typing import Any

import numpy as np
from thinc.api import Model, Ragged

from ..extras import require
from ..layers.windows import Overlaps, Windows, batch_by_length, plan_windows
from ..ragged import Ints, row_starts
from .predictor import Predictor

WindowsModel = Model[list[Ragged], Any]
Backprop = Callable[[list[list[Ragged]]], list[Ragged]]


def build_windows(
    transformer: Model[Any, Any], *, settings: dict[str, int], precision: str
) -> WindowsModel:
    require("spacy_curated_transformers", extra="curated", needed_by="Windows.v1")
    from .encoders import curated_engine

    if "_all_layer_outputs" not in transformer.attrs:
        raise ValueError(
            "Windows.v1 can't run a TorchScript transformer. Set torchscript = false, "
            "or keep spacy-curated-transformers.WithStridedSpans.v1."
        )
    attrs = {**settings, "predictor": Predictor(curated_engine, precision)}
    return Model("windows", forward, init=init, layers=[transformer], attrs=attrs)


def init(model: WindowsModel, X: Any = None, Y: Any = None) -> None:
    model.layers[0].initialize()


def forward(
    model: WindowsModel, X: list[Ragged], is_train: bool
) -> tuple[Any, Backprop]:
    from spacy_curated_transformers.models.output import TransformerModelOutput

    from .encoders import layers_in_order, vocabulary_size

    ops, transformer = model.ops, model.layers[0]
    encoder = transformer.shims[0]._model.curated_encoder
    parts = [ops.to_numpy(doc.dataXd) for doc in X]
    ids = np.concatenate([np.zeros(0, np.int32), *parts])
    sizes = np.array([len(part) for part in parts], dtype=np.intp)
    _check_ids(ids, vocabulary_size(encoder))
    window, stride = model.attrs["window"], model.attrs["stride"]
    windows = plan_windows(row_starts(sizes), sizes, window, stride, every_stride=True)
    all_layers = transformer.attrs["_all_layer_outputs"]
    layers = range(len(layers_in_order(encoder)) + 1) if all_layers else [-1]

    backprops: list[Callable[[Any], Any]] = []
    vectors: Iterable[Any]
    if not is_train and ops.device_type == "cpu" and _packable(encoder, ids, windows):
        predictor: Predictor = model.attrs["predictor"]
        batches, vectors = predictor.predict(encoder, ids, windows, layers)
    else:
        batches = _padded_batches(model, windows, is_train)
        vectors = (_run(model, ids, batch, is_train, backprops) for batch in batches)
    overlaps = Overlaps(ops, batches, len(ids))
    width = len(layers) * transformer.get_dim("nO")
    merged = overlaps.merge(vectors, width)
    # Copied, so that keeping one doc does not keep its whole batch's vectors.
    outputs = [
        [Ragged(layer.copy(), doc.lengths) for layer in doc_layers]
        for doc, doc_layers in zip(
            X, _cut(ops, merged, sizes, len(layers)), strict=True
        )
    ]

    def backprop(dY: list[list[Ragged]]) -> list[Ragged]:
        d_merged = _join_gradients(ops, X, dY, ops.alloc2f(len(ids), width))
        d_batches = overlaps.split(d_merged)
        for batch, d_batch, callback in zip(batches, d_batches, backprops, strict=True):
            callback(_cut(ops, d_batch, batch.lengths, len(layers)))
        return []

    output = TransformerModelOutput(outputs=outputs, last_layer_only=not all_layers)
    return output, backprop


def _check_ids(ids: Ints, size: int) -> None:
    if ids.max(initial=0) >= size:
        raise ValueError(
            f"The piece encoder gave the id {ids.max()}, but the transformer's "
            f"vocab_size is {size}. Load both from the same checkpoint."
        )


def _packable(encoder: Any, ids: Ints, windows: Windows) -> bool:
    """curated masks its padding id wherever it is, and refuses overlong windows."""
    fits = windows.lengths.max(initial=0) <= encoder.max_seq_len
    return bool(fits) and encoder.padding_idx not in ids


def _padded_batches(
    model: WindowsModel, windows: Windows, is_train: bool
) -> list[Windows]:
    # Under mixed precision, each backward pass unscales the gradients so far again.
    shim: Any = model.layers[0].shims[0]
    scaled = is_train and shim._mixed_precision
    most = model.attrs["batch_size"] * model.attrs["window"]
    return batch_by_length(windows, most, padded=not scaled)


def _run(
    model: WindowsModel,
    ids: Ints,
    batch: Windows,
    is_train: bool,
    backprops: list[Callable[[Any], Any]],
) -> Any:
    """One batch through curated's own torch wrapper."""
    ops: Any = model.ops
    spans = np.split(ids[batch.rows], row_starts(batch.lengths)[1:])
    output, backprop = model.layers[0](list(map(ops.asarray1i, spans)), is_train)
    if is_train:
        backprops.append(backprop)
    return ops.xp.vstack([ops.xp.hstack(span) for span in output.all_outputs])


def _cut(ops: Any, vectors: Any, lengths: Ints, n_layers: int) -> list[list[Any]]:
    """Views by doc or window, then by layer."""
    return [
        ops.xp.hsplit(vectors[start : start + length], n_layers)
        for start, length in zip(row_starts(lengths), lengths, strict=True)
    ]


def _join_gradients(
    ops: Any, X: list[Ragged], dY: list[list[Ragged]], d_merged: Any
) -> Any:
    """curated adds one row at each end, however many markers a doc really has."""
    first = 0
    for doc, d_layers in zip(X, dY, strict=True):
        d_tokens = ops.xp.hstack([layer.dataXd[1:-1] for layer in d_layers])
        start = first + int(doc.lengths[0])
        d_merged[start : start + len(d_tokens)] = d_tokens
        first += len(doc.dataXd)
    return d_merged

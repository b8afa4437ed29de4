"""The transformer as a thinc model: pieces, windows, vectors, pooling."""

from collections.abc import Callable, Sequence
from typing import TYPE_CHECKING, Any, cast

import numpy as np
from spacy.tokens import Doc
from thinc.api import Model
from thinc.types import Floats2d

from ..encoders import Encoded, get_encoder, get_vocabulary
from ..layers.checkpoint_encoder import init_encoder
from ..layers.pooling import encode_groups, pool
from ..layers.windows import Windows, plan_windows
from ..ragged import Ints
from ..vocabularies import Vocabulary
from .settings import Settings, SpanGetter
from .vectors import keep_vectors

if TYPE_CHECKING:
    from .shim import TransformerShim

TransformerModel = Model[list[Doc], list[Floats2d]]


def get_shim(model: TransformerModel) -> "TransformerShim":
    return cast("TransformerShim", model.shims[0])


def init(model: TransformerModel, X: Any = None, Y: Any = None) -> None:
    """Weights that are already there, perhaps fine-tuned, are kept."""
    shim, encoder = get_shim(model), model.layers[0]
    if shim.is_loaded:
        return
    init_encoder(encoder, shim.settings.name, shim.settings.revision, X)
    shim.load_checkpoint(get_vocabulary(encoder))


def forward(
    model: TransformerModel, docs: list[Doc], is_train: bool
) -> tuple[list[Floats2d], Callable[[list[Floats2d]], list[Any]]]:
    shim, ops = get_shim(model), model.ops
    settings, position_limit = shim.settings, shim.position_limit
    encoder = get_encoder(model.layers[0])
    docs, keeping = list(docs), settings.keep_vectors and not is_train
    encoded, groups = encode_groups(encoder, docs, spans=keeping)
    windows = _plan(docs, encoded, encoder.vocabulary, settings, position_limit)
    vectors, backprop_windows = shim.run(ops, encoded.ids, windows, is_train)
    if keeping:
        keep_vectors(docs, encoded, encoder.vocabulary, ops.to_numpy(vectors))
    tokens, backprop_pooling = pool(ops, vectors, groups, settings.pooling)

    def backprop(d_docs: list[Floats2d]) -> list[Any]:
        if d_docs:
            backprop_windows(backprop_pooling(ops.xp.concatenate(d_docs)))
        return []

    return groups.by_doc(tokens), backprop


def _plan(
    docs: Sequence[Doc],
    encoded: Encoded,
    vocabulary: Vocabulary,
    settings: Settings,
    position_limit: int | None,
) -> Windows:
    n_opening, n_closing = len(vocabulary.opening), len(vocabulary.closing)
    bounds = np.array(encoded.piece_bounds)
    if settings.get_spans is None:
        owners = np.arange(len(docs))
        starts, stops = bounds[:-1] + n_opening, bounds[1:] - n_closing
    else:
        owners, starts, stops = _span_pieces(docs, encoded, settings.get_spans)
    window, stride = settings.window, settings.stride
    if position_limit and (room := position_limit - n_opening - n_closing) < window:
        window, stride = room, max(stride * room // window, 1)
    return plan_windows(
        starts,
        stops - starts,
        window,
        stride,
        opening=bounds[owners, None] + np.arange(n_opening),
        closing=bounds[owners + 1, None] + np.arange(-n_closing, 0),
    )


def _span_pieces(
    docs: Sequence[Doc], encoded: Encoded, get_spans: SpanGetter
) -> tuple[Ints, Ints, Ints]:
    """For each span that has pieces: its doc, its first piece and where it stops."""
    by_doc = get_spans(docs)
    if len(by_doc) != len(docs) or any(
        span.doc is not doc
        for doc, spans in zip(docs, by_doc, strict=True)
        for span in spans
    ):
        raise ValueError(
            "get_spans must return, for each doc, a list of its own spans."
        )
    found = [
        (number, span.start, span.end)
        for number, spans in enumerate(by_doc)
        for span in spans
    ]
    owners, *edges = np.array(found, dtype=np.intp).reshape(-1, 3).T
    # A doc's first row is its opening markers, so row n ends where token n starts.
    rows = np.array(encoded.row_bounds)[owners] + edges
    starts, stops = encoded.lengths.cumsum()[rows]
    filled = stops > starts
    return owners[filled], starts[filled], stops[filled]

"""A thinc layer from piece ids to their embeddings."""

from collections.abc import Callable
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import numpy as np
from thinc.api import Model
from thinc.types import Floats2d

from ..ragged import Ints
from ..vocabularies import Vocabulary
from ..vocabularies.origins import follow_edit
from .input_embeddings import read_input_embeddings
from .versioned import Versioned

TableModel = Model[Ints, Floats2d]


@dataclass(frozen=True)
class TableSettings(Versioned):
    layer = "PieceEmbed"
    version = 1

    name: str | Path | None
    revision: str
    frozen: bool


def piece_table(settings: TableSettings) -> TableModel:
    """It takes ids as a numpy array. `fill` initializes it."""
    return Model(
        "piece_table", forward, params={"E": None}, attrs={"settings": settings}
    )


def forward(
    model: TableModel, ids: Ints, is_train: bool
) -> tuple[Floats2d, Callable[[Floats2d], None]]:
    table: Any = model.get_param("E")
    rows = model.ops.xp.asarray(ids, dtype="int32")

    def backprop(d_vectors: Floats2d) -> None:
        if model.attrs["settings"].frozen:
            return
        if not model.has_grad("E"):
            model.set_grad("E", model.ops.alloc2f(*table.shape))
        gradient = model.get_grad("E")
        model.ops.scatter_add(gradient, rows, model.ops.as_contig(d_vectors))

    return table.take(rows, axis=0), backprop


def fill(model: TableModel, vocabulary: Vocabulary, width: int) -> None:
    """Give every piece a row: the checkpoint's, or else `width` random numbers."""
    settings: TableSettings = model.attrs["settings"]
    if settings.name is None:
        table = np.random.normal(0, 0.05, (len(vocabulary), width))
    else:
        original = read_input_embeddings(settings.name, settings.revision)
        table = follow_edit(vocabulary, original)[: len(vocabulary)]
    if len(table) < len(vocabulary):
        raise ValueError(
            f"The vocabulary has {len(vocabulary):,} pieces, but '{settings.name}' has "
            f"embeddings for {len(table):,}. Use the checkpoint that it came from, or "
            "add pieces with spacy-pieces.EditedLoader.v1."
        )
    model.set_param("E", model.ops.xp.asarray(table, dtype="float32"))

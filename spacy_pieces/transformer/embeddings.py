"""Fits an encoder's input embeddings to the vocabulary that will feed it."""

from typing import Any

import torch

from ..vocabularies import Vocabulary
from ..vocabularies.origins import follow_edit, follow_id
from .families import first_position

_ID_SETTINGS = ("pad", "bos", "eos", "cls", "sep", "mask", "unk")


def fit_embeddings(module: Any, vocabulary: Vocabulary) -> None:
    try:
        table = module.get_input_embeddings()
    except NotImplementedError:  # it hashes its input, as CANINE does
        return
    if vocabulary.origins is not None:
        _follow_edit(module, table, vocabulary)
    n_rows = len(table.weight)
    markers = {*vocabulary.opening, *vocabulary.closing}
    # Some checkpoints have no rows for control pieces that they never use.
    unused = vocabulary.control_ids - markers - {vocabulary.roles.get("unk")}
    if any(
        id_ not in unused or vocabulary.pieces[id_] in vocabulary.allowed
        for id_ in range(n_rows, len(vocabulary))
    ):
        raise ValueError(
            f"The encoder has {len(vocabulary):,} pieces, but the transformer has "
            f"embeddings for {n_rows:,}. Use the checkpoint's own vocabulary, or add "
            "pieces to it with spacy-pieces.EditedLoader.v1."
        )


def _follow_edit(module: Any, table: Any, vocabulary: Vocabulary) -> None:
    config = module.config
    moved = {
        key: follow_id(vocabulary, old)
        for key in (f"{role}_token_id" for role in _ID_SETTINGS)
        if isinstance(old := getattr(config, key, None), int)
    }
    if first_position(module) and moved["pad_token_id"] != config.pad_token_id:
        raise ValueError(
            f"This encoder counts positions from its padding id, {config.pad_token_id}"
            ", which the edit moved. Keep the pieces that come before it."
        )
    rows = follow_edit(vocabulary, table.weight.detach().numpy())
    table.weight.data = torch.from_numpy(rows)
    table.num_embeddings = len(rows)
    if table.padding_idx is not None:
        table.padding_idx = follow_id(vocabulary, table.padding_idx)
    config.update({**moved, "vocab_size": len(rows)})

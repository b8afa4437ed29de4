"""Gives a layer's piece encoder the vocabulary that its checkpoint expects."""

from pathlib import Path
from typing import Any

import numpy as np
from thinc.api import Model

from ..encoders import find_encoder
from ..loaders import HFPieceEncoderLoader
from ..ragged import row_starts
from ..vocabularies import Vocabulary


def init_encoder(
    encoder: Model[Any, Any], name: str | Path | None, revision: str, X: Any = None
) -> None:
    """Run its loader, or else that of the checkpoint `name`, if there is one."""
    encoder.initialize(X=X)
    if name is None:
        return
    own = HFPieceEncoderLoader(name=name, revision=revision)
    if (loaded := find_encoder(encoder)) is None:
        own(encoder)
    elif encoder.init != own:
        _check_vocabulary(loaded.vocabulary, own)


def _check_vocabulary(vocabulary: Vocabulary, loader: HFPieceEncoderLoader) -> None:
    """Refuse a vocabulary whose ids mean other pieces to the loader's checkpoint."""
    try:
        own = loader.load()
    except (FileNotFoundError, ValueError):  # it has no tokenizer to compare with
        return
    pieces, ids = vocabulary.piece_array, np.arange(len(vocabulary))
    if vocabulary.origins is not None:
        old_ids, counts = vocabulary.origins
        ids = old_ids[row_starts(counts)]
        kept = (counts == 1) & (ids != own.roles.get("unk"))
        pieces, ids = pieces[kept], ids[kept]
    # Not all: a vocab.txt may have words in place of its unused pieces.
    if (own.piece_array.take(ids, mode="clip") == pieces).mean() < 0.9:
        raise ValueError(
            f"The encoder's vocabulary is not that of '{loader.name}', so pieces would "
            "get other pieces' embeddings. Name one checkpoint in both places, or "
            "leave the encoder's loader out."
        )

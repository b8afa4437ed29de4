"""Loads a tokenizer.json."""

from dataclasses import dataclass
from pathlib import Path
from typing import Any

from ..files import read_json_object
from ..registry import model_loaders
from ..vocabularies import Vocabulary
from ..vocabularies.converting import from_tokenizer
from .base import Loader

MAX_ID = 10_000_000


def check_ids(vocab: Any, path: str | Path) -> None:
    """Refuse a table of pieces whose ids could not index an embedding matrix."""
    for piece, id_ in vocab.items():
        if type(id_) is not int or not 0 <= id_ < MAX_ID:
            raise ValueError(
                f"'{path}' gives {piece!r} the id {id_!r:.40}, not a whole number "
                f"from 0 to {MAX_ID:,}. Check that it is the right file."
            )
    if len(set(vocab.values())) < len(vocab) or not vocab:
        raise ValueError(f"'{path}' has no pieces, or gives two of them the same id.")


@model_loaders.register("spacy-pieces.TokenizerJsonLoader.v1")
@dataclass(frozen=True, kw_only=True)
class TokenizerJsonLoader(Loader):
    """path: A tokenizer.json.
    add_prefix_space: Whether to mark the first word; None keeps the file's setting.
    """

    path: str | Path
    add_prefix_space: bool | None = None

    def load(self) -> Vocabulary:
        from ..vocabularies.spec import build

        spec = read_json_object(self.path)
        if not isinstance(spec.get("model"), dict):
            raise ValueError(
                f"'{self.path}' is not a tokenizer.json: it has no model. For a "
                "vocab.json with merges, use spacy-pieces.ByteBpeLoader.v1."
            )
        if isinstance(spec["model"].get("vocab"), dict):
            check_ids(spec["model"]["vocab"], self.path)
        try:
            tokenizer = build(spec)
        except Exception as error:  # `tokenizers` raises nothing narrower
            raise ValueError(
                f"'{self.path}' is not a valid tokenizer.json ({error}). "
                "Download or save it again."
            ) from None
        return from_tokenizer(tokenizer, add_prefix_space=self.add_prefix_space)

"""Loads a tokenizer.json, and turns any `tokenizers.Tokenizer` into a vocabulary."""

import json
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import TYPE_CHECKING, Any

from ..files import read_json_object
from ..registry import model_loaders
from ..vocabularies import Vocabulary
from .base import Loader

if TYPE_CHECKING:
    from tokenizers import Tokenizer

MAX_ID = 10_000_000


def from_tokenizer(
    tokenizer: "Tokenizer", *, add_prefix_space: bool | None = None, **settings: Any
) -> Vocabulary:
    from ..vocabularies.spec import set_prefix_space
    from ..vocabularies.tokenizer_json import TokenizersVocabulary

    text = tokenizer.to_str()
    if add_prefix_space is not None:
        spec = json.loads(text)
        set_prefix_space(spec, add_prefix_space)
        text = json.dumps(spec, ensure_ascii=False)
    return TokenizersVocabulary(spec=text, **settings)


def add_control_pieces(
    tokenizer: "Tokenizer", roles: Mapping[str, int], others: Sequence[str] = ()
) -> None:
    """Mark the roles' pieces as special, and put `bos` and `eos` around texts."""
    from tokenizers.processors import TemplateProcessing

    tokenizer.add_special_tokens([*map(tokenizer.id_to_token, roles.values()), *others])
    bos, eos = ([role] * (role in roles) for role in ("bos", "eos"))
    single = [*bos, "$A", *eos]
    # BERT gives a second text type 1; RoBERTa parts the two with a double marker.
    if type(tokenizer.model).__name__ == "WordPiece":
        second = [f"{part}:1" for part in ("$B", *eos)]
    else:
        second = [*eos, "$B", *eos]
    tokenizer.post_processor = TemplateProcessing(
        single=single,
        pair=single + second,
        special_tokens=[
            {
                "id": role,
                "ids": [roles[role]],
                "tokens": [tokenizer.id_to_token(roles[role])],
            }
            for role in bos + eos
        ],
    )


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

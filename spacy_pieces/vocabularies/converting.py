"""Turns a `tokenizers.Tokenizer` into a vocabulary."""

import json
from collections.abc import Mapping, Sequence
from typing import TYPE_CHECKING, Any

from .base import Vocabulary

if TYPE_CHECKING:
    from tokenizers import Tokenizer


def from_tokenizer(
    tokenizer: "Tokenizer", *, add_prefix_space: bool | None = None, **settings: Any
) -> Vocabulary:
    from .spec import set_prefix_space
    from .tokenizer_json import TokenizersVocabulary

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

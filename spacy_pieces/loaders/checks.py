"""Refuses, before a library builds it, a vocabulary that is unsound or too large."""

import base64
from collections.abc import Collection, Mapping
from pathlib import Path
from typing import Any

from ..files import is_unicode, reading
from ..limits import MAX_ID, MAX_UNIGRAM_CHARACTERS, MAX_UNUSED_IDS


def check_ids(vocab: Mapping[str, Any], path: str | Path) -> None:
    """Refuse a table of pieces whose ids could not index an embedding matrix."""
    for piece, id_ in vocab.items():
        if type(id_) is not int or not 0 <= id_ < MAX_ID:
            raise ValueError(
                f"'{path}' gives {piece!r:.40} the id {id_!r:.40}, not a whole number "
                f"from 0 to {MAX_ID:,}. Check that it is the right file."
            )
    if len(set(vocab.values())) < len(vocab) or not vocab:
        raise ValueError(f"'{path}' has no pieces, or gives two of them the same id.")
    if not is_unicode("".join(vocab)):
        raise ValueError(f"'{path}' has a piece with a lone surrogate. Remove that.")
    check_gaps(vocab.values(), path)


def check_gaps(ids: Collection[int], path: str | Path) -> None:
    if (last := max(ids, default=0)) - len(ids) >= MAX_UNUSED_IDS:
        raise ValueError(
            f"'{path}' has the id {last:,} but only {len(ids):,} pieces, which is over "
            f"the limit of {MAX_UNUSED_IDS:,} unused ids. Check that id."
        )


def check_spec(spec: Mapping[str, Any], path: str | Path) -> None:
    """spec: The contents of a tokenizer.json."""
    model = spec.get("model")
    if not isinstance(model, dict):
        raise ValueError(
            f"'{path}' is not a tokenizer.json: it has no model. For a "
            "vocab.json with merges, use spacy-pieces.ByteBpeLoader.v1."
        )
    longest = 0
    with reading(f"'{path}'", "a tokenizer.json"):
        _check_character_maps(spec.get("normalizer") or {})
        _check_merges(model)
        if not isinstance(vocab := model["vocab"], dict):
            longest = max(len(piece) for piece, _ in vocab)
    if isinstance(vocab, dict):
        check_ids(vocab, path)
    if longest > MAX_UNIGRAM_CHARACTERS:
        raise ValueError(
            f"'{path}' has a piece that is over the limit of "
            f"{MAX_UNIGRAM_CHARACTERS:,} characters for Unigram. Remove it."
        )


def _check_merges(model: Mapping[str, Any]) -> None:
    """`tokenizers` cuts the prefix off unseen, and aborts if that splits a letter."""
    if prefix := model.get("continuing_subword_prefix"):
        for merge in model.get("merges", ()):
            _, right = merge.split(" ") if isinstance(merge, str) else merge
            if not right.startswith(prefix):
                raise ValueError(f"the merge {merge!r:.40} lacks the prefix {prefix!r}")


def _check_character_maps(normalizer: Mapping[str, Any]) -> None:
    """`tokenizers` believes the size that a map gives, and may abort over it."""
    for step in normalizer.get("normalizers", ()):
        _check_character_maps(step)
    if encoded := normalizer.get("precompiled_charsmap"):
        data = base64.b64decode(encoded)
        if not 0 < int.from_bytes(data[:4], "little") < len(data):
            raise ValueError("its precompiled_charsmap has the wrong size")

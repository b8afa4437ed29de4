"""Appends pieces to a vocabulary, where its own kind can match them as whole words."""

import json
from collections.abc import Mapping
from itertools import count
from typing import Any

from ..vocabularies import Vocabulary
from ..vocabularies.listed import ListedVocabulary
from ..vocabularies.whole_words import Spelling

_WHOLE_WORD = {
    "single_word": True,
    "lstrip": False,
    "rstrip": False,
    "normalized": True,
    "special": False,
}
_ANYWHERE = _WHOLE_WORD | {"single_word": False, "normalized": False}


def can_append(vocabulary: Any, words: Mapping[str, Spelling]) -> dict[str, Spelling]:
    """Those of the words that `append_pieces` takes."""
    if vocabulary.stored_as == "tokenizers":
        model = vocabulary.parsed["model"]
        if model["type"] == "WordPiece":
            return {w: s for w, s in words.items() if _match_flags(vocabulary, s.piece)}
        takes_words = model["type"] == "WordLevel" or (
            model["type"] == "BPE"
            and vocabulary.kind == "byte_bpe"
            and (model["ignore_merges"] or _merges_make_every_word(vocabulary))
        )
    else:
        takes_words = isinstance(vocabulary, ListedVocabulary)
    return {word: s for word, s in words.items() if takes_words and s.n_parts == 1}


def _match_flags(vocabulary: Any, piece: str) -> dict[str, bool]:
    """The settings, if any, under which an added token matches and decodes right."""
    splitting = vocabulary.splitting
    if piece.isascii() or splitting.normalize(piece) == piece:
        return _WHOLE_WORD
    # BERT makes each Chinese character a word, with spaces that decoding would show.
    return _ANYWHERE if splitting.words(f"a{piece}a") == ["a", *piece, "a"] else {}


def _merges_make_every_word(vocabulary: Any) -> bool:
    """Whether looking whole words up, ahead of the merges, changes no text's ids."""
    tokenize, added = vocabulary.model.tokenize, set(vocabulary.added_ids)
    unmade = [
        id_
        for piece, id_ in vocabulary.parsed["model"]["vocab"].items()
        if len(tokenize(piece)) > 1 and id_ not in added
    ]
    return not any(
        vocabulary.splitting.words(vocabulary.join([id_])) == [vocabulary.pieces[id_]]
        for id_ in unmade
        if id_ not in vocabulary.control_ids
    )


def append_pieces(vocabulary: Any, pieces: list[str]) -> Vocabulary:
    state = vocabulary.state()
    if isinstance(vocabulary, ListedVocabulary):
        state["pieces"] = [*vocabulary.pieces, *pieces]
    else:
        spec = _append_to_spec(vocabulary, pieces)
        state["spec"] = json.dumps(spec, ensure_ascii=False)
    appended: Vocabulary = type(vocabulary)(**state)
    return appended


def _append_to_spec(vocabulary: Any, pieces: list[str]) -> Any:
    spec, known, new_ids = (
        vocabulary.parsed,
        vocabulary.piece_ids,
        count(len(vocabulary)),
    )
    numbered = [(known[p] if p in known else next(new_ids), p) for p in pieces]
    model, added = dict(spec["model"]), spec["added_tokens"]
    if model["type"] == "WordPiece":
        # In the model, a word would also match the start of longer ones.
        tokens = [
            {"id": id_, "content": piece, **_match_flags(vocabulary, piece)}
            for id_, piece in numbered
        ]
        return {**spec, "added_tokens": added + tokens}
    # `tokenizers` would number added tokens after the model's new pieces.
    model["vocab"] = model["vocab"] | {token["content"]: token["id"] for token in added}
    model["vocab"] |= {piece: id_ for id_, piece in numbered}
    if model["type"] == "BPE":
        model["ignore_merges"] = True
    return {**spec, "model": model}

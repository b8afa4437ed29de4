"""Rebuilds each kind of vocabulary with fewer pieces, numbered anew in their order."""

import copy
import json
from itertools import compress
from typing import Any

import numpy as np

from ..ragged import Bools
from ..vocabularies import Vocabulary, units
from ..vocabularies.pairs import pair_template
from ..vocabularies.spelling import BYTE_PIECE

State = dict[str, Any]
#: The new id of every kept id.
Moves = dict[int, int]


def needed_pieces(vocabulary: Vocabulary) -> Bools:
    """For every id, whether markers, or encoding any text at all, depend on it."""
    pieces = vocabulary.pieces
    needed = np.zeros(len(pieces), dtype=bool)
    needed[list(vocabulary.roles.values())] = True
    for markers in (
        vocabulary.opening,
        vocabulary.closing,
        *pair_template(vocabulary)[:3],
    ):
        needed[list(markers)] = True
    if vocabulary.unwrapped.stored_as == "units":
        needed[: units.FIRST_UNIT] = True
    elif vocabulary.kind == "sentencepiece":
        needed |= [p == "▁" or bool(BYTE_PIECE.fullmatch(p)) for p in pieces]
    if vocabulary.kind == "byte_bpe" or (
        vocabulary.kind in ("bpe", "sentencepiece") and "unk" not in vocabulary.roles
    ):
        needed |= [len(piece) == 1 for piece in pieces]
    return needed


def keep_pieces(vocabulary: Vocabulary, kept: Bools) -> Vocabulary:
    moves = {old: new for new, old in enumerate(kept.nonzero()[0].tolist())}
    state = vocabulary.state()
    rebuild = _REBUILDERS.get(vocabulary.stored_as, _keep_listed)
    changed = rebuild(vocabulary, state, moves)
    if "roles" in state:
        changed["roles"] = {role: moves[id_] for role, id_ in state["roles"].items()}
    return type(vocabulary)(**state | changed)


def _keep_listed(vocabulary: Vocabulary, state: State, moves: Moves) -> State:
    return {
        "pieces": [vocabulary.pieces[id_] for id_ in moves],
        "reserved": [moves[id_] for id_ in state["reserved"] if id_ in moves],
    }


def _keep_tokenizers(vocabulary: Any, state: State, moves: Moves) -> State:
    spec: State = dict(vocabulary.parsed, padding=None)
    spec["model"] = _keep_in_model(spec["model"], moves)
    spec["added_tokens"] = [
        {**token, "id": moves[token["id"]]}
        for token in spec["added_tokens"]
        if token["id"] in moves
    ]
    spec["post_processor"] = _move_markers(spec["post_processor"], moves)
    return {
        "spec": json.dumps(spec, ensure_ascii=False),
        "shadowed": [(moves[i], piece) for i, piece in state["shadowed"] if i in moves],
    }


def _keep_in_model(model: State, moves: Moves) -> State:
    model = dict(model)
    if model["type"] == "Unigram":
        model["vocab"] = [row for id_, row in enumerate(model["vocab"]) if id_ in moves]
        model["unk_id"] = moves.get(model["unk_id"])
        return model
    model["vocab"] = vocab = {
        piece: moves[id_] for piece, id_ in model["vocab"].items() if id_ in moves
    }
    if model["type"] == "BPE":
        skip = len(model["continuing_subword_prefix"] or "")
        model["merges"] = [
            pair
            for pair in model["merges"]
            if vocab.keys() >= {*pair, pair[0] + pair[1][skip:]}
        ]
    return model


def _move_markers(processor: State | None, moves: Moves) -> State | None:
    from ..vocabularies.spec import steps

    processor = copy.deepcopy(processor)
    for step in steps(processor):
        for name in step.keys() & ("cls", "sep"):
            step[name][1] = moves[step[name][1]]
        special = step.get("special_tokens", {})
        for name, token in list(special.items()):
            if all(id_ in moves for id_ in token["ids"]):
                token["ids"] = [moves[id_] for id_ in token["ids"]]
            else:
                del special[name]
    return processor


def _keep_sentencepiece(vocabulary: Vocabulary, state: State, moves: Moves) -> State:
    from sentencepiece.sentencepiece_model_pb2 import ModelProto

    old = ModelProto.FromString(state["model"])
    model = ModelProto.FromString(state["model"])
    del model.pieces[:]
    model.pieces.extend(old.pieces[id_] for id_ in moves)
    model.DiscardUnknownFields()  # among them self-tests, which expect the old pieces
    return {"model": model.SerializeToString()}


def _keep_transformers(vocabulary: Vocabulary, state: State, moves: Moves) -> State:
    files = dict(state["files"])
    lines = files.get("vocab.txt", b"").decode().removesuffix("\n").split("\n")
    if lines != vocabulary.pieces[: len(lines)]:
        raise ValueError(
            "Pieces cannot be removed from this checkpoint: its tokenizer is written "
            "in Python, and does not list them in a plain vocab.txt. Words can be "
            "added. If it has a SentencePiece model, load and edit that file."
        )
    kept_lines = compress(lines, map(moves.__contains__, range(len(lines))))
    files["vocab.txt"] = "\n".join([*kept_lines, ""]).encode()
    config = json.loads(files["tokenizer_config.json"])
    config["added_tokens_decoder"] = {
        moves[int(id_)]: token
        for id_, token in config.get("added_tokens_decoder", {}).items()
        if int(id_) in moves
    }
    files["tokenizer_config.json"] = json.dumps(config).encode()
    files.pop("added_tokens.json", None)
    return {"files": files}


_REBUILDERS = {
    "tokenizers": _keep_tokenizers,
    "sentencepiece": _keep_sentencepiece,
    "transformers": _keep_transformers,
}

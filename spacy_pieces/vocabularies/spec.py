"""Reading and changing a spec: the parsed contents of a tokenizer.json."""

import json
from collections.abc import Collection, Iterator
from typing import Any

from tokenizers import Tokenizer

Spec = dict[str, Any]


def parse(text: str) -> Spec:
    """With pairs as tuples, which the garbage collector need not walk again."""
    spec: Spec = json.loads(text)
    for name in ("vocab", "merges"):
        if isinstance(pairs := spec["model"].get(name), list):
            spec["model"][name] = list(map(tuple, pairs))
    return spec


def steps(stage: Spec | None) -> Iterator[Spec]:
    """The steps of a normaliser, pre-tokenizer or decoder, with sequences opened."""
    if stage and stage["type"] == "Sequence":
        for step in next(value for value in stage.values() if isinstance(value, list)):
            yield from steps(step)
    elif stage:
        yield stage


def build(spec: Spec, **replaced: Any) -> Tokenizer:
    """A tokenizer that neither pads nor truncates, with some stages replaced."""
    changed = {**spec, "padding": None, "truncation": None, **replaced}
    return Tokenizer.from_str(json.dumps(changed, ensure_ascii=False))


def build_frame(spec: Spec) -> Tokenizer:
    """The stages around the model, which are quick to build, on a stand-in model."""
    model = {"type": "WordLevel", "vocab": {"a": 0}, "unk_token": "a"}
    return build(spec, model=model, added_tokens=[])


def markers(spec: Spec) -> tuple[tuple[int, ...], tuple[int, ...]]:
    """The ids that the post-processor puts before and after one text."""
    frame = build_frame({**spec, "normalizer": None, "pre_tokenizer": None})
    encoding = frame.encode("a")
    text_at = encoding.special_tokens_mask.index(0)
    return tuple(encoding.ids[:text_at]), tuple(encoding.ids[text_at + 1 :])


def model_pieces(spec: Spec) -> dict[int, str]:
    vocab = spec["model"]["vocab"]
    if isinstance(vocab, list):
        return {id_: piece for id_, (piece, _) in enumerate(vocab)}
    return {id_: piece for piece, id_ in vocab.items()}


def unknown_id(spec: Spec) -> int | None:
    model = spec["model"]
    if model["type"] == "Unigram":
        id_: int | None = model["unk_id"]
    else:
        id_ = model["vocab"].get(model["unk_token"])
    return id_


def kind(spec: Spec) -> str:
    """What the tokenizer is, going by its model and by how it marks spaces."""
    model_type = spec["model"]["type"]
    before_model = [*steps(spec["normalizer"]), *steps(spec["pre_tokenizer"])]
    if model_type == "WordPiece":
        return "wordpiece"
    if any(step["type"] == "ByteLevel" for step in before_model):
        return "byte_bpe"
    if model_type == "Unigram" or any(
        "▁" in (step.get("replacement"), step.get("content")) for step in before_model
    ):
        return "sentencepiece"
    return "word" if model_type == "WordLevel" else "bpe"


def text_model(spec: Spec, hidden: Collection[int]) -> Spec:
    """The model without dropout, and with no way for text to reach `hidden` ids.

    Those pieces are renamed, so every id and score stays where it is.
    """
    model = dict(spec["model"])
    named = model_pieces(spec)
    names = [
        named[id_] if id_ in named and id_ not in hidden else f"\0 \uffff{id_}"
        for id_ in range(max(named) + 1)
    ]
    if model["type"] == "Unigram":
        scored = zip(names, model["vocab"], strict=True)
        model["vocab"] = [(name, score) for name, (_, score) in scored]
        return model
    model["vocab"] = vocab = {name: id_ for id_, name in enumerate(names)}
    if (unknown := unknown_id(spec)) is not None:
        model["unk_token"] = names[unknown]
    if model["type"] == "BPE":
        model["dropout"] = None
        prefix = len(model["continuing_subword_prefix"] or "")
        model["merges"] = [
            (left, right)
            for left, right in model["merges"]
            if left in vocab and right in vocab and left + right[prefix:] in vocab
        ]
    return model


def set_prefix_space(spec: Spec, wanted: bool) -> None:
    """Say whether a text's first word is marked as if a space came before it."""
    normalizers = list(steps(spec["normalizer"]))
    if not wanted:
        normalizers = [step for step in normalizers if step["type"] != "Prepend"]
    for step in [*steps(spec["pre_tokenizer"]), *steps(spec["decoder"])]:
        if step["type"] == "Metaspace" and wanted == (
            step["prepend_scheme"] == "never"
        ):
            step["prepend_scheme"] = "always" if wanted else "never"
    for position, step in enumerate(steps(spec["pre_tokenizer"])):
        if step["type"] == "ByteLevel" and (position == 0 or not wanted):
            step["add_prefix_space"] = wanted
        elif step["type"] == "ByteLevel" and not step["add_prefix_space"]:
            # After another split, its own setting would mark every part.
            normalizers.append({"type": "Prepend", "prepend": " "})
    spec["normalizer"] = {"type": "Sequence", "normalizers": normalizers}

"""Exports a vocabulary as a folder that `AutoTokenizer` loads."""

import json
from pathlib import Path
from typing import Any

from ..editing.report import examples
from ..files import replacing
from ..outputs import check_output_folder
from ..vocabularies import Vocabulary
from ..vocabularies.pairs import pair_template

_CHECKED_PIECES = 1000


def export_tokenizer(vocabulary: Vocabulary, folder: str | Path) -> None:
    """Write a new folder, after checking that it encodes and decodes as we do."""
    check_output_folder(folder)
    inner = vocabulary.unwrapped
    if pieces := vocabulary.pieces[len(inner) :]:
        raise ValueError(
            f"`tokenizers` cannot match these added pieces as whole words in a "
            f"{vocabulary.kind} vocabulary: {examples(pieces, 20)}. Leave them out, or "
            "save the vocabulary as a .pieces file."
        )
    with replacing(Path(folder).expanduser().resolve()) as temporary:
        temporary.mkdir()
        for name, data in _files(inner).items():
            (temporary / Path(name).name).write_bytes(data)
        if inner.stored_as != "transformers":  # which runs these very files
            _check(inner, temporary)


def _files(vocabulary: Vocabulary) -> dict[str, bytes]:
    from .specs import tokenizer_spec

    state, config = vocabulary.state(), _config(vocabulary)
    if vocabulary.stored_as == "transformers":
        return dict(state["files"])
    if vocabulary.stored_as == "sentencepiece":
        files = {"tokenizer.model": state["model"]}
        sides = ["bos"] * len(vocabulary.opening) + ["eos"] * len(vocabulary.closing)
        config["special_tokens_pattern"] = "_".join(sides) or "none"
        config["tokenizer_class"] = "SentencePieceBackend"
    else:
        files = {"tokenizer.json": _as_json(tokenizer_spec(vocabulary))}
    return files | {"tokenizer_config.json": _as_json(config)}


def _as_json(value: Any) -> bytes:
    return json.dumps(value, ensure_ascii=False).encode()


def _config(vocabulary: Vocabulary) -> dict[str, Any]:
    types = ["token_type_ids"] * any(pair_template(vocabulary).text_types)
    config: dict[str, Any] = {
        # A model's own class would rebuild the stages, and lose the edit.
        "tokenizer_class": "PreTrainedTokenizerFast",
        "clean_up_tokenization_spaces": False,
        "split_special_tokens": True,
        "model_input_names": ["input_ids", *types, "attention_mask"],
    }
    if vocabulary.max_length:
        config["model_max_length"] = vocabulary.max_length
    return config | {
        f"{role}_token": vocabulary.pieces[id_]
        for role, id_ in vocabulary.roles.items()
        if id_ in vocabulary.control_ids
    }


def _check(vocabulary: Vocabulary, folder: Path) -> None:
    """Compare the folder with the vocabulary on its last pieces and a spread of all."""
    from ..vocabularies.python_tokenizer import open_tokenizer

    ordinary = [i for i in range(len(vocabulary)) if i not in vocabulary.control_ids]
    spread = ordinary[:: len(ordinary) // _CHECKED_PIECES + 1]
    sample = sorted({*spread, *ordinary[-_CHECKED_PIECES:]})
    texts = [f"a {vocabulary.join([id_]).strip()}, b" for id_ in sample]
    tokenizer = open_tokenizer(str(folder), local_files_only=True)
    rows = tokenizer(texts)["input_ids"] if texts else []
    flat, counts = vocabulary.encode(texts)
    wrong = []
    for id_, row, stop, count in zip(
        sample, rows, counts.cumsum(), counts, strict=True
    ):
        ours = [*vocabulary.opening, *flat[stop - count : stop], *vocabulary.closing]
        decoded = tokenizer.decode(row, skip_special_tokens=True)
        if row != ours or decoded.strip() != vocabulary.decode(row).strip():
            wrong.append(vocabulary.pieces[id_])
    if wrong:
        raise ValueError(
            f"An exported tokenizer would encode or decode these pieces differently: "
            f"{examples(wrong, 20)}. Remove them, or save the vocabulary as a .pieces "
            "file."
        )

"""Finds, checks and tidies the files of a checkpoint's tokenizer."""

import shutil
from collections.abc import Mapping
from fnmatch import fnmatch
from pathlib import Path
from typing import Any

from ..files import check_file, read_json_object, read_text
from .byte_bpe import read_merges
from .checks import check_gaps, check_ids, check_spec
from .piece_lists import read_pieces
from .sentencepiece_model import SentencepieceLoader

MODELS = ("*.model", "*.spm")
VOCABULARIES = ("tokenizer.json", "tekken.json", "*vocab*.json", "*vocab*.txt", *MODELS)
ALL_FILES = (
    *VOCABULARIES,
    "config.json",
    "tokenizer_config.json",
    "special_tokens_map.json",
    "added_tokens.json",
    "merges.txt",
    "bpe.codes",
    "dict.txt",
    "emoji.json",
)


def matching(folder: Path, patterns: tuple[str, ...]) -> list[Path]:
    return sorted(
        path
        for path in folder.iterdir()
        if path.is_file() and any(fnmatch(path.name, pattern) for pattern in patterns)
    )


def is_used(path: Path) -> bool:
    """Whether a vocabulary file counts: a tokenizer.json outranks the others."""
    outranked = path.with_name("tokenizer.json").exists()
    return path.exists() and (path.name == "tokenizer.json" or not outranked)


def copy_clean(source: Path, target: Path) -> None:
    """Check the files, and copy them without what an editor adds."""
    models = matching(source, MODELS)
    merges = None
    for path in matching(source, ALL_FILES):
        copy, used = target / path.name, is_used(path)
        if path in models:
            # A `.model` of plain ASCII lines is tiktoken's, not SentencePiece's.
            if used and not check_file(path).read_bytes().isascii():
                SentencepieceLoader(path=path).load()
            shutil.copyfile(path, copy)
        elif used and path.name == "vocab.txt":
            _write_lines(copy, read_pieces(path))
        elif used or path.stat().st_size:
            values = read_json_object(path) if path.suffix == ".json" else {}
            if path.name == "tokenizer.json":
                check_spec(values, path)
            elif used and path.name == "vocab.json" and "Ġ" in values:
                check_ids(values, path)
                merges = read_merges(source / "merges.txt", values)
            elif used and fnmatch(path.name, "*vocab*.json"):
                check_gaps(_numbers(values), path)
            copy.write_bytes(read_text(path).encode())
    if merges is not None:
        _write_lines(target / "merges.txt", ["#version: 0.2", *map(" ".join, merges)])


def _numbers(values: Mapping[str, Any]) -> list[int]:
    """Each class has its own layout, in which ids may repeat or be nested."""
    return [value for value in values.values() if isinstance(value, int)]


def _write_lines(path: Path, lines: list[str]) -> None:
    path.write_bytes("\n".join([*lines, ""]).encode())

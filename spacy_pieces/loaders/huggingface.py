"""Loads the tokenizer of a Hugging Face checkpoint."""

import shutil
import tempfile
from dataclasses import dataclass
from fnmatch import fnmatch
from pathlib import Path
from typing import Any

from ..checkpoints import checkpoint_folder, is_folder
from ..files import check_file, read_json_object, read_text
from ..registry import model_loaders
from ..vocabularies import Vocabulary
from ..vocabularies.converting import from_tokenizer
from ..vocabularies.python_tokenizer import (
    PythonTokenizerVocabulary,
    max_length_of,
    open_tokenizer,
    roles_of,
)
from .base import Loader
from .byte_bpe import ByteBpeLoader, read_merges
from .piece_lists import WordpieceLoader, read_pieces, shadowed_pieces
from .sentencepiece_model import SentencepieceLoader
from .tokenizer_json import TokenizerJsonLoader

_MODELS = ("*.model", "*.spm")
_VOCABULARIES = (
    "tokenizer.json",
    "tekken.json",
    "*vocab*.json",
    "*vocab*.txt",
    *_MODELS,
)
_SETTINGS = (
    "config.json",
    "tokenizer_config.json",
    "special_tokens_map.json",
    "added_tokens.json",
    "merges.txt",
    "bpe.codes",
    "dict.txt",
    "emoji.json",
)
# Classes that need no file: they encode bytes or code points.
_FILELESS = ("ByT5", "Canine", "Perceiver")


@model_loaders.register("spacy-pieces.HFPieceEncoderLoader.v1")
@dataclass(frozen=True, kw_only=True)
class HFPieceEncoderLoader(Loader):
    """name: A hub name or a folder.
    revision: A branch, tag or commit on the hub.
    add_prefix_space: Whether to mark a text's first word as if a space came
        before it. None keeps the checkpoint's setting.
    """

    name: str | Path
    revision: str = "main"
    add_prefix_space: bool | None = None

    def load(self) -> Vocabulary:
        folder = checkpoint_folder(self.name, self.revision, _VOCABULARIES + _SETTINGS)
        config, settings = (
            read_json_object(path) if path.exists() else {}
            for path in (folder / "config.json", folder / "tokenizer_config.json")
        )
        own_code = settings.get("auto_map", {})
        if isinstance(own_code, list) or "AutoTokenizer" in own_code:
            raise ValueError(
                f"The checkpoint '{self.name}' needs its own tokenizer code, and "
                "spacy-pieces never runs remote code. If it has a tokenizer.json or a "
                "SentencePiece model, give that file to the loader for its kind."
            )
        class_name = settings.get("tokenizer_class") or config.get("tokenizer_class")
        files = _matching(folder, _VOCABULARIES)
        if not files and not (class_name or "").startswith(_FILELESS):
            raise FileNotFoundError(
                f"The checkpoint '{self.name}' has no tokenizer: no tokenizer.json, "
                "SentencePiece model, vocab.txt or vocab.json. Name the checkpoint "
                "that its tokenizer came from."
            )
        if not class_name and "model_type" not in config:
            return self._file_loader(folder, files).load()
        with tempfile.TemporaryDirectory() as clean:
            _copy_clean(folder, Path(clean))
            # By name where there is one: `transformers` mends some checkpoints by it.
            tokenizer = self._open(clean if is_folder(self.name) else str(self.name))
            return self._convert(tokenizer, folder)

    def _file_loader(self, folder: Path, files: list[Path]) -> Loader:
        """For a folder that names no model type or tokenizer class."""
        prefix = self.add_prefix_space
        if (path := folder / "tokenizer.json") in files:
            return TokenizerJsonLoader(path=path, add_prefix_space=prefix)
        if (path := folder / "vocab.json") in files:
            merges = folder / "merges.txt"
            return ByteBpeLoader(
                vocab_path=path, merges_path=merges, add_prefix_space=bool(prefix)
            )
        if models := _matching(folder, _MODELS):
            return SentencepieceLoader(path=models[0])
        return WordpieceLoader(path=folder / "vocab.txt")

    def _open(self, source: str) -> Any:
        try:
            return open_tokenizer(source, revision=self.revision)
        except ImportError:
            raise  # names the package that the tokenizer needs
        except Exception as error:  # each tokenizer class fails in its own way
            raise ValueError(
                f"The tokenizer of '{self.name}' could not be read ({error}). Check "
                "that its files are whole and belong together, or download it again."
            ) from error

    def _convert(self, tokenizer: Any, folder: Path) -> Vocabulary:
        if not hasattr(tokenizer, "backend_tokenizer"):
            if self.add_prefix_space is not None:
                raise ValueError(
                    f"The tokenizer of '{self.name}' has no add_prefix_space setting. "
                    "Leave it out."
                )
            return PythonTokenizerVocabulary.from_tokenizer(tokenizer, self.revision)
        if len(tokenizer) <= len(tokenizer.all_special_ids) + 3:
            # Without the file it expects, a class starts with no pieces.
            raise FileNotFoundError(
                f"The checkpoint '{self.name}' lacks the vocabulary file of its "
                f"{type(tokenizer).__name__}. Download it again."
            )
        backend, listed = tokenizer.backend_tokenizer, folder / "vocab.txt"
        pieces = []
        if _used(listed) and type(backend.model).__name__ == "WordPiece":
            pieces = read_pieces(listed)
            backend.model = _with_pieces(backend.model, pieces, listed)
        return from_tokenizer(
            backend,
            add_prefix_space=self.add_prefix_space,
            roles=roles_of(tokenizer),
            max_length=max_length_of(tokenizer),
            shadowed=shadowed_pieces(pieces),
        )


def _with_pieces(wordpiece: Any, pieces: list[str], path: Path) -> Any:
    """`tokenizers` trims lines, so that `c` + U+0085 would take the id of `c`."""
    if wordpiece.unk_token not in pieces:
        raise ValueError(
            f"'{path}' has no line `{wordpiece.unk_token}`, so it is cut off or is not "
            "this checkpoint's. Download it again."
        )
    kept = ("unk_token", "continuing_subword_prefix", "max_input_chars_per_word")
    settings = {name: getattr(wordpiece, name) for name in kept}
    return type(wordpiece)({piece: id_ for id_, piece in enumerate(pieces)}, **settings)


def _matching(folder: Path, patterns: tuple[str, ...]) -> list[Path]:
    return sorted(
        path
        for path in folder.iterdir()
        if path.is_file() and any(fnmatch(path.name, pattern) for pattern in patterns)
    )


def _used(path: Path) -> bool:
    """Whether a vocabulary file counts: a tokenizer.json outranks the others."""
    outranked = path.with_name("tokenizer.json").exists()
    return path.exists() and (path.name == "tokenizer.json" or not outranked)


def _copy_clean(source: Path, target: Path) -> None:
    """Check the tokenizer's files, and copy them without BOMs and CRLFs."""
    models = _matching(source, _MODELS)
    for path in _matching(source, _VOCABULARIES + _SETTINGS):
        if path in models:
            # A `.model` of plain ASCII lines is tiktoken's, not SentencePiece's.
            if _used(path) and not check_file(path).read_bytes().isascii():
                SentencepieceLoader(path=path).load()
            shutil.copyfile(path, target / path.name)
        elif _used(path) or path.stat().st_size:
            if path.suffix == ".json":
                read_json_object(path)
            (target / path.name).write_bytes(read_text(path).encode())
    vocab_path = source / "vocab.json"
    if _used(vocab_path) and "Ġ" in (vocab := read_json_object(vocab_path)):
        merges = read_merges(source / "merges.txt", vocab)
        lines = ["#version: 0.2", *map(" ".join, merges), ""]
        (target / "merges.txt").write_bytes("\n".join(lines).encode())

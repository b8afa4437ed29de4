"""Loads the tokenizer of a Hugging Face checkpoint."""

import tempfile
from contextlib import AbstractContextManager
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from ..checkpoints import checkpoint_folder, is_folder
from ..collector import collector_paused
from ..files import read_json_object, reading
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
from .byte_bpe import ByteBpeLoader
from .checks import check_gaps
from .piece_lists import WordpieceLoader, read_pieces, shadowed_pieces
from .sentencepiece_model import SentencepieceLoader
from .tokenizer_files import (
    ALL_FILES,
    MODELS,
    VOCABULARIES,
    copy_clean,
    is_used,
    matching,
)
from .tokenizer_json import TokenizerJsonLoader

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

    @collector_paused()
    def load(self) -> Vocabulary:
        folder = checkpoint_folder(self.name, self.revision, ALL_FILES)
        config, settings = (
            read_json_object(path) if path.exists() else {}
            for path in (folder / "config.json", folder / "tokenizer_config.json")
        )
        own_code = settings.get("auto_map") or {}
        if not isinstance(own_code, dict) or "AutoTokenizer" in own_code:
            raise ValueError(
                f"The checkpoint '{self.name}' needs its own tokenizer code, and "
                "spacy-pieces never runs remote code. If it has a tokenizer.json or a "
                "SentencePiece model, give that file to the loader for its kind."
            )
        class_name = settings.get("tokenizer_class") or config.get("tokenizer_class")
        files = matching(folder, VOCABULARIES)
        if not files and not str(class_name).startswith(_FILELESS):
            raise FileNotFoundError(
                f"The checkpoint '{self.name}' has no tokenizer: no tokenizer.json, "
                "SentencePiece model, vocab.txt or vocab.json. Name the checkpoint "
                "that its tokenizer came from."
            )
        if not class_name and "model_type" not in config:
            return self._file_loader(folder, files).load()
        with tempfile.TemporaryDirectory() as clean:
            copy_clean(folder, Path(clean))
            # By name where there is one: `transformers` mends some checkpoints by it.
            source = clean if is_folder(self.name) else str(self.name)
            with self._reading():
                tokenizer = open_tokenizer(source, revision=self.revision)
            if hasattr(tokenizer, "backend_tokenizer"):
                return self._convert(tokenizer, folder)
            return self._wrap(tokenizer)

    def _reading(self) -> AbstractContextManager[None]:
        return reading(
            f"The tokenizer of '{self.name}'", "one that `transformers` can read"
        )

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
        if models := matching(folder, MODELS):
            return SentencepieceLoader(path=models[0])
        return WordpieceLoader(path=folder / "vocab.txt")

    def _wrap(self, tokenizer: Any) -> Vocabulary:
        """For a tokenizer that is written in Python."""
        if self.add_prefix_space is not None:
            raise ValueError(
                f"The tokenizer of '{self.name}' has no add_prefix_space setting. "
                "Leave it out."
            )
        with self._reading():
            ids = [*range(len(tokenizer)), *map(int, tokenizer.added_tokens_decoder)]
        check_gaps(ids, self.name)
        with self._reading():
            return PythonTokenizerVocabulary.from_tokenizer(tokenizer, self.revision)

    def _convert(self, tokenizer: Any, folder: Path) -> Vocabulary:
        with self._reading():
            n_ordinary = len(tokenizer) - len(tokenizer.all_special_ids)
        if n_ordinary <= 3:
            # Without the file it expects, a class starts with no pieces.
            raise FileNotFoundError(
                f"The checkpoint '{self.name}' lacks the vocabulary file of its "
                f"{type(tokenizer).__name__}. Download it again."
            )
        backend, listed = tokenizer.backend_tokenizer, folder / "vocab.txt"
        pieces = []
        if is_used(listed) and type(backend.model).__name__ == "WordPiece":
            pieces = read_pieces(listed)
            backend.model = _with_pieces(backend.model, pieces, listed)
        with self._reading():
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

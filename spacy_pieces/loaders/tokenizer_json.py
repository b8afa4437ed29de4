"""Loads a tokenizer.json."""

from dataclasses import dataclass
from pathlib import Path

from ..files import read_json_object, reading
from ..registry import model_loaders
from ..vocabularies import Vocabulary
from ..vocabularies.converting import from_tokenizer
from .base import Loader
from .checks import check_spec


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
        check_spec(spec, self.path)
        with reading(f"'{self.path}'", "a tokenizer.json"):
            return from_tokenizer(build(spec), add_prefix_space=self.add_prefix_space)

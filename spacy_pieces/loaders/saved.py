"""Loads a file that `save_vocabulary` wrote."""

from dataclasses import dataclass
from pathlib import Path

from ..files import check_file
from ..registry import model_loaders
from ..vocabularies import Vocabulary
from .base import Loader


@model_loaders.register("spacy-pieces.SavedLoader.v1")
@dataclass(frozen=True, kw_only=True)
class SavedLoader(Loader):
    """path: A `.pieces` file."""

    path: str | Path

    def load(self) -> Vocabulary:
        data = check_file(self.path).read_bytes()
        try:
            return Vocabulary.from_bytes(data)
        except ValueError as error:
            raise ValueError(
                f"'{self.path}' could not be opened as a .pieces file. {error}"
            ) from error

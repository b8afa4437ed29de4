"""Trains the vocabulary when the model is initialized."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from pathlib import Path
from typing import Any

from ..registry import model_loaders
from ..vocabularies import Vocabulary
from .base import Loader
from .dollars import undouble


@model_loaders.register("spacy-pieces.TrainedLoader.v1")
@dataclass(frozen=True, kw_only=True)
class TrainedLoader(Loader):
    """The arguments of `training.train_vocabulary`, with a path as the corpus."""

    corpus: str | Path | Sequence[str] | None
    kind: str
    size: int | None = None
    min_count: int = 1
    reserved: Sequence[str] = ()
    column: str | None = None
    bos_piece: str | None = None
    eos_piece: str | None = None
    unk_piece: str | None = None
    lower: bool | None = None
    rank: str | None = None
    filters: str | None = None
    split: str | None = None
    num_words: int | None = None

    def with_training_settings(self, settings: dict[str, Any]) -> Loader:
        return replace(self, **settings)

    def load(self) -> Vocabulary:
        from ..training import train_vocabulary

        if self.corpus is None:
            raise ValueError(
                "TrainedLoader.v1 has no corpus. Give its path, for instance with "
                "--paths.train if the config takes it from there."
            )
        settings = {name: undouble(value) for name, value in vars(self).items()}
        settings["corpus"] = self.corpus
        return train_vocabulary(**settings)

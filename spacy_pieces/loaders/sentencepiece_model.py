"""Loads a native SentencePiece model."""

from dataclasses import dataclass
from pathlib import Path

from ..files import check_file, reading
from ..registry import model_loaders
from ..vocabularies import Vocabulary
from .base import Loader


@model_loaders.register("spacy-pieces.SentencepieceLoader.v1")
@dataclass(frozen=True, kw_only=True)
class SentencepieceLoader(Loader):
    """path: A `.model` file. Ids are the file's own, with no checkpoint's shift.
    add_bos, add_eos: Whether texts get these markers, where the model has them.
    """

    path: str | Path
    add_bos: bool = True
    add_eos: bool = True

    def load(self) -> Vocabulary:
        from sentencepiece.sentencepiece_model_pb2 import ModelProto

        from ..vocabularies.sentencepiece_model import SentencepieceVocabulary

        model = check_file(self.path).read_bytes()
        with reading(f"'{self.path}'", "a SentencePiece model"):
            # A file cut between two pieces still parses, but lacks its last part.
            if not ModelProto.FromString(model).HasField("normalizer_spec"):
                raise ValueError("it has no normaliser")
            return SentencepieceVocabulary(
                model=model, add_bos=self.add_bos, add_eos=self.add_eos
            )

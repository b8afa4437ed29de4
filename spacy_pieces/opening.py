"""Opens a vocabulary from whatever names one: a checkpoint, a file or a pipeline."""

from collections.abc import Mapping, Sequence
from pathlib import Path
from typing import NamedTuple

import spacy
from spacy.language import Language
from thinc.api import Model

from . import loaders
from .encoders import Encoder, find_encoder
from .files import read_json_object, read_lines
from .saved_pipelines import CONFIG, load_without_weights
from .tokenizing import TokenRules
from .vocabularies import Vocabulary
from .vocabularies.roles import BRACKETED

FILE_SUFFIXES = (".pieces", ".json", ".txt", ".model", ".spm", ".parquet")


class Opened(NamedTuple):
    """A vocabulary, with its default mode and the pipeline it came from."""

    name: str
    vocabulary: Vocabulary
    mode: str
    nlp: Language | None = None

    def encoder(self, mode: str | None = None) -> Encoder:
        # For one job, so words that it may never see are not segmented ahead.
        return Encoder(self.vocabulary, mode or self.mode, preload=False)


VocabularySource = str | Path | Vocabulary | Language | Opened
VocabularySources = (
    VocabularySource | Sequence[VocabularySource] | Mapping[str, VocabularySource]
)


def open_vocabulary(source: VocabularySource) -> Vocabulary:
    """The vocabulary of a hub name, a folder, a vocabulary file or a pipeline."""
    return open_source(source).vocabulary


def open_source(source: VocabularySource) -> Opened:
    if isinstance(source, Opened):
        return source
    if isinstance(source, Vocabulary):
        return _alone(source.kind, source)
    if isinstance(source, Language):
        return _from_pipeline(f"{source.lang}_{source.meta['name']}", source)
    name, path = str(source), Path(source).expanduser()
    if not name:
        raise ValueError("The vocabulary's name is empty. Give a hub name or a path.")
    if path.is_file():
        return _alone(name, _file_loader(path).load())
    if (path / CONFIG).is_file():
        return _from_pipeline(name, load_without_weights(path))
    if not path.exists() and name in spacy.util.get_installed_models():
        return _from_pipeline(name, spacy.load(name))
    if not path.exists() and path.suffix.lower() in FILE_SUFFIXES:
        raise FileNotFoundError(f"There is no file '{name}'. Check the path.")
    return _alone(name, loaders.HFPieceEncoderLoader(name=name).load())


def open_sources(sources: VocabularySources) -> list[Opened]:
    """One source, several, or several under names of the caller's choosing."""
    if isinstance(sources, VocabularySource):
        return [open_source(sources)]
    if not sources:
        raise ValueError("No vocabulary was given. Give at least one.")
    if isinstance(sources, Mapping):
        return [open_source(item)._replace(name=name) for name, item in sources.items()]
    return [open_source(source) for source in sources]


def token_rules(opened: Sequence[Opened], lang: str | None) -> TokenRules:
    """Those of `lang`, or else of the first pipeline, or else the default."""
    if lang:
        return TokenRules(lang)
    own = (TokenRules.of(item.nlp) for item in opened if item.nlp)
    return next(own, TokenRules())


def _alone(name: str, vocabulary: Vocabulary) -> Opened:
    return Opened(name, vocabulary, "text" if vocabulary.kind == "word" else "context")


def _from_pipeline(name: str, nlp: Language) -> Opened:
    for _, component in nlp.components:
        model = getattr(component, "model", None)
        if isinstance(model, Model) and (encoder := find_encoder(model)):
            return Opened(name, encoder.vocabulary, encoder.mode, nlp)
    raise ValueError(
        f"The pipeline '{name}' has no initialized spacy-pieces encoder. Give one "
        "that has, or a checkpoint's name."
    )


def _file_loader(path: Path) -> loaders.Loader:
    suffix = path.suffix.lower()
    if suffix == ".pieces":
        return loaders.SavedLoader(path=path)
    if suffix == ".parquet":
        return loaders.ParquetLoader(path=path)
    if suffix == ".json":
        if isinstance(read_json_object(path).get("model"), dict):
            return loaders.TokenizerJsonLoader(path=path)
        merges = path.with_name("merges.txt")
        return loaders.ByteBpeLoader(vocab_path=path, merges_path=merges)
    if suffix in (".model", ".spm"):
        return loaders.SentencepieceLoader(path=path)
    if suffix == ".txt":
        pieces = (line.strip() for line in read_lines(path))
        if all(len(piece) < 2 or BRACKETED.fullmatch(piece) for piece in pieces):
            return loaders.CharEncoderLoader(path=path)
        return loaders.WordpieceLoader(path=path)
    raise ValueError(
        f"'{path}' is not a vocabulary file: those end in {', '.join(FILE_SUFFIXES)}. "
        "Give one of them, or the folder of a checkpoint or a pipeline."
    )

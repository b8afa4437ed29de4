"""One file that holds any kind of vocabulary, with the record of its edits."""

from pathlib import Path

from ..files import replacing
from ..loaders import SavedLoader
from ..vocabularies import Vocabulary


def save_vocabulary(vocabulary: Vocabulary, path: str | Path) -> None:
    """Write a file for `load_vocabulary` and `SavedLoader.v1`, such as `my.pieces`."""
    with replacing(path) as temporary:
        temporary.write_bytes(vocabulary.to_bytes())


def load_vocabulary(path: str | Path) -> Vocabulary:
    return SavedLoader(path=path).load()

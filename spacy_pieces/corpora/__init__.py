"""Streams corpora from files, folders and standard input. Knows nothing of pieces."""

from .sources import FORMATS, Corpus, Source, as_corpus
from .texts import Shard, read_shards, read_texts

__all__ = [
    "FORMATS",
    "Corpus",
    "Shard",
    "Source",
    "as_corpus",
    "read_shards",
    "read_texts",
]

"""Streams corpora from files, folders and standard input. Knows nothing of pieces."""

from .sources import FORMATS, Corpus, Source
from .texts import Shard, read_shards, read_texts

__all__ = ["FORMATS", "Corpus", "Shard", "Source", "read_shards", "read_texts"]

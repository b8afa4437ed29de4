"""Work on whole corpora, shard by shard: in this process, in several or on Dask."""

from .decoding import decode_corpus
from .encoding import EncodeReport, encode_corpus
from .stats import Stats, WordCount, corpus_stats

__all__ = [
    "EncodeReport",
    "Stats",
    "WordCount",
    "corpus_stats",
    "decode_corpus",
    "encode_corpus",
]

"""Loaders: small picklable objects that give an encoder its vocabulary."""

from .base import Loader
from .byte_bpe import ByteBpeLoader
from .edited import EditedLoader
from .huggingface import HFPieceEncoderLoader
from .parquet import ParquetLoader
from .piece_lists import CharEncoderLoader, WordpieceLoader
from .saved import SavedLoader
from .sentencepiece_model import SentencepieceLoader
from .tokenizer_json import TokenizerJsonLoader
from .trained import TrainedLoader

__all__ = [
    "ByteBpeLoader",
    "CharEncoderLoader",
    "EditedLoader",
    "HFPieceEncoderLoader",
    "Loader",
    "ParquetLoader",
    "SavedLoader",
    "SentencepieceLoader",
    "TokenizerJsonLoader",
    "TrainedLoader",
    "WordpieceLoader",
]

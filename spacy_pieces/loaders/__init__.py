"""Loaders: small picklable objects that give an encoder its vocabulary."""

from .base import Loader
from .byte_bpe import ByteBpeLoader
from .huggingface import HFPieceEncoderLoader
from .piece_lists import CharEncoderLoader, WordpieceLoader
from .sentencepiece_model import SentencepieceLoader
from .tokenizer_json import TokenizerJsonLoader

__all__ = [
    "ByteBpeLoader",
    "CharEncoderLoader",
    "HFPieceEncoderLoader",
    "Loader",
    "SentencepieceLoader",
    "TokenizerJsonLoader",
    "WordpieceLoader",
]

"""Encoders: a vocabulary's pieces, aligned with spaCy's tokens."""

from .encoder import Encoded, Encoder
from .model import find_encoder, get_encoder, get_vocabulary, set_vocabulary

__all__ = [
    "Encoded",
    "Encoder",
    "find_encoder",
    "get_encoder",
    "get_vocabulary",
    "set_vocabulary",
]

"""Rectangular arrays from any encoder, and text back from them."""

from .building import to_arrays
from .decoding import decode_batch
from .inputs import FEATURES, PieceFeature

__all__ = ["FEATURES", "PieceFeature", "decode_batch", "to_arrays"]

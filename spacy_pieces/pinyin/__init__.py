"""The Mandarin reading of every piece."""

from .symbols import SYMBOLS

__all__ = ["SYMBOLS"]

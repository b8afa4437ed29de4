"""Adds words to a vocabulary, removes pieces from it, and prunes it to a corpus."""

from .editing import edit_vocabulary, encode_words
from .report import EditReport

__all__ = ["EditReport", "edit_vocabulary", "encode_words"]

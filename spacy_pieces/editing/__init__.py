"""Adds words to a vocabulary, removes pieces from it, and prunes it to a corpus."""

from .editing import edit_vocabulary
from .report import EditReport
from .word_ids import encode_words

__all__ = ["EditReport", "edit_vocabulary", "encode_words"]

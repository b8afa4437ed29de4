"""Vocabularies: what turns text into piece ids and back. They know nothing of spaCy."""

from .base import Piece, Start, Vocabulary

__all__ = ["Piece", "Start", "Vocabulary"]

"""Vocabularies: what turns text into piece ids and back. They know nothing of spaCy."""

from .base import Segments, Start, Vocabulary

__all__ = ["Segments", "Start", "Vocabulary"]

"""The pieces of any Hugging Face checkpoint, for any spaCy pipeline.

spaCy imports this package at every start, so it imports no tokenizer library.
"""

from . import registry  # noqa: F401  (spaCy needs it before it resolves a loader)
from .encoders import get_vocabulary
from .pipeline import Pieces
from .vocabularies import Vocabulary

__all__ = ["Pieces", "Vocabulary", "get_vocabulary"]

"""The pieces of any Hugging Face checkpoint, for any spaCy pipeline.

spaCy imports this package at every start, so it imports no tokenizer library.
"""

from . import registry  # noqa: F401  (spaCy needs it before it resolves a loader)
from .encoders import get_vocabulary
from .pinyin import annotations as _pinyin  # noqa: F401  (registers extensions)
from .pipeline import Pieces
from .requirements import declare_requirements
from .transformer import vectors as _vectors  # noqa: F401  (registers extensions)
from .vocabularies import Vocabulary

__all__ = ["Pieces", "Vocabulary", "declare_requirements", "get_vocabulary"]

"""The `spacy pieces` commands. spaCy imports them at every start: keep them light."""

from . import accelerate, decode, encode, init_config, show, stats, vocabulary_tools  # noqa: F401  (they register)
from .application import app

__all__ = ["app"]

"""The `spacy pieces` commands. spaCy imports them at every start: keep them light."""

from . import accelerate, decode, edit, encode, init_config, show, stats, train  # noqa: F401  (they register)
from .application import app

__all__ = ["app"]

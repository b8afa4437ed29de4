"""The `spacy pieces` commands. spaCy imports them at every start: keep them light."""

from .application import app

__all__ = ["app"]

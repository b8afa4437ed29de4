"""Trains a vocabulary from a stream of texts."""

from .training import KINDS, train_vocabulary

__all__ = ["KINDS", "train_vocabulary"]

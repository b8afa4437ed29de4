"""Writes a vocabulary out: in our own format, for `transformers`, or as a table."""

from .export import export_tokenizer
from .own_format import load_vocabulary, save_vocabulary
from .unit_table import write_unit_table

__all__ = ["export_tokenizer", "load_vocabulary", "save_vocabulary", "write_unit_table"]

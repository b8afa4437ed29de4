"""Shows pieces and statistics: as HTML, and on a terminal."""

from .page import render
from .splits import Piece, Split, split_texts
from .stats_text import format_stats
from .terminal import format_splits

__all__ = ["Piece", "Split", "format_splits", "format_stats", "render", "split_texts"]

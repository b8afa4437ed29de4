"""The `pieces` component and the annotations that it sets."""

from .annotations import Pieces
from .component import PieceAnnotator

__all__ = ["PieceAnnotator", "Pieces"]

"""What every loader shares."""

from abc import ABC, abstractmethod
from typing import Any

from thinc.api import Model

from ..encoders import set_vocabulary
from ..vocabularies import Vocabulary


class Loader(ABC):
    """Building one does no I/O. Calling it on a model loads the vocabulary."""

    @abstractmethod
    def load(self) -> Vocabulary:
        """Read the vocabulary."""

    def __call__(
        self, model: Model[Any, Any], X: Any = None, Y: Any = None
    ) -> Model[Any, Any]:
        set_vocabulary(model, self.load())
        return model

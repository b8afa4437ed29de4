"""What every loader shares."""

from abc import ABC, abstractmethod
from typing import Any

from pydantic_core import SchemaSerializer, core_schema
from thinc.api import Model

from ..encoders import set_vocabulary
from ..vocabularies import Vocabulary


class Loader(ABC):
    """Building one does no I/O. Calling it on a model loads the vocabulary."""

    # spaCy dumps the settings under [initialize] with pydantic, which would turn a
    # dataclass into a dict. This makes it hand over the call instead.
    __pydantic_serializer__ = SchemaSerializer(
        core_schema.any_schema(
            serialization=core_schema.plain_serializer_function_ser_schema(
                lambda loader: loader.__call__
            )
        )
    )

    @abstractmethod
    def load(self) -> Vocabulary:
        """Read the vocabulary."""

    def with_training_settings(self, settings: dict[str, Any]) -> "Loader | None":
        """A copy that trains under `settings`, or None if this one does not train."""
        return None

    def __call__(
        self, model: Model[Any, Any], X: Any = None, Y: Any = None
    ) -> Model[Any, Any]:
        set_vocabulary(model, self.load())
        return model

"""Gives a thinc layer's saved weights a format version."""

from typing import Any, ClassVar

from thinc.api import Model, deserialize_attr, serialize_attr

from ..versions import newer_format


class Versioned:
    """A layer's attribute that is saved as its version alone. Its other fields
    come from the config, so `spacy.load` can override them.
    """

    #: What the layer is called in the refusal of a newer version.
    layer: ClassVar[str]
    version: ClassVar[int]


@serialize_attr.register(Versioned)
def _serialize(_: Any, value: Versioned, name: str, model: Model[Any, Any]) -> bytes:
    return str(value.version).encode()


@deserialize_attr.register(Versioned)
def _deserialize(
    value: Versioned, data: bytes, name: str, model: Model[Any, Any]
) -> Versioned:
    if int(data) > value.version:
        raise newer_format(f"This {value.layer}", int(data))
    return value

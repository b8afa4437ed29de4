"""The encoder as a thinc model: `List[Doc]` in, one `Ragged` a doc out."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass, replace
from typing import Any

from thinc.api import Model, Ragged, deserialize_attr, serialize_attr

from ..vocabularies import Vocabulary
from .encoder import Encoder, check_mode

EncoderModel = Model[Any, list[Ragged]]
LoaderCallback = Callable[..., Any]

#: The attribute that holds the encoder, and under which its vocabulary is saved.
SLOT = "piece_encoder"
_ENCODER_NAMES = {
    "byte_bpe": "ByteBpeEncoder",
    "wordpiece": "WordpieceEncoder",
    "sentencepiece": "SentencepieceEncoder",
    "char": "CharEncoder",
    "word": "WordEncoder",
}


@dataclass(frozen=True)
class _Slot:
    """The config's settings, and the encoder once there is a vocabulary.

    Only the vocabulary is saved, so settings can be overridden at `spacy.load`.
    """

    kind: str | None
    mode: str
    allowed_special: tuple[str, ...]
    encoder: Encoder | None = None

    def filled(self, vocabulary: Vocabulary) -> "_Slot":
        if self.kind not in (None, vocabulary.kind):
            fitting = _ENCODER_NAMES.get(vocabulary.kind, "PieceEncoder")
            raise ValueError(
                f"{_ENCODER_NAMES[self.kind]}.v1 takes a {self.kind} vocabulary, but "
                f"this is a {vocabulary.kind} one. Use spacy-pieces.{fitting}.v1, or "
                "spacy-pieces.PieceEncoder.v1, which takes any kind."
            )
        vocabulary = vocabulary.allowing(self.allowed_special)
        return replace(self, encoder=Encoder(vocabulary, self.mode))


@serialize_attr.register(_Slot)
def _serialize_slot(_: Any, slot: _Slot, name: str, model: EncoderModel) -> bytes:
    return slot.encoder.vocabulary.to_bytes() if slot.encoder else b""


@deserialize_attr.register(_Slot)
def _deserialize_slot(
    slot: _Slot, data: bytes, name: str, model: EncoderModel
) -> _Slot:
    return slot.filled(Vocabulary.from_bytes(data)) if data else slot


def build_encoder(
    kind: str | None,
    loader: LoaderCallback | None,
    mode: str,
    allowed_special: Sequence[str],
) -> EncoderModel:
    check_mode(mode)
    if isinstance(allowed_special, str):
        raise ValueError(f'allowed_special is a list: write ["{allowed_special}"].')
    slot = _Slot(kind, mode, tuple(allowed_special))
    return Model("piece_encoder", forward, init=loader, attrs={SLOT: slot})


def forward(
    model: EncoderModel, X: Any, is_train: bool
) -> tuple[list[Ragged], Callable[[Any], list[Any]]]:
    encoder = model.attrs[SLOT].encoder or get_encoder(model)
    if isinstance(X, str):
        raise TypeError(
            "A piece encoder takes a list. To encode one text, pass [text]."
        )
    if type(X) is not list:
        X = list(X)  # a generator, or a column of a table
    if len(X) and isinstance(X[0], str):
        encoded = encoder.encode_strings(X)
    else:
        encoded = encoder.encode(X)
    if model.ops.device_type != "cpu":
        move: Any = model.ops.asarray1i
        encoded = encoded._replace(ids=move(encoded.ids), lengths=move(encoded.lengths))
    return encoded.raggeds(), _backprop


def _backprop(d_pieces: Any) -> list[Any]:
    return []


def _encoder_layer(model: Model[Any, Any]) -> Model[Any, Any]:
    if SLOT in model.attrs:
        return model
    for layer in model.walk():
        if SLOT in layer.attrs:
            return layer
    raise ValueError(
        f"The model '{model.name}' is not a spacy-pieces encoder and holds none. "
        "Use spacy-pieces.PieceEncoder.v1."
    )


def find_encoder(model: Model[Any, Any]) -> Encoder | None:
    """As `get_encoder`, but None where there is none, or it has no vocabulary."""
    slots = (layer.attrs[SLOT] for layer in model.walk() if SLOT in layer.attrs)
    return next((slot.encoder for slot in slots), None)


def get_encoder(model: Model[Any, Any]) -> Encoder:
    """The encoder of a piece encoder, or of the first one inside `model`."""
    encoder: Encoder | None = _encoder_layer(model).attrs[SLOT].encoder
    if encoder is None:
        raise ValueError(
            "This piece encoder has no vocabulary yet. Give it a `loader` in the "
            "config, and call `nlp.initialize()` or `model.initialize()` before use."
        )
    return encoder


def get_vocabulary(model: Model[Any, Any]) -> Vocabulary:
    """The vocabulary of a piece encoder, or of the first one inside `model`."""
    return get_encoder(model).vocabulary


def set_vocabulary(model: Model[Any, Any], vocabulary: Vocabulary) -> None:
    """Give a vocabulary to a piece encoder, or to the first one inside `model`."""
    attrs = _encoder_layer(model).attrs
    attrs[SLOT] = attrs[SLOT].filled(vocabulary)

"""The registered encoders. All but the first refuse other kinds of vocabulary."""

from collections.abc import Callable, Sequence

from spacy import registry

from .model import EncoderModel, LoaderCallback, build_encoder


def _register(name: str, kind: str | None) -> Callable[..., EncoderModel]:
    def build(
        *,
        loader: LoaderCallback | None = None,
        mode: str = "context",
        allowed_special: Sequence[str] = (),
    ) -> EncoderModel:
        """A model that gives every token its pieces.

        loader: Reads the vocabulary when the model is initialized.
        mode: `context`, `text` or `token`.
        allowed_special: Control pieces, such as `[MASK]`, that text may spell.
        """
        return build_encoder(kind, loader, mode, allowed_special)

    registry.architectures.register(f"spacy-pieces.{name}.v1", func=build)
    return build


piece_encoder = _register("PieceEncoder", None)
byte_bpe_encoder = _register("ByteBpeEncoder", "byte_bpe")
wordpiece_encoder = _register("WordpieceEncoder", "wordpiece")
sentencepiece_encoder = _register("SentencepieceEncoder", "sentencepiece")
char_encoder = _register("CharEncoder", "char")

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


@registry.architectures("spacy-pieces.WordEncoder.v1")
def word_encoder(
    *,
    loader: LoaderCallback | None = None,
    mode: str = "text",
    allowed_special: Sequence[str] = (),
    lower: bool | None = None,
    filters: str | None = None,
    split: str | None = None,
    rank: str | None = None,
    unk_piece: str | None = None,
    num_words: int | None = None,
) -> EncoderModel:
    """A model that gives every word its id, as Keras' `Tokenizer` does.

    The settings from `lower` on are those of `train_vocabulary`. They are handed
    to the `TrainedLoader.v1` in `loader`; None leaves its own.
    """
    rules = {"lower": lower, "filters": filters, "split": split, "rank": rank}
    settings = rules | {"unk_piece": unk_piece, "num_words": num_words}
    if given := {name: value for name, value in settings.items() if value is not None}:
        retrained = getattr(loader, "with_training_settings", None)
        if not (loader := retrained and retrained(given)):
            raise ValueError(
                f"{', '.join(given)} can be set only where the vocabulary is trained. "
                "Use spacy-pieces.TrainedLoader.v1 as the loader, or leave them out."
            )
    return build_encoder("word", loader, mode, allowed_special)

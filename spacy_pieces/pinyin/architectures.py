"""The registered pinyin layers."""

from spacy import registry

from ..encoders.model import EncoderModel
from .embed import EmbedModel, build_embed
from .encoder import Settings, build_encoder, settings_of


@registry.architectures.register("spacy-pieces.PinyinEncoder.v1")
def pinyin_encoder(
    encoder: EncoderModel, *, context: bool = True, source: str = "combined"
) -> EncoderModel:
    """A model that gives every piece of `encoder` its reading.

    context: Whether readings come from the doc's text, or from pieces' own strings.
    source: For readings in context: `combined`, `dictionary` or `g2pm`.
    """
    return build_encoder(encoder, Settings(context, source))


@registry.architectures.register("spacy-pieces.PinyinEmbed.v1")
def pinyin_embed(
    encoder: EncoderModel,
    *,
    width: int = 32,
    context: bool = True,
    source: str = "combined",
    pooling: str = "mean",
) -> EmbedModel:
    """A model that gives every token a trainable vector for its sound.

    encoder: A piece encoder, or a pinyin encoder, whose settings then hold.
    width: The size of the vectors.
    pooling: Over a token's pieces: `mean`, `first`, `last` or `max`.
    """
    settings, inner = Settings(context, source), settings_of(encoder)
    if inner is None:
        encoder = build_encoder(encoder, settings)
    elif settings not in (inner, Settings()):
        raise ValueError(
            "PinyinEmbed.v1 and the PinyinEncoder.v1 inside it disagree on `context` "
            "or `source`. Set them in one place."
        )
    return build_embed(encoder, width, pooling)

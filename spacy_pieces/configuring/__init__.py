"""Makes training configs for pipelines on `Transformer.v1` or `PieceEmbed.v1`."""

from .configs import KINDS, config_text, make_config

__all__ = ["KINDS", "config_text", "make_config"]

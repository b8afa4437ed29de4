"""Puts a whole config together, and writes it as text."""

from collections.abc import Sequence
from pathlib import Path

import spacy
from spacy.language import Language
from spacy.util import CONFIG_SECTION_ORDER, load_model_from_config
from thinc.api import Config

from ..checkpoints import is_folder
from ..loaders import HFPieceEncoderLoader
from ..settings import check_choice
from ..transformer.configs import read_config
from . import recipes
from .heads import default_model, make_heads
from .recipes import Block

KINDS = ("transformer", "embed")


def make_config(
    name: str | Path,
    *,
    lang: str = "en",
    pipeline: Sequence[str] = ("tagger", "parser", "ner"),
    kind: str = "transformer",
    revision: str = "main",
    gpu: bool = False,
) -> Config:
    """A config that trains as it stands, once it has its two corpora."""
    check_choice("kind", kind, KINDS)
    nlp = spacy.blank(lang)
    heads = make_heads(nlp, pipeline, kind)
    checkpoint = {"name": _config_name(name), "revision": revision}
    if kind == "transformer":
        width = _hidden_size(name, revision)
        model = recipes.transformer(checkpoint, width, gpu)
        training = recipes.transformer_training(width, gpu)
    else:
        HFPieceEncoderLoader(name=name, revision=revision).load()
        model, training = recipes.embed(checkpoint), recipes.embed_training()
    # spaCy fills in defaults by building the pipeline. Its own tok2vec model
    # stands in for the transformer meanwhile, which would need torch.
    stand_in = default_model(nlp, "tok2vec") if kind == "transformer" else model
    components = {"tok2vec": {"factory": "tok2vec", "model": stand_in}, **heads}
    allocator = "pytorch" if gpu and kind == "transformer" else None
    config = _filled(nlp, components, training, allocator)
    config["components"]["tok2vec"]["model"] = model
    config["nlp"]["batch_size"] = 64 if kind == "transformer" else 256
    return config


def config_text(config: Config) -> str:
    """As `Config.to_str`, but with each block followed by the blocks inside it."""
    ordered = Config(config, section_order=CONFIG_SECTION_ORDER, is_interpolated=False)
    blocks = ordered.to_str(interpolate=False).split("\n\n")
    paths = [tuple(block[1 : block.index("]")].split(".")) for block in blocks]
    places = {path: place for place, path in enumerate(paths)}
    keys = [[places[path[: n + 1]] for n in range(len(path))] for path in paths]
    return "\n\n".join(block for _, block in sorted(zip(keys, blocks, strict=True)))


def _filled(
    nlp: Language, components: Block, training: Block, allocator: str | None
) -> Config:
    declare = {"@callbacks": "spacy-pieces.declare_requirements.v1"}
    partial = {
        "system": {"gpu_allocator": allocator},
        "nlp": {"lang": nlp.lang, "pipeline": [*components]},
        "components": components,
        "training": training,
        "initialize": {"after_init": declare},
    }
    config = nlp.default_config.merge(Config(partial, is_interpolated=False))
    return load_model_from_config(config, auto_fill=True).config


def _config_name(name: str | Path) -> str:
    """A folder's full path, so that training can start from anywhere."""
    written = str(Path(name).expanduser().resolve() if is_folder(name) else name)
    if "$" in written:
        raise ValueError(
            f"spaCy reads the `$` in '{written}' as a variable. Rename the folder."
        )
    return written


def _hidden_size(name: str | Path, revision: str) -> int:
    config = read_config(name, revision, {})
    if not hasattr(config, "hidden_size"):
        raise ValueError(
            f"'{name}' is a {config.model_type} model, which is no text encoder. "
            "Name another checkpoint."
        )
    return int(config.hidden_size)

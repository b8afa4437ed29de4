"""Makes training configs for pipelines on `Transformer.v1` or `PieceEmbed.v1`."""

from collections.abc import Sequence
from copy import deepcopy
from pathlib import Path
from typing import Any

import spacy
from spacy.language import Language
from spacy.util import CONFIG_SECTION_ORDER, load_model_from_config
from thinc.api import Config

from .checkpoints import checkpoint_folder, is_folder
from .files import read_json_object
from .loaders import HFPieceEncoderLoader
from .settings import check_choice

Block = dict[str, Any]
KINDS = ("transformer", "embed")
_WIDTH = "${components.tok2vec.model.width}"
_EMBED_WIDTH = "${components.tok2vec.model.encode.width}"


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
    heads = _heads(nlp, pipeline, kind)
    checkpoint = {"name": _config_name(name), "revision": revision}
    if kind == "transformer":
        width = _hidden_size(name, revision)
        model = _transformer(checkpoint, width, gpu)
        training = _transformer_training(width, gpu)
    else:
        HFPieceEncoderLoader(name=name, revision=revision).load()
        model, training = _embed(checkpoint), _embed_training()
    # spaCy fills in defaults by building the pipeline. Its own tok2vec model
    # stands in for the transformer meanwhile, which would need torch.
    stand_in = _default_model(nlp, "tok2vec") if kind == "transformer" else model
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
    from transformers import AutoConfig

    path = checkpoint_folder(name, revision, ["config.json"]) / "config.json"
    values = read_json_object(path)
    try:
        return int(AutoConfig.for_model(**values).hidden_size)
    except Exception as error:  # each config class fails in its own way
        raise ValueError(
            f"The config.json of '{name}' describes no text encoder that "
            f"`transformers` has built in (model_type {values.get('model_type')!r}). "
            "Name another checkpoint."
        ) from error


def _heads(nlp: Language, pipeline: Sequence[str], kind: str) -> dict[str, Block]:
    names = [name for name in pipeline if name not in ("tok2vec", "transformer")]
    if unknown := [name for name in names if not nlp.has_factory(name)]:
        raise ValueError(
            f"There is no component called {unknown[0]!r}. Choose from: "
            f"{', '.join(sorted(nlp.factory_names))}."
        )
    heads = {name: _head(nlp, name, kind) for name in names}
    if not any("model" in head for head in heads.values()):
        raise ValueError(
            "The pipeline has nothing to train. Add a component such as tagger, "
            "parser, ner, spancat or textcat."
        )
    return heads


def _default_model(nlp: Language, factory: str) -> Block:
    defaults = nlp.get_factory_meta(factory).default_config or {}
    return deepcopy(dict(defaults.get("model", {})))


def _head(nlp: Language, factory: str, kind: str) -> Block:
    """The component's default model, with a listener in place of its own tok2vec."""
    model = _default_model(nlp, factory)
    if "tok2vec" not in model:
        return {"factory": factory}
    if factory == "parser":
        model.update(hidden_width=128, maxout_pieces=3)
    # Extra layers and bags of words learn too slowly at a transformer's rate.
    if kind == "transformer" and "use_upper" in model:
        model["use_upper"] = False
    if kind == "transformer" and "linear_model" in model:
        model = {
            "@architectures": "spacy.TextCatReduce.v1",
            "exclusive_classes": model["linear_model"]["exclusive_classes"],
            "use_reduce_first": False,
            "use_reduce_last": False,
            "use_reduce_max": False,
            "use_reduce_mean": True,
        }
    model["tok2vec"] = {
        "@architectures": "spacy.Tok2VecListener.v1",
        "width": _WIDTH if kind == "transformer" else _EMBED_WIDTH,
        "upstream": "tok2vec",
    }
    smoothed = kind == "embed" and factory in ("tagger", "morphologizer")
    smoothing = {"label_smoothing": 0.05} if smoothed else {}
    return {"factory": factory, **smoothing, "model": model}


def _transformer(checkpoint: Block, width: int, gpu: bool) -> Block:
    return {
        "@architectures": "spacy-pieces.Transformer.v1",
        **checkpoint,
        "width": width,
        "precision": "float32",
        "window": 144,
        "stride": 104,
        "pooling": "mean",
        "frozen": False,
        "mixed_precision": gpu,
    }


def _transformer_training(width: int, gpu: bool) -> Block:
    """Narrow encoders take a higher rate, and wide ones diverge at it."""
    rate = 1e-4 if width < 768 else 5e-5 if width < 1024 else 2e-5
    return {
        "max_steps": 20_000,
        "batcher": _batcher(2000 if gpu else 500),
        "optimizer": {
            "@optimizers": "Adam.v1",
            "use_averages": False,
            "learn_rate": {
                "@schedules": "warmup_linear.v1",
                "initial_rate": rate,
                "warmup_steps": 100,
                "total_steps": 20_000,
            },
        },
    }


def _embed(checkpoint: Block) -> Block:
    return {
        "@architectures": "spacy.Tok2Vec.v2",
        "embed": {
            "@architectures": "spacy-pieces.PieceEmbed.v1",
            **checkpoint,
            "width": _EMBED_WIDTH,
            "frozen": True,
            "pooling": ["mean", "last"],
            "features": {
                "@architectures": "spacy.MultiHashEmbed.v2",
                "width": _EMBED_WIDTH,
                "attrs": ["PREFIX", "SUFFIX", "SHAPE"],
                "rows": [2500, 2500, 2500],
                "include_static_vectors": False,
            },
        },
        "encode": {
            "@architectures": "spacy.MaxoutWindowEncoder.v2",
            "width": 96,
            "depth": 3,
            "window_size": 1,
            "maxout_pieces": 3,
        },
    }


def _embed_training() -> Block:
    growing = {"@schedules": "compounding.v1", "start": 100, "stop": 300}
    return {
        "dropout": 0.3,
        "batcher": _batcher({**growing, "compound": 1.001}),
        "optimizer": {
            "@optimizers": "Adam.v1",
            "learn_rate": 0.002,
            "use_averages": True,
        },
    }


def _batcher(size: int | Block) -> Block:
    """By words, as neither kind of model pads. No doc is too long to learn from."""
    return {
        "@batchers": "spacy.batch_by_words.v1",
        "size": size,
        "tolerance": 0.2,
        "discard_oversize": False,
    }

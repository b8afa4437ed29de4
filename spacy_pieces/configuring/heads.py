"""The config blocks of the components that listen to the tok2vec."""

from collections.abc import Sequence
from copy import deepcopy

from spacy.language import Language

from .recipes import EMBED_WIDTH, TRANSFORMER_WIDTH, Block


def make_heads(nlp: Language, pipeline: Sequence[str], kind: str) -> dict[str, Block]:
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


def default_model(nlp: Language, factory: str) -> Block:
    defaults = nlp.get_factory_meta(factory).default_config or {}
    return deepcopy(dict(defaults.get("model", {})))


def _head(nlp: Language, factory: str, kind: str) -> Block:
    """The component's default model, with a listener in place of its own tok2vec."""
    model = default_model(nlp, factory)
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
        "width": TRANSFORMER_WIDTH if kind == "transformer" else EMBED_WIDTH,
        "upstream": "tok2vec",
    }
    smoothed = kind == "embed" and factory in ("tagger", "morphologizer")
    smoothing = {"label_smoothing": 0.05} if smoothed else {}
    return {"factory": factory, **smoothing, "model": model}

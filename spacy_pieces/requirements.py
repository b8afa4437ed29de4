"""Records a pipeline's extras in its meta, for `spacy package` to declare."""

import re
from collections.abc import Callable, Iterator
from importlib.metadata import version

from spacy import registry
from spacy.language import Language
from spacy.util import walk_dict
from thinc.api import Model

from .encoders import find_encoder

_DISTRIBUTION = "spacy-pieces"
_OWN_REQUIREMENT = re.compile(r"\s*spacy[-_.]pieces(?![\w.-])", re.IGNORECASE)
# By registered name, without its version. A loader runs only in `initialize`, so a
# saved pipeline needs nothing for it.
_EXTRAS = {
    "spacy-pieces.Transformer": "transformer",
    "spacy-pieces.AcceleratedTransformer": "transformer",
    "spacy-pieces.Windows": "curated",
    "spacy-pieces.PinyinEncoder": "zh",
    "spacy-pieces.PinyinEmbed": "zh",
    "spacy.ja.JapaneseTokenizer": "ja",
}


def declare_requirements(nlp: Language) -> Language:
    """Put spacy-pieces, with the extras that `nlp` needs, in `nlp.meta`."""
    extras = sorted({*_config_extras(nlp), *_vocabulary_extras(nlp)})
    name = f"{_DISTRIBUTION}[{','.join(extras)}]" if extras else _DISTRIBUTION
    listed = nlp.meta.get("requirements", [])
    others = [line for line in listed if not _OWN_REQUIREMENT.match(line)]
    nlp.meta["requirements"] = [*others, f"{name}>={version(_DISTRIBUTION)}"]
    return nlp


@registry.callbacks("spacy-pieces.declare_requirements.v1")
def make_declare_requirements() -> Callable[[Language], Language]:
    """For `[initialize.after_init]`."""
    return declare_requirements


def _config_extras(nlp: Language) -> Iterator[str]:
    for section in ("nlp", "components"):
        for path, value in walk_dict(nlp.config[section]):
            if path[-1].startswith("@") and (name := _unversioned(value)) in _EXTRAS:
                yield _EXTRAS[name]


def _unversioned(name: str) -> str:
    return re.sub(r"\.v\d+$", "", name)


def _vocabulary_extras(nlp: Language) -> Iterator[str]:
    """Japanese BERT's vocabulary brings a morphological analyser with it."""
    for _, component in nlp.components:
        model = getattr(component, "model", None)
        for layer in model.walk() if isinstance(model, Model) else ():
            # A piece encoder is a leaf.
            encoder = None if layer.layers else find_encoder(layer)
            if encoder and getattr(encoder.vocabulary.unwrapped, "has_analyser", False):
                yield "ja"

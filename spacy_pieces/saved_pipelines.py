"""Opens a saved pipeline's tokenizer and vocabularies, and none of its weights.

Other packages' weights may be pickles or TorchScript, and are slow to load.
"""

import json
from pathlib import Path
from typing import Any

from spacy import util
from spacy.language import Language
from srsly import msgpack

from .encoders import set_vocabulary
from .encoders.model import SLOT
from .files import reading, refuse_lfs_pointer
from .vocabularies import Vocabulary

CONFIG = "config.cfg"


def load_without_weights(folder: Path) -> Language:
    """With only the components that name this package. None of them is fit to run."""
    with reading(f"'{folder}'", "a saved pipeline"):
        config = util.load_config(folder / CONFIG)
        components = config["components"]
        others = [
            name
            for name, block in components.items()
            if "spacy-pieces." not in json.dumps(block)
        ]
        meta = util.get_model_meta(folder)
        nlp = util.load_model_from_config(config, meta=meta, exclude=others)
        nlp.from_disk(folder, exclude=[*components, "vocab"])
    for name, component in nlp.components:
        path = folder / name / "model"
        if hasattr(component, "model") and (stored := _stored_vocabulary(path)):
            try:
                set_vocabulary(component.model, Vocabulary.from_bytes(stored))
            except ValueError as error:
                raise ValueError(f"'{path}' could not be loaded: {error}") from error
            break
    return nlp


def _stored_vocabulary(path: Path) -> bytes | None:
    refuse_lfs_pointer(path)
    with reading(f"'{path}'", "a component's model"):
        layers: Any = msgpack.loads(path.read_bytes(), raw=False)["attrs"]
        return next(filter(None, (attrs.get(SLOT) for attrs in layers)), None)

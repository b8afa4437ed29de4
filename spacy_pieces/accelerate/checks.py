"""Refuses spacy-transformers models that would stay slow, or predict otherwise."""

from typing import Any

import numpy as np
from spacy.language import Language
from thinc.api import Model
from thinc.layers.pytorchwrapper import forward as torch_forward

from ..curated.predictor import Predictor
from .wrapper import PREDICTOR, obstacle, predict_unpadded

_PROBES = ["One, two.", "This text is longer, so that the first one is padded."]
_TOLERANCE = 1e-3


def check_speedable(nlp: Language) -> None:
    for name, component in nlp.components:
        model = getattr(component, "model", None)
        for node in model.walk() if isinstance(model, Model) else ():
            if PREDICTOR not in node.attrs:
                continue
            if reason := obstacle(node.shims[0]) or _difference(node):
                raise ValueError(f"'{name}' can't be converted: {reason}.")


def _difference(wrapper: Model[Any, Any]) -> str | None:
    """Any Hugging Face model may be inside, so try it with and without padding."""
    from spacy_transformers.data_classes import WordpieceBatch
    from spacy_transformers.layers.transformer_model import huggingface_tokenize

    shim: Any = wrapper.shims[0]
    if shim._model.device.type != "cpu":
        return None
    encoding = huggingface_tokenize(shim._hfmodel.tokenizer, _PROBES)
    pieces = WordpieceBatch.from_batch_encoding(encoding)
    predictor = Predictor(wrapper.attrs[PREDICTOR].make_engine, "float32")
    real = pieces.attention_mask[0] > 0
    expected = torch_forward(wrapper, pieces, False)[0].last_hidden_state[0, real]
    kind = type(shim._model).__name__
    try:
        output = predict_unpadded(predictor, shim._model, pieces[0])
    except Exception as error:
        return f"{kind} doesn't run as encoders usually do ({error})"
    actual = output.last_hidden_state[0, real]
    if np.linalg.norm(actual - expected) > _TOLERANCE * np.linalg.norm(expected):
        return f"{kind} gives other vectors without its padding"
    return None

"""Opens Hugging Face encoders, from a checkpoint or from a saved pipeline."""

import inspect
import json
from collections.abc import Iterator, Mapping
from contextlib import contextmanager
from pathlib import Path
from typing import Any

import safetensors.torch
import torch

from ..files import reading
from ..layers.weight_files import weight_files
from .configs import make_config, trusted


def load_module(name: str | Path, revision: str, config: Any) -> Any:
    """The checkpoint's encoder in float32, without its pooler or task head."""
    folder = weight_files(name, revision)[0].parent
    module_class, arguments = _module_class(config)
    with reading(f"The checkpoint '{name}'", "a model's weights"), _silence():
        module, report = module_class.from_pretrained(
            folder,
            config=config,
            dtype=torch.float32,
            use_safetensors=True,
            ignore_mismatched_sizes=True,
            output_loading_info=True,
            **arguments,
        )
    lacking = [*report["missing_keys"], *(row[0] for row in report["mismatched_keys"])]
    if lacking := sorted(key for key in lacking if not key.startswith("pooler.")):
        raise ValueError(
            f"In the checkpoint '{name}', {len(lacking)} of the encoder's weights are "
            f"missing or have the wrong shape, such as {lacking[0]}. Check that its "
            "weights are whole, and fit its config.json and your transformer_config."
        )
    for parameter in module.parameters():
        # Let go of the mapped file, which may be overwritten while this is in use.
        parameter.data = parameter.data.clone(memory_format=torch.contiguous_format)
    return module.eval()


def dump_module(module: Any) -> tuple[str, bytes]:
    """Its config as JSON, and its weights as safetensors."""
    values = trusted(json.loads(module.config.to_json_string(use_diff=False)))
    tensors = {
        name: tensor.detach().cpu().contiguous()
        for name, tensor in _tensors(module).items()
    }
    return json.dumps(values, sort_keys=True), safetensors.torch.save(tensors)


def restore_module(config: str, weights: bytes, overrides: Mapping[str, Any]) -> Any:
    from transformers.initialization import no_init_weights

    with reading("The saved transformer", "one of ours"):
        values, saved = dict(json.loads(config)), safetensors.torch.load(weights)
    settings = make_config(values, overrides, "The saved transformer's config")
    module_class, arguments = _module_class(settings)
    with no_init_weights():
        module = module_class(settings, **arguments)
    module.tie_weights()
    for name, tensor in _tensors(module).items():
        if name not in saved or saved[name].shape != tensor.shape:
            raise ValueError(
                f"The saved transformer has no weight {name} of shape "
                f"{tuple(tensor.shape)}. Load it with the transformer_config that it "
                "was trained with."
            )
        tensor.data = saved.pop(name)
    return module.eval()


def _tensors(module: Any) -> dict[str, torch.Tensor]:
    """Its state, with each tied weight under one name only."""
    state = module.state_dict()
    named = [*module.named_parameters(), *module.named_buffers()]
    return {name: tensor for name, tensor in named if name in state}


def _module_class(config: Any) -> tuple[Any, dict[str, bool]]:
    """The class, and the arguments that leave its pooler out."""
    from transformers import MODEL_FOR_TEXT_ENCODING_MAPPING, MODEL_MAPPING

    found: Any = MODEL_FOR_TEXT_ENCODING_MAPPING.get(type(config), None)
    if found is None and not config.is_encoder_decoder:
        found = MODEL_MAPPING.get(type(config), None)
    if isinstance(found, tuple):  # Funnel's: the first gives a vector for every piece
        found = found[0]
    if found is None or found.main_input_name != "input_ids":
        raise ValueError(
            f"A {config.model_type} model is not a text encoder. Use a checkpoint such "
            "as BERT, RoBERTa or T5."
        )
    has_pooler = "add_pooling_layer" in inspect.signature(found.__init__).parameters
    return found, {"add_pooling_layer": False} if has_pooler else {}


@contextmanager
def _silence() -> Iterator[None]:
    """A dropped head is expected, and missing weights get an error of their own."""
    from transformers.utils import logging

    verbosity = logging.get_verbosity()
    logging.set_verbosity_error()
    try:
        yield
    finally:
        logging.set_verbosity(verbosity)

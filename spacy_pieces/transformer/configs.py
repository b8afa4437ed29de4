"""Reads a Hugging Face model's config, without torch and without its own code."""

from collections.abc import Mapping
from pathlib import Path
from typing import Any

from ..checkpoints import checkpoint_folder
from ..files import read_json_object, reading

# With these, a config could have `transformers` fetch code or open other files.
_UNTRUSTED = ("attn_implementation", "experts_implementation", "transformers_weights")


def read_config(name: str | Path, revision: str, overrides: Mapping[str, Any]) -> Any:
    path = checkpoint_folder(name, revision, ["config.json"]) / "config.json"
    values = read_json_object(path)
    if "AutoModel" in (values.get("auto_map") or ()):
        raise ValueError(
            f"The checkpoint '{name}' needs its own model code, and spacy-pieces never "
            "runs remote code. Use an architecture that `transformers` has built in."
        )
    if values.get("quantization_config"):
        raise ValueError(f"'{name}' is quantized. Use the checkpoint it was made from.")
    return make_config(values, overrides, f"The config.json of '{name}'")


def trusted(values: Mapping[str, Any]) -> dict[str, Any]:
    return {
        key: trusted(value) if isinstance(value, dict) else value
        for key, value in values.items()
        if not key.startswith("_") and key not in _UNTRUSTED
    }


def make_config(
    values: Mapping[str, Any], overrides: Mapping[str, Any], source: str
) -> Any:
    """source: What to call the values in an error."""
    from transformers import CONFIG_MAPPING

    model_type = values.get("model_type")
    if not isinstance(model_type, str) or model_type not in CONFIG_MAPPING:
        raise ValueError(
            f"{source} gives the model_type {model_type!r}, which "
            "this release of `transformers` does not have. Upgrade it or use another "
            "checkpoint: spacy-pieces never runs remote code."
        )
    with reading(source, f"a {model_type} model's"):
        config = CONFIG_MAPPING[model_type].from_dict(trusted(values))
    for key, value in overrides.items():
        if not hasattr(config, key):
            raise ValueError(
                f"transformer_config sets '{key}', which a {model_type} model does not "
                "have. See its config.json for the names."
            )
        setattr(config, key, value)
    config.use_cache = False
    return config

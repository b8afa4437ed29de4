"""Opens a pipeline without running code that is stored with its weights."""

import os
import pickle
from pathlib import Path
from typing import Any

import spacy
from spacy.language import Language

# thinc calls `torch.load` with its default, which is to take tensors alone unless
# this variable is set.
_UNPICKLE_ALL = "TORCH_FORCE_NO_WEIGHTS_ONLY_LOAD"


def load_weights_only(folder: Path, source: str | Path) -> Language:
    """source: What to call the pipeline in an error."""
    setting = os.environ.pop(_UNPICKLE_ALL, None)
    try:
        return spacy.load(folder)
    except pickle.UnpicklingError:
        raise ValueError(
            f"'{source}' can't be converted: its weights are damaged, or hold a "
            "pickled object, which could run code. It was not unpickled. Get the "
            "pipeline again from a source that you trust."
        ) from None
    except Exception as error:
        raise ValueError(
            f"'{source}' can't be converted, because it doesn't load. Check that its "
            "files are whole and the packages it needs are installed, and pass its "
            f"own components with --code. The cause:\n{error}"
        ) from error
    finally:
        if setting is not None:
            os.environ[_UNPICKLE_ALL] = setting


def refuse_own_code(shim: Any) -> None:
    """spacy-transformers saves a tokenizer's files and options with the weights, and
    hands them to `transformers` on loading.
    """
    for name in ("config_cls", "tokenizer_cls", "model_cls"):
        setattr(shim, name, _BuiltIn(getattr(shim, name)))


class _BuiltIn:
    """An Auto class of `transformers` that picks only from the built-in classes."""

    def __init__(self, auto: Any) -> None:
        self._auto = auto

    def from_pretrained(self, path: str | Path, **options: Any) -> Any:
        if options.pop("trust_remote_code", False):
            raise ValueError(
                "The saved tokenizer asks to run its own code, and spacy-pieces never "
                "runs remote code."
            )
        return self._auto.from_pretrained(path, trust_remote_code=False, **options)

    def from_config(self, config: Any, **options: Any) -> Any:
        return self._auto.from_config(config, trust_remote_code=False, **options)

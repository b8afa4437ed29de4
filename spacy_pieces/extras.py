"""Optional dependencies, with errors that name the extra to install."""

import importlib
from typing import Any


def require(module: str, *, extra: str, needed_by: str) -> Any:
    """Import `module`, which the package's `extra` installs."""
    try:
        return importlib.import_module(module)
    except ModuleNotFoundError as error:
        raise ImportError(
            f"{needed_by} needs `{error.name}`, which comes with the `{extra}` extra, "
            f"spacy-pieces[{extra}]. In a clone, run: pip install '.[{extra}]'"
        ) from error

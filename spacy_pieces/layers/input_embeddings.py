"""Reads a checkpoint's input embeddings with numpy, and no other weight."""

import json
from collections.abc import Iterable
from pathlib import Path

import numpy as np
from numpy.typing import NDArray

from .weight_files import weight_files

# What the families of `transformers` call their table of pieces.
_LAYERS = (
    "word_embeddings",
    "tok_embeddings",
    "shared",
    "embed_tokens",
    "wte",
    "embed_in",
    "word_embedding",
)
# numpy has no bfloat16, which is the upper half of a float32.
_DTYPES = {"F64": "<f8", "F32": "<f4", "F16": "<f2", "BF16": "<u2"}


def read_input_embeddings(name: str | Path, revision: str) -> NDArray[np.float32]:
    """(n_rows, width). Of a checkpoint in shards, only one shard is downloaded."""
    (path,) = weight_files(name, revision, lambda keys: [_table_key(keys, name)])
    with path.open("rb") as file:
        header = json.loads(file.read(int.from_bytes(file.read(8), "little")))
        tensor = header[_table_key(header, name)]
        dtype, shape = tensor["dtype"], tensor["shape"]
        if dtype not in _DTYPES or len(shape) != 2:
            raise ValueError(
                f"The input embeddings of '{name}' are {dtype} of shape {shape}, not "
                "a matrix of floats. Use the checkpoint from before it was quantized."
            )
        start = tensor["data_offsets"][0]
        table = np.fromfile(file, _DTYPES[dtype], shape[0] * shape[1], offset=start)
    if dtype == "BF16":
        table = (table.astype(np.uint32) << 16).view(np.float32)
    return table.astype(np.float32, copy=False).reshape(shape)


def _table_key(keys: Iterable[str], name: str | Path) -> str:
    for layer in _LAYERS:
        if found := [key for key in keys if f".{key}".endswith(f".{layer}.weight")]:
            return min(found, key=len)
    raise ValueError(
        f"The checkpoint '{name}' has no input embeddings: none of its layers is "
        f"called {', '.join(_LAYERS)}. Name a text model."
    )

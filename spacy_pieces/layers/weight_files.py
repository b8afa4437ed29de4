"""Finds a checkpoint's safetensors files, whole or in shards, and no other kind."""

from collections.abc import Callable, Collection
from pathlib import Path

from ..checkpoints import checkpoint_folder
from ..files import read_json_object, refuse_lfs_pointer

_WHOLE = "model.safetensors"
_INDEX = "model.safetensors.index.json"


def weight_files(
    name: str | Path,
    revision: str,
    choose: Callable[[Collection[str]], Collection[str]] = list,
) -> list[Path]:
    """The files, downloaded and checked. They are all in one folder.

    choose: From the names of all the weights, those whose shards are needed.
    """
    folder = checkpoint_folder(name, revision, [_WHOLE, _INDEX])
    if (folder / _WHOLE).is_file():
        names = [_WHOLE]
    elif (folder / _INDEX).is_file():
        shards = _read_index(folder / _INDEX)
        names = sorted({shards[key] for key in choose(shards)})
        folder = checkpoint_folder(name, revision, names)
    else:
        raise FileNotFoundError(
            f"The checkpoint '{name}' has no {_WHOLE}. spacy-pieces never opens a "
            "pytorch_model.bin, because a pickle can run code. If the hub has a "
            'conversion in a pull request, set revision = "refs/pr/N". If you trust '
            "the checkpoint, convert it once with "
            "`AutoModel.from_pretrained(name).save_pretrained(folder)`."
        )
    return [_checked(folder / one) for one in names]


def _read_index(path: Path) -> dict[str, str]:
    """Each weight's shard. `transformers` would unpickle one with another suffix."""
    shards = read_json_object(path).get("weight_map")
    if not shards or not isinstance(shards, dict):
        raise ValueError(f"'{path}' lists no weights. Download it again.")
    for shard in map(str, shards.values()):
        if not shard.endswith(".safetensors") or Path(shard).name != shard:
            raise ValueError(
                f"'{path}' lists {shard}, which is not a safetensors file beside it. "
                "spacy-pieces opens no other kind of weights."
            )
    return shards


def _checked(path: Path) -> Path:
    from safetensors import SafetensorError, safe_open

    if not path.is_file():
        raise FileNotFoundError(f"The shard '{path}' is missing. Download it again.")
    refuse_lfs_pointer(path)
    try:
        safe_open(path, framework="numpy")
    except SafetensorError as error:
        raise ValueError(
            f"'{path}' is cut off or is not a safetensors file ({error}). "
            "Download it again."
        ) from None
    return path

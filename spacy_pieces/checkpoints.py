"""Finds a Hugging Face checkpoint's files, on the hub or in a folder."""

from collections.abc import Sequence
from pathlib import Path


def is_folder(name: str | Path) -> bool:
    return Path(name).expanduser().is_dir()


def checkpoint_folder(
    name: str | Path,
    revision: str,
    patterns: Sequence[str],
    ignored: Sequence[str] = (),
) -> Path:
    """A folder with the checkpoint's top-level files that match `patterns`."""
    path = Path(name).expanduser()
    if path.is_dir():
        return path
    if path.is_file():
        raise NotADirectoryError(
            f"'{name}' is a file. Give the checkpoint's folder, or use the loader "
            "for that kind of file, such as spacy-pieces.TokenizerJsonLoader.v1."
        )

    from huggingface_hub import errors, snapshot_download

    try:
        folder = snapshot_download(
            str(name),
            revision=revision,
            allow_patterns=list(patterns),
            ignore_patterns=["*/*", *ignored],
        )
    except errors.HFValidationError:
        problem = "is neither a folder nor a hub name. Check the path."
    except errors.GatedRepoError:
        problem = "is gated. Accept its terms on the hub, then run `hf auth login`."
    except errors.RevisionNotFoundError:
        problem = f"has no revision '{revision}'. Check the branch, tag or commit."
    except errors.RepositoryNotFoundError:
        problem = (
            "is not a folder, and was not found on the Hugging Face hub. Check the "
            "spelling of the name; for a private one, run `hf auth login`."
        )
    except Exception as error:  # the HTTP client's errors share no base with the hub's
        raise OSError(
            f"The checkpoint '{name}' (revision '{revision}') is not a folder, is not "
            "in the cache, and could not be downloaded from the Hugging Face hub. "
            "Check the spelling of the name, your network connection and "
            f"HF_HUB_OFFLINE, or give a local folder. ({type(error).__name__})"
        ) from error
    else:
        return Path(str(folder))
    raise OSError(f"The checkpoint '{name}' {problem}")

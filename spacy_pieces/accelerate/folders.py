"""Finds, copies and protects the folders of pipelines."""

import os
import shutil
from importlib.util import find_spec
from pathlib import Path

from spacy import util

from ..files import read_json_object

CONFIG = "config.cfg"
META = "meta.json"


def find_pipeline(source: str | Path) -> Path:
    """The folder with the config of an installed, packaged or saved pipeline."""
    if isinstance(source, str) and _is_installed_pipeline(source):
        folder = util.get_package_path(source)  # imports it, with its own components
    else:
        folder = Path(source).expanduser()
    if not folder.exists():
        raise FileNotFoundError(
            f"'{source}' is neither an installed pipeline nor a folder. "
            "Check the name, or install the pipeline."
        )
    if (folder / META).is_file() and not _is_pipeline(folder):
        meta = read_json_object(folder / META)
        folder /= f"{meta.get('lang')}_{meta.get('name')}-{meta.get('version')}"
    if not _is_pipeline(folder):
        raise ValueError(
            f"'{source}' is not a saved pipeline: it has no {CONFIG} beside a {META}. "
            "Give the folder that `spacy.load` takes, such as training/model-best."
        )
    return folder.resolve()


def _is_installed_pipeline(name: str) -> bool:
    """Any other package of that name must not hide a folder."""
    spec = find_spec(name) if name.isidentifier() and util.is_package(name) else None
    return bool(spec and spec.origin and Path(spec.origin).with_name(META).is_file())


def _is_pipeline(folder: Path) -> bool:
    return (folder / CONFIG).is_file() and (folder / META).is_file()


def check_destination(source: Path, out: Path, force: bool) -> None:
    """Refuse a destination whose writing could harm `source` or unrelated files."""
    if out.is_relative_to(source) or source.is_relative_to(out):
        raise ValueError(
            f"'{out}' overlaps the source, '{source}', which is never changed. "
            "Choose a folder outside it."
        )
    if not out.exists() or (out.is_dir() and not any(out.iterdir())):
        return
    if not _is_pipeline(out):
        raise FileExistsError(
            f"'{out}' exists and is not a pipeline, so it is never replaced. "
            "Choose another name."
        )
    if not force:
        raise FileExistsError(
            f"'{out}' exists. Choose another name, or pass --force to replace it."
        )


def copy_pipeline(source: Path, out: Path) -> None:
    """Copy contents alone: links and read-only modes would tie `out` to `source`."""
    for folder, _, names in os.walk(source, followlinks=True):
        target = out / Path(folder).relative_to(source)
        target.mkdir()
        for name in names:
            shutil.copyfile(Path(folder, name), target / name)

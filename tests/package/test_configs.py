"""Every shipped config builds its pipeline, and the docs' `ini` blocks resolve."""

import re

import pytest
import spacy
from spacy.schemas import ConfigSchemaInit, ConfigSchemaTraining
from spacy.util import load_config, load_config_from_str, load_model_from_config

from .pages import PAGES, ROOT, blocks, each


@each("path", sorted(ROOT.glob("configs/*")))
def test_a_shipped_config_builds_its_pipeline(path):
    if "spacy-curated-transformers." in path.read_text("utf-8"):
        pytest.importorskip("spacy_curated_transformers")
    config = load_config(path)
    nlp = load_model_from_config(config, auto_fill=True)
    assert nlp.pipe_names == config["nlp"]["pipeline"]
    nlp.config["paths"] |= {"train": "train.spacy", "dev": "dev.spacy"}
    filled = nlp.config.interpolate()
    spacy.registry.resolve(filled["training"], schema=ConfigSchemaTraining)
    spacy.registry.resolve(filled["initialize"], schema=ConfigSchemaInit)
    assert set(spacy.registry.resolve(filled["corpora"])) == {"train", "dev"}


def completed(fragment):
    """A part of a config, with the parent sections and the path that it leaves out."""
    names = [name.split(".") for name in re.findall(r"^\[(.*)\]$", fragment, re.M)]
    parents = [name[:end] for name in names for end in range(1, len(name))]
    missing = {".".join(name) for name in parents if name not in names}
    headers = "".join(f"[{name}]\n" for name in sorted(missing) if name[-1] != "*")
    text = f'[paths]\ntrain = "train.spacy"\n{headers}{fragment}'
    return load_config_from_str(text, interpolate=True)


def built(section):
    """What the outermost components and registered functions of `section` give."""
    if "factory" in section:
        yield spacy.blank("en").add_pipe(section.pop("factory"), config=section)
    elif any(key.startswith("@") for key in section):
        yield spacy.registry.resolve({"value": section})["value"]
    else:
        for value in section.values():
            yield from built(value) if isinstance(value, dict) else ()


@each("page", (page for page in PAGES if blocks(page, "ini")))
def test_ini_blocks_resolve(page):
    for fragment in blocks(page, "ini"):
        assert list(built(completed(fragment))), fragment

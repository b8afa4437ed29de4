"""What spaCy loads from the package at every start."""

import subprocess
import sys
from importlib.metadata import distribution

import pytest
import spacy

ENTRY_POINTS = distribution("spacy-pieces").entry_points
REGISTERED = [point for point in ENTRY_POINTS if point.name.endswith(".v1")]


@pytest.mark.parametrize("point", REGISTERED, ids=lambda point: point.name)
def test_every_name_resolves(point):
    registry = point.group.partition("_")[2]
    assert spacy.registry.get(registry, point.name) is point.load()


def test_entry_points_import_no_heavy_library():
    code = """
import sys
from importlib.metadata import distribution
import spacy
before = set(sys.modules)
for point in distribution("spacy-pieces").entry_points:
    point.load()
print(*{name.partition(".")[0] for name in set(sys.modules) - before})
"""
    imported = subprocess.check_output([sys.executable, "-c", code], text=True).split()
    heavy = {"tokenizers", "transformers", "sentencepiece", "huggingface_hub", "torch"}
    heavy |= {"pyarrow", "pandas", "dask", "distributed", "pypinyin", "safetensors"}
    assert "spacy_pieces" in imported
    assert heavy.isdisjoint(imported)

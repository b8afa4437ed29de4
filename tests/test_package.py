"""The package as a whole: its entry points, its imports and its docs."""

import ast
import re
import subprocess
import sys
from graphlib import TopologicalSorter
from importlib.metadata import distribution
from importlib.util import resolve_name
from pathlib import Path

import pytest
import spacy

ROOT = Path(__file__).parent.parent
PAGES = [ROOT / "README.md", *sorted(ROOT.glob("docs/*.md"))]
ENTRY_POINTS = distribution("spacy-pieces").entry_points
REGISTERED = [point for point in ENTRY_POINTS if point.name.endswith(".v1")]


@pytest.mark.parametrize("point", REGISTERED, ids=lambda point: point.name)
def test_every_name_resolves_and_is_documented(point):
    registry = point.group.partition("_")[2]
    assert spacy.registry.get(registry, point.name) is point.load()
    short_name = point.name.removeprefix("spacy-pieces.")
    assert any(short_name in page.read_text("utf-8") for page in PAGES)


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


def test_imports_run_one_way():
    """Between the package's parts, including imports inside functions."""
    needs = {}
    for path in ROOT.glob("spacy_pieces/**/*.py"):
        names = path.relative_to(ROOT).with_suffix("").parts
        part = needs.setdefault(names[1], set())
        for node in ast.walk(ast.parse(path.read_bytes())):
            if isinstance(node, ast.ImportFrom) and node.level:
                relative = "." * node.level + (node.module or "")
                module = resolve_name(relative, ".".join(names[:-1]))
                part |= {f"{module}.{name.name}".split(".")[1] for name in node.names}
        part.discard(names[1])
    order = list(TopologicalSorter(needs).static_order())  # raises on a cycle
    assert order.index("vocabularies") < order.index("encoders")
    assert not any("cli" in parts for parts in needs.values())


@pytest.mark.parametrize("page", PAGES, ids=lambda page: page.name)
def test_links_in_the_docs_lead_somewhere(page):
    for target in re.findall(r"\]\((?!http)([^)#]+)", page.read_text("utf-8")):
        assert (page.parent / target).exists()


def examples(page):
    return re.findall(r"^```python\n(.*?)^```", page.read_text("utf-8"), re.M | re.S)


@pytest.mark.parametrize("page", list(filter(examples, PAGES)), ids=lambda p: p.name)
def test_examples_in_the_docs_run(page, tmp_path):
    script = tmp_path / "example.py"
    script.write_text("\n".join(examples(page)), "utf-8")
    result = subprocess.run([sys.executable, script], cwd=tmp_path, capture_output=True)
    assert result.returncode == 0, result.stderr.decode()

"""Imports run one way. Those inside functions, and those for types, count too."""

import ast
from graphlib import TopologicalSorter
from importlib.util import resolve_name

import pytest

from .pages import ROOT

PACKAGE = "spacy_pieces"
FILES = {
    ".".join(path.relative_to(ROOT).with_suffix("").parts).removesuffix(
        ".__init__"
    ): path
    for path in ROOT.glob(f"{PACKAGE}/**/*.py")
}


def imported_by(path):
    """The full name of each module that a file imports."""
    package = ".".join(path.relative_to(ROOT).parent.parts)
    for node in ast.walk(ast.parse(path.read_bytes())):
        if isinstance(node, ast.Import):
            yield from (alias.name for alias in node.names)
        elif isinstance(node, ast.ImportFrom):
            source = resolve_name("." * node.level + (node.module or ""), package)
            for alias in node.names:
                name = f"{source}.{alias.name}"
                yield name if name in FILES else source
        elif isinstance(node, ast.Call) and ast.unparse(node.func) == "require":
            yield ast.unparse(node.args[0]).strip("'")


def part_of(module):
    """A folder or file at the top of the package, or else a library's name."""
    return module.removeprefix(f"{PACKAGE}.").partition(".")[0]


MODULES = {module: set(imported_by(path)) for module, path in FILES.items()}
PARTS = {part_of(module): set() for module in MODULES}
for module, imported in MODULES.items():
    PARTS[part_of(module)] |= set(map(part_of, imported)) - {part_of(module)}


def reached_from(part):
    """All that a part imports, directly or through other parts."""
    reached, waiting = set(), [part]
    while waiting:
        new = PARTS.get(waiting.pop(), set()) - reached
        reached |= new
        waiting += new
    return reached


@pytest.mark.parametrize("graph", [PARTS, MODULES], ids=["parts", "modules"])
def test_there_is_no_cycle(graph):
    TopologicalSorter(graph).prepare()  # raises, naming the cycle


@pytest.mark.parametrize(
    ("part", "strangers"),
    [
        ("corpora", {"vocabularies", "tokenizers", "transformers", "sentencepiece"}),
        ("vocabularies", {"encoders", "loaders", "corpora"}),
        ("encoders", {"loaders", "arrays", "pipeline", "layers", "corpora"}),
        ("layers", {"transformer"}),
    ],
)
def test_a_part_knows_nothing_of_those_beside_and_over_it(part, strangers):
    assert part in PARTS
    assert not strangers & reached_from(part)


@pytest.mark.parametrize(
    ("name", "users"),
    [
        ("cli", set()),
        ("display", {"cli"}),
        ("jobs", {"cli", "display"}),
        # `arrays` asks for it only with tensors="torch".
        ("torch", {"transformer", "curated", "accelerate", "arrays"}),
    ],
)
def test_only_some_parts_import(name, users):
    assert {part for part, imported in PARTS.items() if name in imported} <= users

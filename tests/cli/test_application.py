import io
import subprocess
import sys

import pytest

from spacy_pieces.jobs import corpus_stats

from .samples import error_of

START = """
import sys
import spacy.cli
from typer.main import get_command

get_command(spacy.cli.app)
before = {name.split(".")[0] for name in sys.modules}
spacy.registry.cli.get("spacy-pieces")
print(*get_command(spacy.cli.app).commands["pieces"].commands)
new = {name.split(".")[0] for name in sys.modules} - before
print(*new - {*sys.stdlib_module_names})
"""


def test_commands_are_registered_and_import_no_library():
    printed = subprocess.check_output([sys.executable, "-c", START], text=True)
    commands, libraries = (set(line.split()) for line in printed.splitlines())
    assert commands >= {
        "show",
        "stats",
        "encode",
        "decode",
        "init-config",
        "accelerate",
        "train",
        "edit",
    }
    assert libraries == {"spacy_pieces"}


@pytest.mark.parametrize(
    ("module", "extra", "arguments"),
    [("pyarrow", "parquet", ["a.parquet"]), ("distributed", "dask", ["--scheduler=a"])],
)
def test_missing_extra_is_named(vocab, corpus, monkeypatch, module, extra, arguments):
    monkeypatch.chdir(corpus.parent)
    monkeypatch.setitem(sys.modules, module, None)
    assert f"spacy-pieces[{extra}]" in error_of("encode", vocab, corpus, *arguments)


@pytest.mark.parametrize("terminal", [True, False])
def test_progress_shows_only_on_a_terminal(vocab, corpus, monkeypatch, terminal):
    stream = io.StringIO()
    stream.isatty = lambda: terminal
    monkeypatch.setattr(sys, "stderr", stream)
    corpus_stats(vocab, corpus, progress=True)
    assert ("%|" in stream.getvalue()) == terminal

"""The docs' examples run. Those marked `py` need the reader's files, and don't."""

import re
import shlex
import shutil
import subprocess
import sys

import pytest
from spacy.cli import app as spacy_app
from typer.main import get_command
from typer.testing import CliRunner

from spacy_pieces.cli import app

from .pages import PAGES, ROOT, blocks, each

QUICKSTART = ROOT / "docs/quickstart.md"
OTHER_PAGES = [page for page in PAGES if page != QUICKSTART]


@pytest.fixture(autouse=True)
def scratch(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)


def commands(page):
    """The words of each shell command, with `python -m spacy` as `spacy`."""
    lines = "".join(blocks(page, "sh")).replace("\\\n", "").splitlines()
    lines += re.findall(r"^\$ (.*)", "".join(blocks(page, "console")), re.M)
    return [
        shlex.split(line.replace("python -m spacy ", "spacy "), comments=True)
        for line in lines
    ]


def pieces_commands(page):
    return [words for words in commands(page) if words[:2] == ["spacy", "pieces"]]


def run_spacy(words):
    result = CliRunner().invoke(spacy_app, words[1:], catch_exceptions=False)
    assert result.exit_code == 0, f"{shlex.join(words)}\n{result.output}"


def run_python_blocks(page, folder):
    script = folder / "example.py"
    script.write_text("\n".join(blocks(page, "python")), "utf-8")
    result = subprocess.run([sys.executable, script], capture_output=True)
    assert result.returncode == 0, result.stderr.decode()


@each("page", (page for page in OTHER_PAGES if blocks(page, "python")))
def test_python_blocks_run(page, tmp_path):
    run_python_blocks(page, tmp_path)


@each("page", filter(pieces_commands, OTHER_PAGES))
def test_commands_run(page, tmp_path):
    text = (ROOT / "samples/texts.txt").read_text("utf-8")
    (tmp_path / "corpus").mkdir()
    for name in ("corpus.txt", "corpus/texts.txt", "notes.txt", "ewt.txt"):
        (tmp_path / name).write_text(text, "utf-8")
    (tmp_path / "reviews.csv").write_text("text,stars\nTokenizers disagree.,2\n")
    for words in pieces_commands(page):
        if words[2] == "accelerate":
            # It needs a trained transformer, so it is only parsed.
            get_command(app).commands["accelerate"].make_context(None, words[3:])
        else:
            run_spacy(words)


def test_the_quick_start_runs_after_its_install_step(tmp_path):
    shutil.copytree(ROOT / "samples", tmp_path / "samples")
    steps = commands(QUICKSTART)
    for words in steps[steps.index(["pip", "install", "."]) + 1 :]:
        if words[0] == "spacy":
            run_spacy(words)
        else:
            subprocess.check_call(words)
    run_python_blocks(QUICKSTART, tmp_path)

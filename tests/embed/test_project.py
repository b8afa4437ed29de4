"""The workflows' own commands, run in this process to save a start-up for each."""

import json
import runpy
import shlex
import shutil
import subprocess
import sys

import pytest
import spacy
from spacy.cli import app
from typer.testing import CliRunner
from weasel.util import load_project_config, parse_config_overrides

import spacy_pieces.cli  # noqa: F401  (adds `spacy pieces`)
from spacy_pieces import declare_requirements

from ..python_checkpoints import japanese_bert
from ..transformer.tiny import save_checkpoint
from .tiny import ROOT, encoder_block, hub_loader


@pytest.fixture
def project(tmp_path, monkeypatch):
    shutil.copy(ROOT / "project.yml", tmp_path)
    for folder in ("configs", "samples", "scripts"):
        shutil.copytree(ROOT / folder, tmp_path / folder)
    monkeypatch.chdir(tmp_path)
    return tmp_path


def commands(project, workflow, overrides):
    config = load_project_config(project, overrides=overrides)
    scripts = {command["name"]: command["script"] for command in config["commands"]}
    lines = [line for name in config["workflows"][workflow] for line in scripts[name]]
    return list(map(shlex.split, lines))


def test_default_workflow_prints_three_families(project, monkeypatch, capsys):
    assert next(iter(load_project_config(project)["workflows"])) == "all"
    ((_, *arguments),) = commands(project, "all", {})
    monkeypatch.setattr("sys.argv", arguments)
    runpy.run_path(arguments[0], run_name="__main__")
    printed = capsys.readouterr().out
    assert all(pieces in printed for pieces in ("railing ##s", "Ġ12", "▁всю"))


@pytest.mark.parametrize(
    ("workflow", "kind", "extras"),
    [("quick", "cpu", ""), ("quick-transformer", "transformer", "[transformer]")],
)
def test_quick_workflow_trains_scores_and_packages(project, workflow, kind, extras):
    overrides = {"vars.checkpoint": save_checkpoint(project / "a checkpoint")}
    (outer,) = commands(project, workflow, overrides)
    assert outer[3:7] == ["project", "run", kind, "."]
    overrides = {**parse_config_overrides(outer[7:]), "vars.epochs": 2}
    for command in commands(project, kind, overrides):
        # Building the wheel itself would download setuptools.
        arguments = ["none" if word == "wheel" else word for word in command[3:]]
        result = CliRunner().invoke(app, arguments, catch_exceptions=False)
        assert result.exit_code == 0, result.output
    scores = json.loads((project / f"metrics/en_sample-{kind}.json").read_text())
    assert scores["pos_acc"] > 0
    meta = json.loads(next(project.glob("packages/*/meta.json")).read_text())
    # spaCy's setup.py looks for the package under this name.
    assert list(project.glob(f"packages/*/{meta['lang']}_{meta['name']}/__init__.py"))
    (ours,) = [line for line in meta["requirements"] if "pieces" in line]
    assert ours.startswith(f"spacy-pieces{extras}>=")


def test_requirements_keep_the_users_and_replace_ours():
    nlp = spacy.blank("en")
    pinyin = {
        "@architectures": "spacy-pieces.PinyinEncoder.v1",
        "encoder": {"@architectures": "spacy-pieces.PieceEncoder.v1"},
    }
    nlp.add_pipe("pieces", config={"model": pinyin})
    nlp.meta["requirements"] = ["Spacy_Pieces>=0.0.1", "spacy-pieces-plus"]
    theirs, ours = declare_requirements(declare_requirements(nlp)).meta["requirements"]
    assert theirs == "spacy-pieces-plus"
    assert ours.startswith("spacy-pieces[zh]>=")


@pytest.mark.parametrize(("words", "extras"), [("mecab", "[ja]"), ("basic", "")])
def test_a_vocabulary_that_uses_mecab_needs_the_ja_extra(tmp_path, words, extras):
    japanese_bert(tmp_path, words=words)
    nlp = spacy.blank("xx")
    nlp.add_pipe("pieces", config={"model": encoder_block(hub_loader(str(tmp_path)))})
    nlp.initialize()
    (ours,) = declare_requirements(nlp).meta["requirements"]
    assert ours.startswith(f"spacy-pieces{extras}>=")


def test_base_install_configures_and_trains_without_torch(project):
    folder = save_checkpoint(project / "checkpoint")
    code = f"""
import importlib.metadata, sys
sys.modules["torch"] = None
# Two of spaCy's other plugins import torch as soon as it starts.
installed = list(importlib.metadata.distributions())
importlib.metadata.distributions = lambda **_: [
    found for found in installed if not found.name.endswith("transformers")
    or found.name == "transformers"
]
import spacy
from spacy.training import Example
from spacy_pieces.configuring import make_config

make_config({folder!r}, kind="transformer", gpu=True)
config = make_config({folder!r}, kind="embed", pipeline=["tagger"])
nlp = spacy.util.load_model_from_config(config)
examples = [Example.from_dict(nlp.make_doc("a cat"), dict(tags=["D", "N"]))]
nlp.initialize(lambda: examples)
for _ in range(10):
    nlp.update(examples)
print(*[token.tag_ for token in nlp("a cat")])
"""
    result = subprocess.run(
        [sys.executable, "-c", code], capture_output=True, text=True
    )
    assert result.stdout == "D N\n", result.stderr

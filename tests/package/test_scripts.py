"""The scripts' choice of a Python."""

import os
import subprocess
from configparser import ConfigParser

import pytest
from packaging.specifiers import SpecifierSet

from .pages import ROOT


def fake_python(path, version):
    path.parent.mkdir(parents=True, exist_ok=True)
    path.write_text(f"#!/bin/sh\necho Python {version}\n")
    path.chmod(0o755)
    return str(path)


def make_venv(folder, version):
    python = fake_python(folder / "python", version)
    settings = {**os.environ, "PYTHON": python, "VENV": str(folder / "venv")}
    command = ["sh", ROOT / "scripts/make_venv.sh"]
    return subprocess.run(command, env=settings, capture_output=True, text=True)


@pytest.mark.parametrize("version", [f"3.{minor}.1" for minor in range(9, 18)])
def test_they_take_the_pythons_that_the_package_does(tmp_path, version):
    (setup := ConfigParser()).read(ROOT / "setup.cfg")
    supported = version in SpecifierSet(setup["options"]["python_requires"])
    result = make_venv(tmp_path, version)
    assert (result.returncode == 0) == supported
    assert ("needs Python" in result.stderr) != supported


def test_they_refuse_an_environment_from_another_python(tmp_path):
    fake_python(tmp_path / "venv/bin/python", "3.11.7")
    assert make_venv(tmp_path, "3.11.9").returncode == 0
    assert "not made with Python 3.12" in make_venv(tmp_path, "3.12.1").stderr

#!/bin/sh
# Installs the base package into a virtual environment and runs a workflow of
# project.yml, by default `all`. VENV and PYTHON choose the folder and the Python.
set -eu
cd "$(dirname "$0")/.."
VENV="${VENV:-.venv}"
"${PYTHON:-python3}" -m venv "$VENV"
"$VENV/bin/python" -m pip install --quiet --editable .
exec "$VENV/bin/python" -m spacy project run "${1:-all}"

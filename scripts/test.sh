#!/bin/sh
# Installs the package with every extra into a virtual environment and runs the
# tests. Arguments go to pytest. VENV and PYTHON choose the folder and the Python.
set -eu
cd "$(dirname "$0")/.."
VENV="${VENV:-.venv}"
"${PYTHON:-python3}" -m venv "$VENV"
"$VENV/bin/python" -m pip install --quiet torch==2.13.0
"$VENV/bin/python" -m pip install --quiet --editable ".[dev]"
exec "$VENV/bin/python" -m pytest "$@"

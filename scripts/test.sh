#!/bin/sh
# Installs the package with every extra into a virtual environment and runs the
# tests. Arguments go to pytest. VENV and PYTHON choose the folder and the Python.
set -eu
cd "$(dirname "$0")/.."
. scripts/make_venv.sh
echo "Installing into $VENV" >&2
# The torch that the docs' figures are from. It has no build for Python 3.15.
"$VENV/bin/python" -m pip install --quiet 'torch==2.13.0; python_version < "3.15"'
"$VENV/bin/python" -m pip install --quiet --editable ".[dev]"
exec "$VENV/bin/python" -m pytest "$@"

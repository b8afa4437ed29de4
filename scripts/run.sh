#!/bin/sh
# Installs the base package into a virtual environment and runs a workflow of
# project.yml, by default `all`. VENV and PYTHON choose the folder and the Python.
set -eu
cd "$(dirname "$0")/.."
. scripts/make_venv.sh
echo "Installing into $VENV" >&2
"$VENV/bin/python" -m pip install --quiet --editable . build  # for wheels
exec "$VENV/bin/python" -m spacy project run "${1:-all}"

#!/bin/sh
# Runs the tests on the oldest Python and the oldest dependencies that setup.cfg and
# pyproject.toml allow. It needs uv. Arguments go to pytest, and VENV chooses the folder.
set -eu
cd "$(dirname "$0")/.."
VENV="${VENV:-.venv-oldest}"
uv venv --quiet --clear --python 3.11 "$VENV"
grep -o 'setuptools>=[0-9.]*' pyproject.toml | tr '>' '=' >"$VENV/build.txt"
uv pip install --quiet --python "$VENV" --resolution lowest-direct \
    --build-constraints "$VENV/build.txt" --editable ".[dev]"
exec "$VENV/bin/python" -m pytest "$@"

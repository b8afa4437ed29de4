#!/bin/sh
# Runs the tests on the oldest Python and the oldest dependencies that setup.cfg and
# pyproject.toml allow. It needs uv. Arguments go to pytest, and VENV chooses the folder.
set -eu
cd "$(dirname "$0")/.."
VENV="${VENV:-.venv-oldest}"
uv venv --quiet --clear --python 3.11 "$VENV"
# Each `name>=1.2` as `name==1.2.*`, or the resolver would quietly go higher at a conflict.
pins="$VENV/oldest.txt"
grep -ohE '[][A-Za-z0-9-]+>=[0-9.]+' setup.cfg pyproject.toml |
    sed 's/\[.*\]//; s/>/=/; s/$/.*/' >"$pins"
uv pip install --quiet --python "$VENV" --resolution lowest-direct \
    --constraints "$pins" --build-constraints "$pins" --editable ".[dev]"
exec "$VENV/bin/python" -m pytest "$@"

# Sourced by run.sh and test.sh, in the clone's root. Makes the virtual environment
# VENV (.venv) with PYTHON (the one that it already has, or else python3).
VENV="${VENV:-.venv}"
if [ -x "$VENV/bin/pip" ]; then
    PYTHON="${PYTHON:-$VENV/bin/python}"
else
    PYTHON="${PYTHON:-python3}"
fi

version="$("$PYTHON" -V 2>&1 | grep -o '^Python [0-9]*\.[0-9]*' || echo "not found")"
case "$version" in
"Python 3.11" | "Python 3.12" | "Python 3.13" | "Python 3.14" | "Python 3.15") ;;
*)
    echo "spacy-pieces needs Python 3.11 to 3.15, but $PYTHON is $version." >&2
    echo "Choose another, as in: PYTHON=python3.13 sh $0" >&2
    exit 1
    ;;
esac

# Over an older environment, `venv` would keep that one's interpreter.
if [ -x "$VENV/bin/python" ] && ! "$VENV/bin/python" -V | grep -qF "$version."; then
    echo "$VENV was not made with $version. Delete it, or set VENV to another folder." >&2
    exit 1
fi
[ -x "$VENV/bin/pip" ] || "$PYTHON" -m venv "$VENV"

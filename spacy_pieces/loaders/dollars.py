"""Undoes what spaCy's config does to `$`: it doubles at every save and load."""

import re
from typing import Any


def undouble(value: Any) -> Any:
    """Halve each run of `$` until its length is odd, in a string or a list."""
    if isinstance(value, list | tuple):
        return [undouble(item) for item in value]
    if not isinstance(value, str) or "$$" not in value:
        return value
    return re.sub(r"\$+", lambda run: "$" * _odd_part(len(run[0])), value)


def _odd_part(number: int) -> int:
    return number // (number & -number)

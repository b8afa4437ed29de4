"""A cache for functions of a word, as quick to ask as a dict."""

from collections.abc import Callable

MAX_ENTRIES = 2**17
_LONGEST_KEY = 64


class Memo(dict):
    """A function's results for short strings. It starts afresh when it is full."""

    def __init__(self, function: Callable[[str], object]) -> None:
        self._function = function

    def __missing__(self, key: str) -> object:
        value = self._function(key)
        if len(key) <= _LONGEST_KEY:
            if len(self) >= MAX_ENTRIES:
                self.clear()
            self[key] = value
        return value

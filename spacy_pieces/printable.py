"""Makes users' text safe to show: no character in it steers a terminal or a page."""

import re

# Controls, line and paragraph separators, direction overrides, lone surrogates.
_STEERING = re.compile(
    "[\x00-\x1f\x7f-\x9f\u2028-\u202e\u2066-\u2069\u200e\u200f\u061c\ud800-\udfff]"
)


def printable(text: str) -> str:
    r"""`text`, with such characters spelled as in Python: `\n`, `\x1b`."""
    return _STEERING.sub(lambda match: ascii(match[0])[1:-1], text)

"""The stamp on every encoded row: the format's version and the vocabulary's digest.

It is a column, so that it outlives a trip through pandas or `datasets`.
"""

import hashlib
import json

from ..versions import newer_format
from ..vocabularies import Vocabulary

FORMAT_VERSION = 1
STAMP_COLUMN = "encoded_with"
OTHER_VOCABULARY = "this was encoded with another vocabulary. Decode it with that one."


def stamp_of(vocabulary: Vocabulary) -> str:
    digest = hashlib.sha256(json.dumps(list(vocabulary.pieces)).encode())
    return f"v{FORMAT_VERSION}:{digest.hexdigest()[:12]}"


def check_stamp(found: object, expected: str) -> None:
    """Rows that another program wrote have no stamp, and pass."""
    if found in (expected, None, ""):
        return
    version = str(found).partition(":")[0].removeprefix("v")
    if version.isdecimal() and int(version) > FORMAT_VERSION:
        raise newer_format("this", int(version))
    raise ValueError(OTHER_VOCABULARY)

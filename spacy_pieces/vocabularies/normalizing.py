"""Unicode normalisation that keeps track of where characters came from."""

import unicodedata
from collections.abc import Iterator
from typing import Literal

Form = Literal["NFC", "NFD", "NFKC", "NFKD"]

# Unicode's stream-safe format allows 30 marks in a row; more would cost
# quadratic time.
_LONGEST_CLUSTER = 32


def clusters(text: str, form: Form) -> Iterator[tuple[int, int]]:
    """Spans of the shortest stretches that can be normalised one by one."""
    normalize = unicodedata.normalize
    start = 0
    for position in range(1, len(text)):
        cluster, character = text[start:position], text[position]
        alone = normalize(form, character)
        joins = unicodedata.combining(alone[0]) or (
            normalize(form, cluster + character) != normalize(form, cluster) + alone
        )
        if not joins or cluster.isspace() or len(cluster) >= _LONGEST_CLUSTER:
            yield start, position
            start = position
    if text:
        yield start, len(text)

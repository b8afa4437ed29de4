"""Finds pieces in their text, for tokenizers that give no offsets."""

import unicodedata
from collections.abc import Sequence
from functools import lru_cache

# How far ahead a piece is sought, past characters that the tokenizer dropped or
# that an unknown piece stands for.
_REACH = 256


@lru_cache(maxsize=2**16)
def _fold_character(character: str) -> str:
    """What is left of a character under any normaliser."""
    decomposed = unicodedata.normalize("NFKD", character).casefold()
    return "".join(
        part
        for part in unicodedata.normalize("NFKD", decomposed)
        if not part.isspace() and unicodedata.category(part) not in ("Mn", "Cc", "Cf")
    )


def locate(text: str, spellings: Sequence[str | None]) -> list[tuple[int, int]]:
    """The span of each spelling in `text`. None is a piece of unknown spelling."""
    parts = list(map(_fold_character, text))
    folded = "".join(parts)
    origins = [index for index, part in enumerate(parts) for _ in part]
    origins.append(len(text))
    targets = [
        None if spelling is None else "".join(map(_fold_character, spelling))
        for spelling in spellings
    ]

    spans = []
    cursor = reached = 0
    for index, target in enumerate(targets):
        if target is None:
            first = cursor
            cursor = _end_of_unknown(
                folded, origins, cursor, targets[index + 1 : index + 2]
            )
        else:
            first = folded.find(target, cursor, cursor + len(target) + _REACH)
            first, cursor = (
                (cursor, cursor) if first < 0 else (first, first + len(target))
            )
        if cursor > first:
            start, reached = origins[first], origins[cursor - 1] + 1
            while reached < len(text) and _is_mark(text[reached]):
                reached += 1
        elif spellings[index] and spans:  # a mark, which lies in the piece before
            start = max(spans[-1][0], reached - 1)
        else:
            start = reached = origins[first]
        spans.append((start, reached))
    return spans


def _is_mark(character: str) -> bool:
    return unicodedata.category(unicodedata.normalize("NFKD", character)[0]) == "Mn"


def _end_of_unknown(
    folded: str, origins: list[int], start: int, following: list[str | None]
) -> int:
    """An unknown piece ends at the next piece, or else at the next gap."""
    limit = min(start + _REACH, len(folded))
    if following and following[0]:
        found = folded.find(following[0], start + 1, limit + len(following[0]))
        if found >= 0:
            return found
    end = min(start + 1, limit)
    while end < limit and origins[end] - origins[end - 1] <= 1:
        end += 1
    return end

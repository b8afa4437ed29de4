"""Finds pieces in their text, for tokenizers that give no offsets."""

import unicodedata
from collections.abc import Sequence
from functools import lru_cache
from itertools import accumulate, compress, count, pairwise
from typing import Any

from .memo import Memo

Span = tuple[int, int]

# How far ahead a piece is sought, past characters that the tokenizer rewrote or
# that an unknown piece stands for.
_REACH = 256
_DROPPABLE = ("Mn", "Cc", "Cf", "Co", "Cn")

#: Stands for the spelling of a piece that is a later byte of the same character.
SAME_CHARACTER = "\ud800"


def _fold_character(character: str) -> str:
    """One form for all that case and Unicode normalisers make of a character."""
    decomposed = unicodedata.normalize("NFKD", character).casefold()
    return " " if character.isspace() else unicodedata.normalize("NFKD", decomposed)


def _normalize_character(character: str) -> str:
    """Its NFKC form, if that is one character."""
    normalized = unicodedata.normalize("NFKC", character)
    return normalized if len(normalized) == 1 else character


_usual_form = Memo(_normalize_character).__getitem__
_fold_each = Memo(_fold_character).__getitem__
_fold = Memo(lambda spelling: "".join(map(_fold_each, spelling))).__getitem__


@lru_cache(maxsize=2**12)
def _is_droppable(character: str) -> bool:
    return character in " \ufffd" or unicodedata.category(character) in _DROPPABLE


def locate(text: str, spellings: Sequence[str | None]) -> list[Span]:
    """The span of each spelling in `text`. None is a piece of unknown spelling."""
    return _locate_verbatim(text, spellings) or _locate_folded(text, spellings)


def _locate_verbatim(text: str, spellings: Any) -> list[Span] | None:
    """The usual case, with no step for each piece: they spell the text itself,
    character for character, but for its spaces.
    """
    if not all(spellings):
        return None
    joined, ink = "".join(spellings), text.replace(" ", "")
    same = joined == ink or joined == "".join(map(_usual_form, ink))
    if not same or " " in joined or not joined.isprintable():  # no other whitespace
        return None
    spans = pairwise(accumulate(map(len, spellings), initial=0))
    if len(ink) == len(text):
        return list(spans)
    places = list(compress(count(), map(" ".__ne__, text)))
    return [(places[start], places[end - 1] + 1) for start, end in spans]


def _locate_folded(text: str, spellings: Sequence[str | None]) -> list[Span]:
    parts = list(map(_fold_each, text))
    folded = "".join(parts)
    origins = [index for index, part in enumerate(parts) for _ in part]
    origins.append(len(text))

    spans: list[Span] = []
    end = 0
    for spelling in spellings:
        if spelling and folded.startswith(target := _fold(spelling), end):
            start = end
            end += len(target)
        elif spelling == SAME_CHARACTER:
            spans.append(spans[-1])
            continue
        elif spelling:
            start, end = _seek(folded, target, end)
        elif spelling is None:
            following = spellings[len(spans) + 1 : len(spans) + 2]
            start, end = _seek_unknown(folded, end, following[0] if following else "")
        else:  # a word-start mark, which lies just before its word
            start = end = _skip_spaces(folded, end)
        first = origins[start]
        spans.append((first, origins[end - 1] + 1 if end > start else first))
    return spans


def _skip_spaces(folded: str, position: int) -> int:
    while folded.startswith(" ", position):
        position += 1
    return position


def _seek(folded: str, target: str, cursor: int) -> Span:
    """Where `target` is, if not right at the cursor. Empty if it is nowhere near."""
    if folded.startswith(target, cursor + 1) and folded[cursor] == " ":
        return cursor + 1, cursor + 1 + len(target)
    matched = _match_around_dropped(folded, target, cursor)
    if matched:
        return matched[0], matched[-1] + 1
    if matched is not None:  # marks that the normaliser moved, in the piece before
        return max(cursor - 1, 0), cursor
    start = folded.find(target, cursor, cursor + len(target) + _REACH)
    if start >= 0:
        return start, start + len(target)
    cursor = _skip_spaces(folded, cursor)
    return cursor, cursor


def _match_around_dropped(folded: str, target: str, cursor: int) -> list[int] | None:
    """The positions of the target's characters, if only droppable ones differ."""
    matched = []
    for character in target:
        position = cursor
        # Only a solid character may lie far ahead, which keeps the time linear.
        optional = _is_droppable(character)
        limit = min(cursor + _REACH, len(folded)) if optional else len(folded)
        while (
            position < limit
            and folded[position] != character
            and _is_droppable(folded[position])
        ):
            position += 1
        if folded.startswith(character, position):
            matched.append(position)
            cursor = position + 1
        elif not optional:
            return None
    return matched


def _seek_unknown(folded: str, cursor: int, following: str | None) -> Span:
    """An unknown piece ends at the next piece, or else at the next space."""
    start = _skip_spaces(folded, cursor)
    found = folded.find(_fold(following), start + 1) if following else -1
    end = len(folded) if found < 0 else found
    space = folded.find(" ", start, end)
    return start, end if space < 0 else space

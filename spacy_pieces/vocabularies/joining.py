"""Turns ids into text as a `tokenizers` decoder does, asking it once for each id."""

from collections.abc import Callable, Sequence
from functools import cache
from typing import Any

_KEPT_BYTES = [*range(0x21, 0x7F), *range(0xA1, 0xAD), *range(0xAE, 0x100)]
_MOVED_BYTES = [byte for byte in range(256) if byte not in _KEPT_BYTES]
# Byte-level pieces spell the bytes that do not print with the characters from 256 on.
_TO_LATIN_1 = dict(enumerate(_MOVED_BYTES, start=256))
_ALPHABET = frozenset(map(chr, [*_KEPT_BYTES, *_TO_LATIN_1]))


def joiner(decoder: Any, pieces: Sequence[str]) -> Callable[[list[int]], str]:
    def by_decoder(ids: list[int]) -> str:
        chosen = [pieces[id_] for id_ in ids]
        return str(decoder.decode(chosen)) if decoder else " ".join(chosen)

    kind = type(decoder).__name__
    if kind == "ByteLevel":
        spelt = list(map(as_bytes, pieces))
        return lambda ids: b"".join([spelt[id_] for id_ in ids]).decode(
            errors="replace"
        )
    if kind in ("WordPiece", "Metaspace"):  # they read each piece on its own
        first = cache(lambda id_: by_decoder([id_]))
        later = cache(lambda id_: decoder.decode(["a", pieces[id_]])[1:])
        return lambda ids: first(ids[0]) + "".join(map(later, ids[1:])) if ids else ""
    return by_decoder


def as_bytes(piece: str) -> bytes:
    if _ALPHABET.issuperset(piece):
        return piece.translate(_TO_LATIN_1).encode("latin-1")
    return piece.encode()  # an added token

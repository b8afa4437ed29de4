"""A vocabulary with one piece for each character."""

import unicodedata
from collections.abc import Iterator, Mapping, Sequence
from typing import Any

from .base import Piece
from .listed import ListedVocabulary
from .normalizing import Form, clusters


class CharVocabulary(ListedVocabulary):
    """A listed character gets its own id; any other is normalised first.

    Whitespace gets a piece only where it is listed. The role `unk` is required.
    """

    stored_as = "chars"
    kind = "char"

    def __init__(
        self,
        *,
        pieces: Sequence[str],
        roles: Mapping[str, int],
        reserved: Sequence[int] = (),
        normalize: Form | None = "NFKC",
    ) -> None:
        super().__init__(pieces, roles, reserved)
        self._form = normalize
        listed = self.listed
        # `A` finds a list's `Ａ` if the list has no `A`.
        self._ids = {self.normalize(p): id_ for p, id_ in listed.items()} | listed

    def state(self) -> dict[str, Any]:
        return super().state() | {"normalize": self._form}

    @property
    def splits_at_spaces(self) -> bool:
        return True

    @property
    def splits_at_tokens(self) -> bool:
        return True

    def split(self, text: str) -> list[Piece]:
        find, unknown = self._ids.get, self.roles["unk"]
        return [
            (find(character, unknown), start, end)
            for character, start, end in self._characters(text)
            if character in self._ids or not character.isspace()
        ]

    def normalize(self, text: str) -> str:
        return unicodedata.normalize(self._form, text) if self._form else text

    def _characters(self, text: str) -> Iterator[tuple[str, int, int]]:
        if self._form is None or unicodedata.is_normalized(self._form, text):
            yield from zip(text, range(len(text)), range(1, len(text) + 1), strict=True)
            return
        for start, end in clusters(text, self._form):
            cluster = text[start:end]
            if end - start > 1 or cluster not in self._ids:
                cluster = self.normalize(cluster)
            for character in cluster:
                yield character, start, end

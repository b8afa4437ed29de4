"""What every trainer is told: how many pieces, and which come first."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass

from ..vocabularies.roles import find_roles


@dataclass(frozen=True)
class Plan:
    size: int | None
    min_count: int
    reserved: Sequence[str]
    #: Pieces by role, as the user named them. An empty name means none.
    named: Mapping[str, str | None]

    def control_pieces(self, **usual: str) -> tuple[list[str], dict[str, int]]:
        """The kind's own control pieces, then the reserved ones; and ids by role."""
        names = usual | {r: name for r, name in self.named.items() if name is not None}
        own = [names[role] for role in usual]
        pieces = [*own, *self.reserved, *names.values()]
        pieces = [piece for piece in dict.fromkeys(pieces) if piece]
        return pieces, self.roles(pieces, names)

    def roles(self, pieces: Sequence[str], names: Mapping[str, str]) -> dict[str, int]:
        ids = {piece: id_ for id_, piece in enumerate(pieces)}
        return find_roles(ids, "reserved", **names)

    def room_after(self, n_first: int) -> int | None:
        if self.size is not None and self.size <= n_first:
            raise ValueError(
                f"size is {self.size}, but this vocabulary starts with {n_first} "
                "fixed pieces. Raise the size."
            )
        return None if self.size is None else self.size - n_first


def no_pieces_error(min_count: int) -> ValueError:
    if min_count > 1:
        return ValueError(
            f"Nothing occurs {min_count} times in the corpus. Lower min_count, or "
            "check that it is the right corpus."
        )
    return ValueError("The corpus has no text. Check that it is the right one.")

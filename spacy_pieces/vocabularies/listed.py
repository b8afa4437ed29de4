"""The shared part of vocabularies that are a plain list of pieces."""

from collections.abc import Mapping, Sequence
from typing import Any

from .textwise import TextwiseVocabulary


class ListedVocabulary(TextwiseVocabulary):
    """pieces: The string of every id.
    roles: Ids by role. `bos` and `eos` are the markers.
    reserved: Control ids that have no role.
    """

    def __init__(
        self, pieces: Sequence[str], roles: Mapping[str, int], reserved: Sequence[int]
    ) -> None:
        self.pieces = list(pieces)
        self.roles = dict(roles)
        self.reserved = list(reserved)
        self.opening = (roles["bos"],) if "bos" in roles else ()
        self.closing = (roles["eos"],) if "eos" in roles else ()
        self.control_ids = frozenset([*roles.values(), *reserved])
        #: The ids of the pieces that text may encode to.
        self.listed = {
            piece: id_
            for id_, piece in enumerate(pieces)
            if id_ not in self.control_ids
        }

    def state(self) -> dict[str, Any]:
        return {"pieces": self.pieces, "roles": self.roles, "reserved": self.reserved}

    def join(self, ids: list[int]) -> str:
        pieces = self.pieces
        return "".join([pieces[id_] for id_ in ids])

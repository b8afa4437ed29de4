"""Finds the control pieces of a bare vocabulary file by their usual names."""

import re
from collections.abc import Mapping
from pathlib import Path

BRACKETED = re.compile(r"<.+>|\[.+\]")
_USUAL_NAMES = {
    "unk": ("[UNK]", "<unk>"),
    "pad": ("[PAD]", "<pad>"),
    "bos": ("[CLS]", "<s>", "[BOS]", "<bos>"),
    "eos": ("[SEP]", "</s>", "[EOS]", "<eos>"),
    "mask": ("[MASK]", "<mask>"),
}


def find_roles(
    ids: Mapping[str, int], path: str | Path, **chosen: str | None
) -> dict[str, int]:
    """Ids by role. `chosen` names a role's piece; an empty name means none."""
    roles = {}
    for role, usual in _USUAL_NAMES.items():
        name = chosen.get(role)
        if name is None:
            spellings = [case(n) for case in (str, str.upper, str.lower) for n in usual]
            name = next((spelling for spelling in spellings if spelling in ids), "")
        if name and name not in ids:
            raise ValueError(
                f"{role}_piece is {name!r}, but '{path}' has no such piece. "
                "Name one that it has."
            )
        if name:
            roles[role] = ids[name]
    return roles

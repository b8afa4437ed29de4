"""Loads a table of units and their ids, as pandas writes it."""

import json
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from ..files import check_file, reading
from ..limits import MAX_ID
from ..parquet_files import ParquetReader
from ..registry import model_loaders
from ..settings import check_choice
from ..versions import newer_format
from ..vocabularies import Vocabulary, units
from .base import Loader
from .checks import check_ids

UNIT_COLUMN, ID_COLUMN = "__index_level_0__", "0"
METADATA_KEY = b"spacy_pieces"
TABLE_VERSION = 1
_KIND = "a table of units"
_LONGEST_CELL = 40


@model_loaders.register("spacy-pieces.ParquetLoader.v1")
@dataclass(frozen=True, kw_only=True)
class ParquetLoader(Loader):
    """path: A parquet file with one column of units and one of ids.
    rule: `unit`, `mora` or `char`. By default the one it was written with; for a
        table from pandas `unit`, or `char` if it is Korean.
    add_eos: Whether texts get the end marker.
    """

    path: str | Path
    rule: str | None = None
    add_eos: bool = True

    def load(self) -> Vocabulary:
        with check_file(self.path).open("rb") as stream:
            table = ParquetReader(stream, f"'{self.path}'")
            head, roles, saved_rule = _layout(table, self.path)
            if table.n_rows > MAX_ID:
                raise ValueError(
                    f"'{self.path}' is over the limit of {MAX_ID:,} rows for {_KIND}. "
                    "Check that it is the right file."
                )
            ids = _ids_by_unit(table, self.path)
        if strays := [unit for unit, id_ in ids.items() if id_ < len(head)]:
            raise ValueError(
                f"'{self.path}' gives {strays[0]!r} the id {ids[strays[0]]}, but ids "
                f"below {len(head)} are those of {head}. Number units from "
                f"{units.FIRST_UNIT}."
            )
        rule = self.rule or saved_rule or _likely_rule(ids)
        check_choice("rule", rule, units.PATTERNS)
        if strays := [unit for unit in ids if len(units.find_units(unit, rule)) > 1]:
            raise ValueError(
                f"'{self.path}' lists {strays[0]!r}, which is more than one unit "
                f"under the rule {rule!r}. Check the file, or set another rule."
            )
        pieces = head + [""] * (
            max(units.FIRST_UNIT, max(ids.values()) + 1) - len(head)
        )
        for unit, id_ in ids.items():
            pieces[id_] = unit
        return units.UnitVocabulary(
            pieces=pieces,
            roles=roles,
            reserved=[id_ for id_, piece in enumerate(head) if piece != " "],
            rule=rule,
            add_eos=self.add_eos,
        )


def _layout(
    table: ParquetReader, path: str | Path
) -> tuple[list[str], dict[str, int], str | None]:
    """The pieces before the units, the roles and the rule, which our writer adds."""
    if (note := table.note(METADATA_KEY)) is None:
        return [piece for piece in units.HEAD if piece], units.ROLES, None
    with reading(f"'{path}'", _KIND):
        ours: dict[str, Any] = json.loads(note)
        if ours["version"] <= TABLE_VERSION:
            head, roles, rule = ours["head"], ours["roles"], ours["rule"]
            sound = (
                " " in head
                and {type(piece) for piece in head} == {str}
                and all(head[id_] != " " and id_ >= 0 for id_ in roles.values())
                and "unk" in roles
                and rule in units.PATTERNS
            )
            if not sound:
                raise ValueError("its control pieces or its rule are unknown")
            return list(head), roles, rule
    raise newer_format(f"'{path}'", ours["version"])


def _ids_by_unit(table: ParquetReader, path: str | Path) -> dict[str, int]:
    """Row by row, so that a large table of something else is refused at its start."""
    not_a_table = ValueError(
        f"'{path}' is not {_KIND}: it needs one column (or index) of "
        "short strings and one of whole numbers, with no missing values. Its columns "
        f"are {table.columns[:10]}."
    )
    ids: dict[str, int] = {}
    for row in table.rows(table.columns):
        texts = [cell for cell in row.values() if type(cell) is str]
        numbers = [cell for cell in row.values() if type(cell) is int]
        if len(texts) != 1 or len(numbers) != 1 or len(texts[0]) > _LONGEST_CELL:
            raise not_a_table
        if texts[0] in ids:
            raise ValueError(f"'{path}' lists a unit twice. Give each unit one row.")
        ids[texts[0]] = numbers[0]
    check_ids(ids, path)
    return ids


def _likely_rule(ids: dict[str, int]) -> str:
    n_hangul = sum("가" <= unit <= "힣" for unit in ids)
    n_kana = sum("ぁ" <= unit <= "ヶ" for unit in ids)
    return "char" if n_hangul > n_kana and max(map(len, ids)) == 1 else "unit"

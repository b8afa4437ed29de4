"""Loads a table of units and their ids, as pandas writes it."""

import json
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from ..extras import require
from ..files import check_file
from ..registry import model_loaders
from ..settings import check_choice
from ..versions import newer_format
from ..vocabularies import Vocabulary, units
from .base import Loader
from .tokenizer_json import MAX_ID, check_ids

UNIT_COLUMN, ID_COLUMN = "__index_level_0__", "0"
METADATA_KEY = b"spacy_pieces"
TABLE_VERSION = 1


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
        ids, ours = self._read()
        head = ours.get("head", [piece for piece in units.HEAD if piece])
        if strays := [unit for unit, id_ in ids.items() if id_ < len(head)]:
            raise ValueError(
                f"'{self.path}' gives {strays[0]!r} the id {ids[strays[0]]}, but ids "
                f"below {len(head)} are those of {head}. Number units from "
                f"{units.FIRST_UNIT}."
            )
        rule = self.rule or ours.get("rule") or _likely_rule(ids)
        check_choice("rule", rule, units.PATTERNS)
        if strays := [unit for unit in ids if len(units.find_units(unit, rule)) > 1]:
            raise ValueError(
                f"'{self.path}' lists {strays[0][:40]!r}, which is more than one unit "
                f"under the rule {rule!r}. Check the file, or set another rule."
            )
        pieces = head + [""] * (
            max(units.FIRST_UNIT, max(ids.values()) + 1) - len(head)
        )
        for unit, id_ in ids.items():
            pieces[id_] = unit
        return units.UnitVocabulary(
            pieces=pieces,
            roles=ours.get("roles", units.ROLES),
            reserved=[id_ for id_, piece in enumerate(head) if piece != " "],
            rule=rule,
            add_eos=self.add_eos,
        )

    def _read(self) -> tuple[dict[str, int], dict[str, Any]]:
        """The units' ids, and what our own writer adds."""
        arrow = require("pyarrow", extra="parquet", needed_by="ParquetLoader.v1")
        from pyarrow import parquet

        path = check_file(self.path)
        try:
            with parquet.ParquetFile(path) as file:
                if file.metadata.num_rows > MAX_ID:
                    raise ValueError(f"it has over {MAX_ID:,} rows")
                table = file.read()
            ours = json.loads((table.schema.metadata or {}).get(METADATA_KEY, "{}"))
        except (arrow.ArrowException, OSError, ValueError) as error:
            raise ValueError(
                f"'{path}' is cut off or is not a parquet table of units ({error}). "
                "Check that it is the right file, or copy it again."
            ) from None
        if ours.get("version", 0) > TABLE_VERSION:
            raise newer_format(f"'{path}'", ours["version"])
        return _ids_by_unit(table.to_pydict(), path), ours


def _ids_by_unit(columns: dict[str, list[Any]], path: Path) -> dict[str, int]:
    texts = [c for c in columns.values() if set(map(type, c)) == {str}]
    numbers = [c for c in columns.values() if set(map(type, c)) == {int}]
    if len(texts) != 1 or len(numbers) != 1:
        raise ValueError(
            f"'{path}' is not a table of units: it needs one column (or index) of "
            "strings and one of whole numbers, with no missing values. Its columns "
            f"are {list(columns)[:10]}."
        )
    ids = dict(zip(texts[0], numbers[0], strict=True))
    if len(ids) < len(texts[0]):
        raise ValueError(f"'{path}' lists a unit twice. Give each unit one row.")
    check_ids(ids, path)
    return ids


def _likely_rule(ids: dict[str, int]) -> str:
    n_hangul = sum("가" <= unit <= "힣" for unit in ids)
    n_kana = sum("ぁ" <= unit <= "ヶ" for unit in ids)
    return "char" if n_hangul > n_kana and max(map(len, ids)) == 1 else "unit"

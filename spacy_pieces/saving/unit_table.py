"""Writes a table of units as the parquet file that pandas would write."""

import json
from pathlib import Path

from ..editing.report import examples
from ..extras import require
from ..files import replacing
from ..loaders.parquet import ID_COLUMN, METADATA_KEY, TABLE_VERSION, UNIT_COLUMN
from ..vocabularies import Vocabulary
from ..vocabularies.units import UnitVocabulary

# What makes pandas take the units as the index.
_PANDAS = {
    "index_columns": [UNIT_COLUMN],
    "column_indexes": [],
    "columns": [
        {"name": name, "field_name": field, "pandas_type": kind, "numpy_type": dtype}
        | {"metadata": None}
        for name, field, kind, dtype in [
            (ID_COLUMN, ID_COLUMN, "int64", "int64"),
            (None, UNIT_COLUMN, "unicode", "object"),
        ]
    ],
}


def write_unit_table(vocabulary: Vocabulary, path: str | Path) -> None:
    """Write a unit or mora vocabulary for `ParquetLoader.v1` and for pandas."""
    table = vocabulary.unwrapped
    if not isinstance(table, UnitVocabulary):
        raise ValueError(
            f"Only unit and mora vocabularies are written as parquet tables, and this "
            f"is a {vocabulary.kind} one. Save it as a .pieces file."
        )
    if words := vocabulary.pieces[len(table) :]:
        raise ValueError(
            f"A table holds single units, not the added words {examples(words)}. "
            "Leave them out, or save the vocabulary as a .pieces file."
        )
    arrow = require("pyarrow", extra="parquet", needed_by="Writing a unit table")
    from pyarrow import parquet

    head = table.pieces[: max(table.control_ids) + 1]
    rows = [(i, unit) for i, unit in enumerate(table.pieces) if unit and i >= len(head)]
    columns = {
        ID_COLUMN: arrow.array([id_ for id_, _ in rows], arrow.int64()),
        UNIT_COLUMN: arrow.array([unit for _, unit in rows], arrow.string()),
    }
    ours = {
        "version": TABLE_VERSION,
        "rule": table.rule,
        "head": head,
        "roles": table.roles,
    }
    metadata = {"pandas": json.dumps(_PANDAS), METADATA_KEY: json.dumps(ours)}
    with replacing(path) as temporary:
        parquet.write_table(
            arrow.table(columns, metadata=metadata), temporary, write_page_checksum=True
        )

"""Edits another loader's vocabulary when the model is initialized."""

import logging
from collections.abc import Sequence
from dataclasses import dataclass, replace
from pathlib import Path
from typing import Any

from ..registry import model_loaders
from ..vocabularies import Vocabulary
from .base import Loader
from .dollars import undouble

_LOG = logging.getLogger("spacy")


@model_loaders.register("spacy-pieces.EditedLoader.v1")
@dataclass(frozen=True, kw_only=True)
class EditedLoader(Loader):
    """base: The loader of the vocabulary to edit.

    The other arguments are those of `editing.edit_vocabulary`. The report goes to
    spaCy's log, as a warning if anything did not go as asked or has a note.
    """

    base: Any
    add: Sequence[str] | str | Path = ()
    remove_regex: str | None = None
    prune: str | Path | Sequence[str] | None = None
    prune_exact: bool = False

    def with_training_settings(self, settings: dict[str, Any]) -> Loader | None:
        base = isinstance(self.base, Loader) and self.base.with_training_settings(
            settings
        )
        return replace(self, base=base) if base else None

    def load(self) -> Vocabulary:
        from ..editing import edit_vocabulary

        if not isinstance(self.base, Loader):
            raise TypeError(
                f"base is {self.base!r:.60}, not a spacy-pieces loader. For a "
                "checkpoint, use spacy-pieces.HFPieceEncoderLoader.v1."
            )
        vocabulary, report = edit_vocabulary(
            self.base.load(),
            add=self.add if isinstance(self.add, str) else undouble(self.add),
            remove_regex=undouble(self.remove_regex),
            prune=self.prune,
            prune_exact=self.prune_exact,
        )
        surprising = report.skipped or report.protected or report.notes
        level = logging.WARNING if surprising else logging.INFO
        _LOG.log(level, "Edited the vocabulary.\n%s", report)
        return vocabulary

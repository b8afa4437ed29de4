"""Streams a corpus, given as a path or as texts, in batches."""

from collections.abc import Iterable, Iterator
from itertools import islice
from pathlib import Path
from typing import Any

from spacy.tokens import Doc, Span

from ..arrays.inputs import is_missing

#: A path, a `corpora.Corpus`, or strings or Docs.
Texts = Any

_TEXTS_PER_BATCH = 256


def text_batches(corpus: Texts, column: str | None = None) -> Iterator[list[str]]:
    from ..corpora import Corpus, read_texts

    if isinstance(corpus, str | Path | Corpus):
        corpus = read_texts(corpus, column=column)
    elif hasattr(corpus, "columns") or not isinstance(corpus, Iterable):
        raise TypeError(
            f"The corpus is a {type(corpus).__name__}. Give a path, or strings or Docs "
            "(of a table, one column)."
        )
    stream = iter(corpus)
    while batch := list(islice(stream, _TEXTS_PER_BATCH)):
        yield batch if set(map(type, batch)) == {str} else list(map(_as_text, batch))


def _as_text(value: Any) -> str:
    if isinstance(value, Doc | Span):
        return value.text
    if not isinstance(value, str) and not is_missing(value):
        raise TypeError(
            f"The corpus holds a {type(value).__name__} ({value!r:.40}). Give strings "
            "or Docs; None and NaN count as empty."
        )
    return value if isinstance(value, str) else ""

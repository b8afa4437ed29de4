"""Span getters: which stretches of a doc the transformer reads, each on its own."""

from collections.abc import Sequence
from functools import partial

from spacy import registry
from spacy.tokens import Doc, Span

from ..settings import check_count
from .settings import SpanGetter


@registry.misc("spacy-pieces.sentences.v1")
def sentences() -> SpanGetter:
    """Each sentence is read without its neighbours."""
    return _get_sentences


@registry.misc("spacy-pieces.doc_start.v1")
def doc_start(tokens: int = 128) -> SpanGetter:
    """Only a doc's first `tokens` tokens are read. The others get zeros."""
    check_count("tokens", tokens)
    return partial(_get_starts, tokens)


def _get_sentences(docs: Sequence[Doc]) -> list[list[Span]]:
    if not all(doc.has_annotation("SENT_START") for doc in docs):
        raise ValueError(
            "spacy-pieces.sentences.v1 needs sentence boundaries. Put a `sentencizer` "
            "or `senter` before the transformer, and for training list it in "
            "[training] annotating_components."
        )
    return [list(doc.sents) for doc in docs]


def _get_starts(tokens: int, docs: Sequence[Doc]) -> list[list[Span]]:
    return [[doc[:tokens]] for doc in docs]

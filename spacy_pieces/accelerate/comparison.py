"""Measures two pipelines' speed and agreement on the same texts."""

import time
from collections.abc import Sequence
from itertools import islice
from typing import Any, NamedTuple

import numpy as np
from spacy.language import Language
from spacy.tokens import Doc

from ..ragged import Ints

_SET_BY_MODELS = ("TAG", "POS", "MORPH", "LEMMA", "DEP", "SENT_START", "ENT_IOB")
TOKEN_ATTRIBUTES = (*_SET_BY_MODELS, "HEAD", "ENT_TYPE")
_WARM_UP_CHARACTERS = 200


class Annotations(NamedTuple):
    """What is compared of a doc. The doc itself holds every piece's vector."""

    tokens: Ints  # (n_tokens, n_attributes)
    doc: tuple[object, ...]  # categories and span groups; empty if it has none
    tagged: bool  # whether any of the tokens' attributes is set

    @classmethod
    def of(cls, doc: Doc) -> "Annotations":
        best = [max(doc.cats, key=doc.cats.__getitem__)] if doc.cats else []
        likely = [label for label, score in doc.cats.items() if score >= 0.5]
        spans = [
            (key, sorted((span.start, span.end, span.label) for span in group))
            for key, group in doc.spans.items()
        ]
        tokens: Any = doc.to_array(["IDX", *TOKEN_ATTRIBUTES])
        tagged = any(map(doc.has_annotation, _SET_BY_MODELS))
        return cls(tokens, (*best, *likely, *spans), tagged)


class Run(NamedTuple):
    seconds: float
    annotations: list[Annotations]

    @property
    def n_tokens(self) -> int:
        return sum(len(doc.tokens) for doc in self.annotations)

    @property
    def speed(self) -> float:
        """Tokens a second."""
        return self.n_tokens / self.seconds


class Agreement(NamedTuple):
    same: int
    total: int

    def __str__(self) -> str:
        # Rounded down, so that 100% means all.
        percent = self.same * 10_000 // self.total / 100
        return f"{percent:.2f}% ({self.same:,} of {self.total:,})"


def run(nlp: Language, texts: Sequence[str]) -> Run:
    """Time `nlp.pipe`, after a first call that pays for any setting up."""
    for text in islice(filter(str.strip, texts), 1):
        nlp(text[:_WARM_UP_CHARACTERS])
    started = time.perf_counter()
    annotations = [Annotations.of(doc) for doc in nlp.pipe(texts)]
    return Run(time.perf_counter() - started, annotations)


def token_agreement(original: Run, converted: Run) -> Agreement:
    """The original's tokens that have every attribute the same."""
    same = 0
    for old, new in zip(original.annotations, converted.annotations, strict=True):
        # By offset, since components may merge tokens.
        _, left, right = np.intersect1d(
            old.tokens[:, 0], new.tokens[:, 0], return_indices=True
        )
        same += int((old.tokens[left] == new.tokens[right]).all(axis=1).sum())
    return Agreement(same, original.n_tokens)


def doc_agreement(original: Run, converted: Run) -> Agreement | None:
    """Docs with the same categories and span groups, if any doc has some."""
    both = zip(original.annotations, converted.annotations, strict=True)
    pairs = [(old.doc, new.doc) for old, new in both]
    if not any(old or new for old, new in pairs):
        return None
    return Agreement(sum(old == new for old, new in pairs), len(pairs))


def report(original: Run, converted: Run) -> str:
    lines = [
        f"original: {original.speed:,.0f} tokens a second",
        f"accelerated: {converted.speed:,.0f} tokens a second",
        f"speed-up: {original.seconds / converted.seconds:.2f}x",
    ]
    if any(doc.tagged for doc in original.annotations):
        tokens = token_agreement(original, converted)
        lines.append(f"tokens with the same annotations: {tokens}")
    if docs := doc_agreement(original, converted):
        lines.append(f"docs with the same categories and spans: {docs}")
    return "\n".join(lines)

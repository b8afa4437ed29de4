"""Checks the settings, and picks the trainer for a kind."""

from collections.abc import Sequence
from typing import Any

from ..settings import check_choice, check_count
from ..vocabularies import Vocabulary
from ..vocabularies.words import WordRules
from . import counted
from .plan import Plan
from .texts import Texts, text_batches

_SUBWORDS = ("bpe", "wordpiece", "unigram")
KINDS = ("word", "char", "unit", "mora", *_SUBWORDS)
# The kinds that take each setting, for those that not all kinds take.
_TAKEN_BY = {
    "lower": ("word", *_SUBWORDS),
    "rank": ("word", "char", "unit", "mora"),
    "filters": ("word",),
    "split": ("word",),
    "num_words": ("word",),
}


def train_vocabulary(
    corpus: Texts,
    kind: str,
    *,
    size: int | None = None,
    min_count: int = 1,
    reserved: Sequence[str] = (),
    column: str | None = None,
    bos_piece: str | None = None,
    eos_piece: str | None = None,
    unk_piece: str | None = None,
    lower: bool | None = None,
    rank: str | None = None,
    filters: str | None = None,
    split: str | None = None,
    num_words: int | None = None,
) -> Vocabulary:
    """Train a vocabulary in one pass over a corpus.

    corpus: Strings or Docs, or the path of a corpus file or folder.
    kind: word, char, unit, mora, bpe (byte-level), wordpiece or unigram.
    size: The most ids, control pieces included. By default 30,000 for the last
        three kinds, and no limit for the others.
    min_count: How often a piece must occur.
    reserved: Control pieces, which come right after the kind's own.
    column: The field or column to read from a JSONL, CSV or parquet corpus.
    bos_piece, eos_piece, unk_piece: The markers and the unknown piece; "" for none.
    lower: Whether to put text in lower case. By default only for words.
    rank: The order of ids: `count`, or `first` sight (the default for units).
    filters, split, num_words: For words, as in Keras' `Tokenizer`.
    """
    check_choice("kind", kind, KINDS)
    rules = {"lower": lower, "filters": filters, "split": split}
    _check_kind_takes(kind, **rules, rank=rank, num_words=num_words)
    rank = rank or ("first" if kind in ("unit", "mora") else "count")
    check_choice("rank", rank, ("count", "first"))
    limits = {"size": size, "num_words": num_words}
    for name, value in {**limits, "min_count": min_count}.items():
        if value is not None:
            check_count(name, value)
    named = {"unk": unk_piece, "bos": bos_piece, "eos": eos_piece}
    _check_control_pieces(kind, reserved, named)

    size = min(filter(None, limits.values()), default=None)
    plan = Plan(size, min_count, list(reserved), named)
    batches = text_batches(corpus, column)
    if kind == "word":
        given: Any = {name: value for name, value in rules.items() if value is not None}
        return counted.train_words(batches, plan, WordRules(**given), rank)
    if kind == "char":
        return counted.train_chars(batches, plan, rank)
    if kind in _SUBWORDS:
        from .subwords import train_subwords

        return train_subwords(batches, plan, kind, bool(lower))
    return counted.train_units(batches, plan, kind, rank)


def _check_kind_takes(kind: str, **settings: Any) -> None:
    for name, value in settings.items():
        if value is not None and kind not in _TAKEN_BY[name]:
            raise ValueError(
                f"{name} is a setting for {', '.join(_TAKEN_BY[name])} vocabularies, "
                f"not for {kind}. Leave it out."
            )


def _check_control_pieces(
    kind: str, reserved: Sequence[str], named: dict[str, str | None]
) -> None:
    if isinstance(reserved, str):
        raise ValueError(f'reserved is a list: write ["{reserved}"].')
    for piece in [*reserved, *filter(None, named.values())]:
        if not isinstance(piece, str) or len(piece.strip()) < 2:
            raise ValueError(
                f"{piece!r} cannot be a control piece, which text never encodes to. "
                'Give a name of two characters or more, such as "<name>".'
            )
    if named["unk"] == "" and kind not in ("word", "bpe"):
        raise ValueError(f"A {kind} vocabulary needs an unknown piece. Name one.")

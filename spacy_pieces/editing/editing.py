"""One edit from start to end: choose, remove, add, and record the origins."""

import re
from collections.abc import Iterable
from pathlib import Path

import numpy as np

from ..ragged import Bools, Ints, ranges, row_numbers, row_starts
from ..training.texts import Texts
from ..vocabularies import Vocabulary
from ..vocabularies.edited import EditedVocabulary
from ..vocabularies.whole_words import Spelling, is_spaced, word_pieces
from .adding import append_pieces, can_append
from .choosing import choose_words, read_words
from .pruning import used_pieces
from .removing import keep_pieces, needed_pieces
from .report import EditReport


def edit_vocabulary(
    vocabulary: Vocabulary,
    *,
    add: Iterable[str] | str | Path = (),
    remove_regex: str | re.Pattern[str] | None = None,
    prune: Texts | None = None,
    prune_exact: bool = False,
) -> tuple[Vocabulary, EditReport]:
    """A new vocabulary, and a report. Kept pieces keep their order; new ones follow.

    add: Words, or the path of a file with one a line.
    remove_regex: Removes the pieces that it matches at their start.
    prune: A corpus, as a path or as texts. Pieces that it cannot use are removed.
    prune_exact: Keep only what `text` mode uses, not what any tokens could.
    """
    if not isinstance(vocabulary, Vocabulary):
        raise TypeError(
            f"Give a Vocabulary to edit, not a {type(vocabulary).__name__}: for "
            "instance `loader.load()` or `get_vocabulary(model)`."
        )
    vocabulary = vocabulary.allowing(())
    pattern = _compile(remove_regex)
    report = EditReport(len(vocabulary))
    kept = np.ones(len(vocabulary), dtype=bool)
    if prune is not None:
        kept = used_pieces(vocabulary, prune, prune_exact) | needed_pieces(vocabulary)
    new = choose_words(vocabulary, read_words(add), pattern, kept, report)
    if pattern:
        _remove_matches(vocabulary, pattern, kept, report)
    report.removed = vocabulary.piece_array[~kept].tolist()

    inner, words, new_words = _rebuild(vocabulary, kept, new)
    origins = _origins(vocabulary, kept.nonzero()[0], new_words)
    edited = EditedVocabulary(inner=inner, words=words, origins=origins)
    _finish(report, edited, new)
    return edited, report


def _compile(regex: str | re.Pattern[str] | None) -> re.Pattern[str] | None:
    try:
        return re.compile(regex) if regex else None
    except re.error as error:
        raise ValueError(
            f"remove_regex {regex!r} is not a regular expression ({error}). Put a "
            "backslash before a bracket that is meant as text."
        ) from None


def _remove_matches(
    vocabulary: Vocabulary, pattern: re.Pattern[str], kept: Bools, report: EditReport
) -> None:
    matched = np.array([bool(pattern.match(piece)) for piece in vocabulary.pieces])
    needed = needed_pieces(vocabulary)
    report.protected = vocabulary.piece_array[matched & needed].tolist()
    kept &= needed | ~matched
    if not matched.any():
        report.notes.append(f"No piece starts with a match of {pattern.pattern!r}.")


def _rebuild(
    vocabulary: Vocabulary, kept: Bools, new: dict[str, Spelling]
) -> tuple[Vocabulary, list[str], list[str]]:
    """The inner vocabulary, the words outside it, and the new words in id order."""
    inner = vocabulary.unwrapped
    outside = zip(getattr(vocabulary, "words", ()), kept[len(inner) :], strict=True)
    words = [word for word, is_kept in outside if is_kept]
    # Appending to the inner vocabulary would move the ids of the words outside it.
    inside = {} if words or not new else can_append(inner, new)
    rest = [word for word in new if word not in inside]
    if not kept[: len(inner)].all():
        inner = keep_pieces(inner, kept[: len(inner)])
    appended = [w for w, spelt in inside.items() if spelt.piece not in inner.piece_ids]
    if inside:
        inner = append_pieces(inner, [spelt.piece for spelt in inside.values()])
    return inner, words + rest, appended + rest


def _origins(vocabulary: Vocabulary, kept_ids: Ints, words: list[str]) -> list[bytes]:
    ids, counts = word_pieces(vocabulary, words)
    # A word that had no pieces starts from the unknown piece.
    empty = row_starts(counts)[counts == 0]
    ids = np.append(kept_ids, np.insert(ids, empty, vocabulary.roles.get("unk", 0)))
    counts = np.append(np.ones_like(kept_ids), np.maximum(counts, 1))
    if vocabulary.origins is not None:
        old_ids, old_counts = vocabulary.origins
        sizes = old_counts.take(ids)
        counts = np.bincount(row_numbers(counts), weights=sizes)
        ids = old_ids.take(ranges(row_starts(old_counts).take(ids), sizes))
    return [ids.astype("<i4").tobytes(), counts.astype("<i4").tobytes()]


def _finish(report: EditReport, edited: Vocabulary, new: dict[str, Spelling]) -> None:
    report.size_after = len(edited)
    report.added = {word: edited.piece_ids[spelt.piece] for word, spelt in new.items()}
    report.multiword = [word for word, spelt in new.items() if spelt.n_parts > 1]
    if report.multiword:
        report.notes.append(
            "A multi-word piece is used in `text` mode and for plain strings. In "
            "`context` and `token` mode it is used only within one token."
        )
    spaced = next((word for word in new if is_spaced(edited, word)), None)
    if spaced:
        report.notes.append(
            f"A new piece such as {new[spaced].piece!r} holds the space before its "
            "word, so it is used where the vocabulary marks a word's start."
        )

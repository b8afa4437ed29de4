"""One edit from start to end: choose, remove, add, and record the origins."""

import re
from collections.abc import Iterable
from itertools import chain, pairwise
from pathlib import Path

import numpy as np

from ..arrays.inputs import AnyEncoder, as_list, find_vocabulary
from ..ragged import Bools, Ints, ranges, row_numbers, row_starts
from ..training.texts import Texts, text_batches
from ..vocabularies import Vocabulary
from ..vocabularies.edited import EditedVocabulary
from ..vocabularies.whole_words import Spelling, is_spaced, speller, word_pieces
from . import report as reasons
from .adding import append_pieces, can_append, is_dormant
from .pruning import used_pieces
from .removing import keep_pieces, needed_pieces
from .report import EditReport

MAX_WORD_CHARACTERS = 1000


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
    new = _choose_words(vocabulary, _read_words(add), pattern, kept, report)
    if pattern:
        _remove_matches(vocabulary, pattern, kept, report)
    report.removed = vocabulary.piece_array[~kept].tolist()

    inner, words, new_words = _rebuild(vocabulary, kept, new)
    origins = _origins(vocabulary, kept.nonzero()[0], new_words)
    edited = EditedVocabulary(inner=inner, words=words, origins=origins)
    _finish(report, edited, new)
    return edited, report


def encode_words(
    encoder: AnyEncoder, words: Iterable[str], *, markers: bool = True
) -> list[list[int]]:
    """Each word's ids: a piece's own, or else those it gets in running text."""
    vocabulary = find_vocabulary(encoder)
    listed = list(chain.from_iterable(text_batches(as_list(words))))
    direct = [vocabulary.piece_ids.get(word) if word else None for word in listed]
    direct = [None if id_ in vocabulary.control_ids else id_ for id_ in direct]
    others = [w for w, id_ in zip(listed, direct, strict=True) if id_ is None and w]
    ids, counts = word_pieces(vocabulary, others)
    flat, bounds = ids.tolist(), pairwise([0, *counts.cumsum().tolist()])
    found = {word: flat[a:b] for word, (a, b) in zip(others, bounds, strict=True)}
    opening, closing = (vocabulary.opening, vocabulary.closing) if markers else ((), ())
    return [
        [*opening, *(found.get(word, ()) if id_ is None else [id_]), *closing]
        for word, id_ in zip(listed, direct, strict=True)
    ]


def _compile(regex: str | re.Pattern[str] | None) -> re.Pattern[str] | None:
    try:
        return re.compile(regex) if regex else None
    except re.error as error:
        raise ValueError(
            f"remove_regex {regex!r} is not a regular expression ({error}). Put a "
            "backslash before a bracket that is meant as text."
        ) from None


def _read_words(add: Iterable[str] | str | Path) -> list[str]:
    if isinstance(add, str | Path) and not Path(add).expanduser().exists():
        raise FileNotFoundError(
            f"There is no file '{add}'. Give add the path of a file of words, or a "
            f'list, such as ["{add}"].'
        )
    words = [word.strip() for word in chain.from_iterable(text_batches(add))]
    if len(longest := max(words, key=len, default="")) > MAX_WORD_CHARACTERS:
        raise ValueError(
            f"The word {longest[:40]!r}... is over the limit of "
            f"{MAX_WORD_CHARACTERS:,} characters. Give one word or phrase a line."
        )
    return words


def _choose_words(
    vocabulary: Vocabulary,
    words: list[str],
    pattern: re.Pattern[str] | None,
    kept: Bools,
    report: EditReport,
) -> dict[str, Spelling]:
    """The words to add. One that is already there is marked as kept."""
    spell, known = speller(vocabulary), vocabulary.piece_ids
    control = {vocabulary.pieces[id_] for id_ in vocabulary.control_ids}
    new: dict[str, Spelling] = {}
    pieces: set[str] = set()
    for word in words:
        text, piece, n_parts = spelt = spell(word)
        if text and piece in known:
            kept[known[piece]] = True
        if not text:
            reason = reasons.EMPTY
        elif pattern and (pattern.match(text) or pattern.match(piece)):
            reason = reasons.MATCHES_PATTERN
        elif piece in pieces:
            reason = reasons.REPEATED
        elif (
            word in control
            or piece in control
            or (piece in known and not is_dormant(vocabulary, spelt))
        ):
            reason = reasons.PRESENT
        elif n_parts > 1 and _drops_part(vocabulary, text):
            reason = reasons.DROPPED_PART
        else:
            new[word] = spelt
            pieces.add(piece)
            continue
        report.skipped.append((word, reason))
    return new


def _drops_part(vocabulary: Vocabulary, text: str) -> bool:
    drops = vocabulary.kind == "word" and "unk" not in vocabulary.roles
    return drops and not all(part in vocabulary.piece_ids for part in text.split(" "))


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
    ids, counts = word_pieces(vocabulary, words) if words else (kept_ids[:0],) * 2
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

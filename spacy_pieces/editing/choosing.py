"""Reads the words to add, and decides which of them are new."""

import re
from collections.abc import Iterable
from itertools import chain
from pathlib import Path

from ..ragged import Bools
from ..training.texts import text_batches
from ..vocabularies import Vocabulary
from ..vocabularies.whole_words import Spelling, speller
from . import report as reasons
from .report import EditReport

MAX_WORD_CHARACTERS = 1000


def read_words(add: Iterable[str] | str | Path) -> list[str]:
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


def choose_words(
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
            or (piece in known and not _is_dormant(vocabulary, spelt))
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


def _is_dormant(vocabulary: Vocabulary, spelt: Spelling) -> bool:
    """Whether a listed piece is one that no text gets, such as BERT's `...`."""
    return (
        vocabulary.kind == "wordpiece"
        and spelt.n_parts > 1
        and not spelt.piece.startswith("##")
        and vocabulary.encode([spelt.text])[1][0] > 1
    )

"""Segments runs of tokens and gives each piece to its token."""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from ..ragged import Bools, Ints, row_numbers, row_starts
from ..vocabularies import Segments, Start, Vocabulary

# The last entry stands for every later character: none is whitespace.
_IS_INK = np.array([not chr(code).isspace() for code in range(0x3002)])


class Runs(NamedTuple):
    """Tokens, grouped into runs that are each segmented as one text."""

    texts: Sequence[str]  # (n_tokens,)
    spaced: Bools  # (n_tokens,): whether the run's text has a space after the token
    sizes: Ints  # (n_runs,): tokens in each run
    starts: Ints  # (n_runs,): each run's `Start`, in ascending order


class Alignment(NamedTuple):
    ids: Ints  # (n_pieces,)
    spans: Ints  # (n_pieces, 2): characters, counted from the owner's start
    lengths: Ints  # (n_tokens,): pieces that each token owns
    crossed: Bools  # (n_tokens,): whether a piece covers it and another token
    widths: Ints  # (n_tokens,): characters in each token
    ink_edges: Bools  # (n_tokens, 2): whether it starts, and ends, with a non-space


def align(vocabulary: Vocabulary, runs: Runs, *, recut: bool = False) -> Alignment:
    """A piece goes to the first token whose non-space characters it covers.

    A piece that covers none goes to the token it starts in, else to the next,
    else to the run's last. Spans leave out the whitespace around a word.

    recut: Let the vocabulary split anew the pieces that cross a token boundary.
    """
    n_tokens = len(runs.texts)
    widths = np.fromiter(map(len, runs.texts), np.intp, n_tokens)
    token_starts = row_starts(widths + runs.spaced)
    token_ends = token_starts + widths
    parts = list(runs.texts)
    for index in runs.spaced.nonzero()[0].tolist():
        parts[index] += " "
    text = "".join(parts)
    last_tokens = runs.sizes.cumsum() - 1
    run_starts = token_starts.take(last_tokens - runs.sizes + 1)
    if len(runs.sizes) < n_tokens:
        cuts = run_starts.tolist()
        parts = list(map(text.__getitem__, map(slice, cuts, [*cuts[1:], None])))

    ids, spans, counts = _segment(vocabulary, parts, runs.starts)
    piece_runs = row_numbers(counts)
    spans = spans + run_starts.take(piece_runs)[:, None]
    if recut:
        ids, spans, sources = vocabulary.recut(text, ids, spans, token_starts)
        piece_runs = piece_runs.take(sources)
    starts, ends = spans.T

    codes = np.frombuffer(text.encode("utf-32-le"), dtype="<u4")
    is_ink = _IS_INK.take(codes, mode="clip")
    ink = np.append(is_ink.nonzero()[0], 0)
    ink_before = np.append(0, is_ink.cumsum())
    first_ink, stop_ink = ink_before.take(starts), ink_before.take(ends)
    over_ink = stop_ink > first_ink
    starts = np.where(over_ink, ink.take(first_ink), starts)
    ends = np.where(over_ink, ink.take(stop_ink - 1) + 1, ends)
    # A lone `▁` comes with the span of the character after it.
    marks = over_ink & vocabulary.blank.take(ids)
    ends = np.where(marks, starts, ends)

    owners = token_ends.searchsorted(starts, side="right")
    owners = np.maximum.accumulate(np.minimum(owners, last_tokens.take(piece_runs)))
    spans = np.stack([starts, ends], axis=1) - token_starts.take(owners)[:, None]
    owner_widths = widths.take(owners)
    crossing = over_ink & (spans[:, 1] > owner_widths)
    spans = np.maximum(spans, 0)
    spans[~crossing] = np.minimum(spans, owner_widths[:, None])[~crossing]

    last_covered = token_ends.searchsorted(ends[crossing])
    depth = np.bincount(owners[crossing], minlength=n_tokens + 1)
    depth -= np.bincount(last_covered + 1, minlength=n_tokens + 1)
    return Alignment(
        ids,
        spans,
        np.bincount(owners, minlength=n_tokens),
        depth.cumsum()[:n_tokens] > 0,
        widths,
        is_ink.take(np.stack([token_starts, token_ends - 1], axis=1)),
    )


def _segment(vocabulary: Vocabulary, texts: list[str], starts: Ints) -> Segments:
    cuts = starts.searchsorted(np.arange(len(Start) + 1)).tolist()
    groups = [
        vocabulary.segment(texts[cuts[start] : cuts[start + 1]], start)
        for start in Start
        if cuts[start] < cuts[start + 1]
    ]
    return Segments(*map(np.concatenate, zip(*groups, strict=True)))

"""How well vocabularies fit a corpus."""

import heapq
import math
from collections import Counter
from collections.abc import Iterable, Sequence
from dataclasses import asdict, dataclass, field
from typing import Any, NamedTuple

import numpy as np
from spacy.attrs import ORTH
from spacy.tokens import Doc

from ..corpora import Shard, Source, as_corpus, read_shards
from ..corpora.texts import SHARD_CHARACTERS
from ..encoders import Encoder
from ..opening import Opened, VocabularySources, open_sources, token_rules
from ..ragged import Ints, row_numbers
from ..tokenizing import DocMaker
from .progress import with_progress
from .workers import in_order, start_workers

PERCENTILES = (50, 90, 95, 99, 100)
# Past twice this many words, the lighter half is forgotten, to bound memory.
TRACKED_WORDS = 50_000
_MAX_WORD_CHARACTERS = 100


class WordCount(NamedTuple):
    word: str
    occurrences: int  # in which it was split, or had an unknown piece
    pieces: int  # in all of those


@dataclass(frozen=True)
class Stats:
    """Lengths count markers, as a model's limit does. Nothing else counts them."""

    name: str
    mode: str
    texts: int
    tokens: int
    pieces: int
    pieces_per_token: float
    unknown_rate: float  # of pieces
    length_percentiles: dict[int, int]
    max_length: int | None
    past_max_length: float | None  # the share of texts
    lengths: dict[int, int]  # how many texts have each length
    most_split: list[WordCount]  # by the pieces that adding the word would save
    most_unknown: list[WordCount]

    @property
    def words(self) -> list[str]:
        """The words of both lists, to add to the vocabulary."""
        listed = [*self.most_split, *self.most_unknown]
        return list(dict.fromkeys(counted.word for counted in listed))

    def to_dict(self) -> dict[str, Any]:
        return asdict(self) | {
            "most_split": [counted._asdict() for counted in self.most_split],
            "most_unknown": [counted._asdict() for counted in self.most_unknown],
        }


def corpus_stats(
    vocabularies: VocabularySources,
    corpus: Source,
    *,
    mode: str | None = None,
    lang: str | None = None,
    max_length: int | None = None,
    top: int = 20,
    n_process: int = 1,
    scheduler: str | None = None,
    progress: bool = False,
    shard_characters: int = SHARD_CHARACTERS,
) -> list[Stats]:
    """The figures of each vocabulary, all on the same tokens.

    max_length: Takes the place of each checkpoint's own limit.
    top: How many words to list.
    """
    if not 0 <= top <= TRACKED_WORDS:
        raise ValueError(f"top is {top}. Give a number from 0 to {TRACKED_WORDS:,}.")
    corpus = as_corpus(corpus)
    opened = open_sources(vocabularies)
    job = _StatsJob(
        [item.encoder(mode) for item in opened], DocMaker(token_rules(opened, lang))
    )
    totals = [_Tally() for _ in opened]
    with start_workers(job, n_process, scheduler) as workers:
        submitted = map(workers.submit, read_shards(corpus, shard_characters))
        for tallies in with_progress(in_order(submitted, workers), corpus, progress):
            for total, tally in zip(totals, tallies, strict=True):
                total.add(tally)
    if not totals[0].tokens:
        raise ValueError("The corpus has no text. Check its path and its column.")
    return [
        _summarise(total, item, mode or item.mode, max_length, top)
        for total, item in zip(totals, opened, strict=True)
    ]


class _Words(dict[str, tuple[int, int, int]]):
    """For each word its weight, by which it ranks, its occurrences and its pieces."""

    def add(self, other: dict[str, tuple[int, int, int]]) -> None:
        for word, new in other.items():
            if old := self.get(word):
                new = old[0] + new[0], old[1] + new[1], old[2] + new[2]
            self[word] = new
        if len(self) > 2 * TRACKED_WORDS:
            kept = self._heaviest(TRACKED_WORDS)
            self.clear()
            self.update(kept)

    def top(self, count: int) -> list[WordCount]:
        return [WordCount(word, *rest) for word, (_, *rest) in self._heaviest(count)]

    def _heaviest(self, count: int) -> list[tuple[str, tuple[int, int, int]]]:
        return heapq.nsmallest(count, self.items(), lambda item: (-item[1][0], item[0]))


@dataclass
class _Tally:
    tokens: int = 0
    pieces: int = 0
    unknown: int = 0
    lengths: Counter[int] = field(default_factory=Counter)
    split_words: _Words = field(default_factory=_Words)
    unknown_words: _Words = field(default_factory=_Words)

    def add(self, other: "_Tally") -> None:
        self.tokens += other.tokens
        self.pieces += other.pieces
        self.unknown += other.unknown
        self.lengths.update(other.lengths)
        self.split_words.add(other.split_words)
        self.unknown_words.add(other.unknown_words)


@dataclass
class _StatsJob:
    encoders: list[Encoder]
    docs: DocMaker

    def __call__(self, shard: Shard) -> list[_Tally]:
        totals = [_Tally() for _ in self.encoders]
        for docs in filter(None, self.docs.batches(shard)):
            hashes = np.concatenate([doc.to_array(ORTH) for doc in docs])
            for total, encoder in zip(totals, self.encoders, strict=True):
                total.add(_count(encoder, docs, hashes))
        return totals


def _count(encoder: Encoder, docs: Sequence[Doc], hashes: np.ndarray) -> _Tally:
    ids, lengths, _, row_bounds, piece_bounds = encoder.encode(docs)
    is_unknown = ids == encoder.vocabulary.roles.get("unk", -1)
    unknown = np.bincount(row_numbers(lengths)[is_unknown], minlength=len(lengths))
    bounds = np.array(row_bounds)
    markers = np.concatenate([bounds[:-1], bounds[1:] - 1])
    lengths, unknown = np.delete(lengths, markers), np.delete(unknown, markers)
    split = _weigh(docs[0], hashes, lengths - 1, lengths)
    return _Tally(
        len(lengths),
        int(lengths.sum()),
        int(unknown.sum()),
        Counter(np.diff(piece_bounds).tolist()),
        _Words(item for item in split.items() if any(map(str.isalpha, item[0]))),
        _weigh(docs[0], hashes, np.minimum(unknown, 1), lengths),
    )


def _weigh(doc: Doc, hashes: np.ndarray, weights: Ints, lengths: Ints) -> _Words:
    """Add up, word by word, the tokens that have any weight."""
    chosen = weights > 0
    distinct, inverse = np.unique(hashes[chosen], return_inverse=True)
    sums = [
        np.bincount(inverse, values).astype(int).tolist()
        for values in (weights[chosen], None, lengths[chosen])
    ]
    words: Iterable[Any] = map(doc.vocab.strings.__getitem__, distinct.tolist())
    return _Words(
        (word, numbers)
        for word, numbers in zip(words, zip(*sums, strict=True), strict=True)
        if len(word) <= _MAX_WORD_CHARACTERS and not word.isspace()
    )


def _summarise(
    tally: _Tally, opened: Opened, mode: str, max_length: int | None, top: int
) -> Stats:
    lengths = dict(sorted(tally.lengths.items()))
    texts = sum(lengths.values())
    ranks = [math.ceil(texts * percentile / 100) for percentile in PERCENTILES]
    places = np.cumsum(list(lengths.values())).searchsorted(ranks)
    percentiles = np.array(list(lengths)).take(places).tolist()
    limit = max_length or opened.vocabulary.max_length
    past = sum(n for length, n in lengths.items() if limit and length > limit)
    return Stats(
        name=opened.name,
        mode=mode,
        texts=texts,
        tokens=tally.tokens,
        pieces=tally.pieces,
        pieces_per_token=tally.pieces / tally.tokens,
        unknown_rate=tally.unknown / max(tally.pieces, 1),
        length_percentiles=dict(zip(PERCENTILES, percentiles, strict=True)),
        max_length=limit,
        past_max_length=past / texts if limit else None,
        lengths=lengths,
        most_split=tally.split_words.top(top),
        most_unknown=tally.unknown_words.top(top),
    )

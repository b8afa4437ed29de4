"""Times cases beside their peers, and lays the ratios out as one table."""

import gc
import time
from collections import defaultdict
from collections.abc import Callable, Iterable, Mapping, Sequence
from typing import NamedTuple

from common import print_header, print_row

#: Builds a system and warms it up, untimed, and returns the work to time.
Setup = Callable[[], Callable[[], object]]

_REPEATS = 3
# A setup is not repeated once it and its work have taken this long.
_ENOUGH_SECONDS = 1.5


class Case(NamedTuple):
    feature: str  # with `input`, names a row
    input: str
    variant: str  # such as the checkpoint: a cell gives the range over variants
    ours: Setup
    peers: Mapping[str, Setup]  # the fastest counts
    tokens: int = 0  # spaCy tokens in the work; without them, seconds are shown


class Result(NamedTuple):
    feature: str
    input: str
    variant: str
    column: str
    tokens: int
    seconds: float
    peer: str
    peer_seconds: float

    @property
    def ratio(self) -> float:
        return self.peer_seconds / self.seconds


def calls(build: Callable, timed: Iterable, warm: Iterable = ()) -> Setup:
    """Call what `build()` returns on each of `warm`, and then time it on `timed`."""

    def setup():
        function = build()

        def run(inputs=timed):
            for item in inputs:
                function(item)

        run(warm)
        return run

    return setup


def best_seconds(setup: Setup) -> float:
    times, deadline = [], time.perf_counter() + _ENOUGH_SECONDS
    while not times or (len(times) < _REPEATS and time.perf_counter() < deadline):
        work = setup()
        gc.freeze()  # or a collection would walk every corpus and checkpoint
        started = time.perf_counter()
        work()
        times.append(time.perf_counter() - started)
        gc.unfreeze()
    return min(times)


def measure(cases: Iterable[Case], column: str) -> Iterable[Result]:
    """A peer's setup that several cases in a row share is timed once."""
    known: dict[Setup, float] = {}
    for case in cases:
        known = {s: known.get(s) or best_seconds(s) for s in case.peers.values()}
        peer = min(case.peers, key=lambda name: known[case.peers[name]])
        ours, theirs = best_seconds(case.ours), known[case.peers[peer]]
        yield Result(*case[:3], column, case.tokens, ours, peer, theirs)


def _figure(value: float) -> str:
    return f"{value:,.0f}" if value >= 10 else f"{value:#.2g}"


def _range(values: Iterable[float]) -> str:
    ordered = sorted(values)
    return "–".join(dict.fromkeys(map(_figure, ordered[:1] + ordered[-1:])))


def speed(results: Sequence[Result]) -> str:
    if all(result.tokens for result in results):
        return _range(r.tokens / r.seconds / 1000 for r in results) + "k"
    return _range(result.seconds for result in results) + " s"


def print_table(results: Sequence[Result]) -> None:
    rows = defaultdict(list)
    for result in results:
        rows[result.feature, result.input].append(result)
    columns = list(dict.fromkeys(result.column for result in results))
    features = list(dict.fromkeys(result.feature for result in results))
    print_header("feature", "input", "ours", "fastest peer", *columns)
    for names in sorted(rows, key=lambda names: features.index(names[0])):
        row = rows[names]
        peers = ", ".join(dict.fromkeys(result.peer for result in row))
        cells = [_range(r.ratio for r in row if r.column == c) for c in columns]
        print_row(*names, speed(row), peers, *cells)

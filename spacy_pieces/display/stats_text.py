"""A corpus's statistics as text: a table, a plot of lengths and lists of words."""

from collections import Counter
from collections.abc import Sequence

from rich.cells import cell_len

from ..jobs import Stats, WordCount
from ..printable import printable
from .terminal import label, pad

_BAR_WIDTH = 16
_EIGHTHS = " ▏▎▍▌▋▊▉"


def format_stats(all_stats: Sequence[Stats]) -> str:
    """A column for each vocabulary."""
    first = all_stats[0]
    rows = [["", *(printable(stats.name) for stats in all_stats)]]
    rows += _figures(all_stats)
    rows += [[], ["Texts by length"], *_plot(all_stats)]
    rows += _words("Most split", [stats.most_split for stats in all_stats])
    rows += _words("Most unknown", [stats.most_unknown for stats in all_stats])
    return f"{first.texts:,} texts, {first.tokens:,} tokens\n\n{_table(rows)}"


def _figures(all_stats: Sequence[Stats]) -> list[list[str]]:
    columns = [
        {
            "Mode": stats.mode,
            "Pieces": f"{stats.pieces:,}",
            "Pieces per token": f"{stats.pieces_per_token:.2f}",
            "Unknown pieces": _share(stats.unknown_rate),
            **{
                f"Length, {rank}% up to" if rank < 100 else "Longest": f"{length:,}"
                for rank, length in stats.length_percentiles.items()
            },
            "Model's limit": f"{stats.max_length:,}" if stats.max_length else "unknown",
            "Texts past it": _share(stats.past_max_length),
        }
        for stats in all_stats
    ]
    return [[head, *(column[head] for column in columns)] for head in columns[0]]


def _share(share: float | None) -> str:
    if share is None:
        return "unknown"
    return "<0.01%" if 0 < share < 0.0001 else f"{share:.2%}"


def _plot(all_stats: Sequence[Stats]) -> list[list[str]]:
    """Bins end at powers of two, as models' limits do."""
    histograms: list[Counter[int]] = [Counter() for _ in all_stats]
    for histogram, stats in zip(histograms, all_stats, strict=True):
        for length, count in stats.lengths.items():
            histogram[max(length - 1, 3).bit_length()] += count
    powers = [power for histogram in histograms for power in histogram]
    tallest = max(max(histogram.values()) for histogram in histograms)
    return [
        [
            f"{2 ** (power - 1) + 1 if power > 2 else 0:,}-{2**power:,}",
            *(_bar(histogram[power], tallest) for histogram in histograms),
        ]
        for power in range(min(powers), max(powers) + 1)
    ]


def _bar(count: int, tallest: int) -> str:
    full, rest = divmod(-(-count * _BAR_WIDTH * 8 // tallest), 8)
    return f"{('█' * full + _EIGHTHS[rest]).strip()} {count:,}".strip()


def _words(title: str, lists: Sequence[Sequence[WordCount]]) -> list[list[str]]:
    rows = [
        ["", *(_word(words[rank]) if rank < len(words) else "" for words in lists)]
        for rank in range(max(map(len, lists)))
    ]
    if not rows:
        return []
    rows[0][0] = title
    return [[], *rows]


def _word(counted: WordCount) -> str:
    word, occurrences, pieces = counted
    shown = label(word if len(word) <= 24 else word[:23] + "…")
    return f"{shown} ({occurrences:,} × {round(pieces / occurrences, 1):g})"


def _table(rows: Sequence[Sequence[str]]) -> str:
    widths = [
        max(cell_len(row[index]) for row in rows if index < len(row))
        for index in range(len(rows[0]))
    ]
    return "\n".join("   ".join(map(pad, row, widths)).rstrip() for row in rows)

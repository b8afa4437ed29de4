"""pypinyin's dictionaries as arrays. They are read, and never changed."""

from collections.abc import Callable, Mapping, Sequence
from functools import cache
from itertools import chain
from operator import itemgetter
from typing import Any

import numpy as np

from ..extras import require
from ..ragged import Bools, Ints, row_starts
from .symbols import NO_READING, READING, Readings, pack

#: Tables by code point end here, with one entry for all later characters.
N_CODES = 0x34000
_CODE_BITS = 21

PhraseDictionary = Mapping[str, Sequence[Sequence[str]]]


def zh_module(name: str) -> Any:
    return require(name, extra="zh", needed_by="Pinyin")


def code_points(text: str) -> Ints:
    return np.frombuffer(text.encode("utf-32-le", "surrogatepass"), dtype="<i4")


@cache
def _packer() -> Callable[[str], int]:
    """Packs a syllable with a tone mark, such as `háng`."""
    to_tone3 = zh_module("pypinyin.contrib.tone_convert").to_tone3
    return cache(lambda marked: pack(to_tone3(marked, neutral_tone_with_five=True)))


@cache
def character_readings() -> Readings:
    """By code point, the reading that pypinyin gives a character alone."""
    # `pypinyin.constants` has copies of the dictionaries, which users may change.
    listed = zh_module("pypinyin.pinyin_dict").pinyin_dict
    is_han, pack_marked = zh_module("pypinyin.constants").RE_HANS.match, _packer()
    codes = [code for code in listed if is_han(chr(code))]
    table = np.full(N_CODES, NO_READING, dtype=READING)
    table[codes] = [pack_marked(listed[code].partition(",")[0]) for code in codes]
    return table


@cache
def phrases(*, large: bool) -> "Phrases":
    """pypinyin's own phrases, with pypinyin-dict's `large_pinyin` on request."""
    listed = zh_module("pypinyin.phrases_dict").phrases_dict
    if large:
        more = zh_module("pypinyin_dict.phrase_pinyin_data.large_pinyin")
        listed = listed | more.phrases_dict
    return Phrases(listed)


class Phrases:
    """A trie that is walked from every position of a text at once."""

    def __init__(self, listed: PhraseDictionary) -> None:
        texts = [text for text in listed if 1 < len(text) == len(listed[text])]
        syllables = map(
            itemgetter(0), chain.from_iterable(map(listed.__getitem__, texts))
        )
        readings = np.fromiter(map(_packer(), syllables), READING)
        codes = code_points("".join(texts))
        lengths = np.fromiter(map(len, texts), np.intp)
        starts = row_starts(lengths)
        nodes = codes.take(starts).astype(np.int64)
        # For each length from 2: the sorted edges (a parent node and a character),
        # and the readings of each node's phrase, which are 0 for a mere prefix.
        self._levels: list[tuple[Ints, Readings]] = []
        for length in range(2, int(lengths.max()) + 1):
            alive = lengths >= length
            starts, lengths, nodes = starts[alive], lengths[alive], nodes[alive]
            keys = nodes << _CODE_BITS | codes.take(starts + length - 1)
            edges, nodes = np.unique(keys, return_inverse=True)
            ended = lengths == length
            rows = np.zeros((len(edges), length), dtype=READING)
            rows[nodes[ended]] = readings[starts[ended, None] + np.arange(length)]
            self._levels.append((edges, rows))

    def apply(self, codes: Ints, readings: Readings) -> Bools:
        """Give each character its reading in the longest phrase that covers it.

        Of two as long, the earlier counts. Returns where that settles the reading:
        not where there is no phrase, nor where those two disagree. `codes` must
        end in a character that no phrase has.
        """
        settled = np.zeros(len(codes), dtype=bool)
        starts = (readings != NO_READING).nonzero()[0]
        nodes = codes.take(starts).astype(np.int64)
        for depth, (edges, rows) in enumerate(self._levels, start=1):
            keys = nodes << _CODE_BITS | codes.take(starts + depth)
            nodes = edges.searchsorted(keys)
            alive = edges.take(nodes, mode="clip") == keys
            starts, nodes = starts[alive], nodes[alive]
            if not len(starts):
                break
            found = rows.take(nodes, axis=0)
            whole = found[:, 0].nonzero()[0][::-1]  # backwards: the last write stays
            places = (starts.take(whole)[:, None] + np.arange(depth + 1)).ravel()
            found = found.take(whole, axis=0).ravel()
            readings[places] = found
            settled[places] = True
            settled[places[readings.take(places) != found]] = False
        return settled

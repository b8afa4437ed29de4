"""The accuracy of each source of readings, beside pypinyin and g2pM."""

import argparse
import re
from functools import cache
from pathlib import Path

import numpy as np
from common import print_header, print_row
from g2pM import G2pM
from pypinyin import Style, lazy_pinyin, pinyin

from spacy_pieces.pinyin.sources import SOURCES, reader
from spacy_pieces.pinyin.symbols import spell

BY_CHARACTER, BY_TEXT, NETWORK = "pypinyin by character", "pypinyin", "g2pM"
TONE3 = {"style": Style.TONE3, "neutral_tone_with_five": True, "errors": list}
Case = tuple[str, int, str]  # a text, a character's place in it, and its reading


def read_cpp(stem: Path) -> list[Case]:
    texts = stem.with_suffix(".sent").read_text(encoding="utf-8").splitlines()
    labels = stem.with_suffix(".lb").read_text(encoding="utf-8").split()
    return [
        (text.replace("▁", ""), text.index("▁"), label.replace("u:", "v"))
        for text, label in zip(texts, labels, strict=True)
    ]


def read_everyday() -> list[Case]:
    path, label = (
        Path(__file__).with_name("pinyin_everyday.txt"),
        re.compile(r"\[(\w+)]"),
    )
    return [
        (label.sub("", line), len(label.sub("", line[: match.start()])) - 1, match[1])
        for line in path.read_text(encoding="utf-8").splitlines()
        for match in label.finditer(line)
    ]


def by_character(text: str) -> list[str]:
    return [pinyin(character, **TONE3)[0][0] for character in text]


@cache
def peers() -> dict:
    network = G2pM()
    return {
        BY_CHARACTER: by_character,
        BY_TEXT: lambda text: lazy_pinyin(text, **TONE3),
        NETWORK: lambda text: network(text, char_split=True),
    }


def share(found: list[str], cases: list[Case]) -> str:
    pairs = zip(found, cases, strict=True)
    right = sum(reading.replace("u:", "v") == label for reading, (_, _, label) in pairs)
    return f"{100 * right / len(cases):.1f}"


def accuracy(sets: list[list[Case]]) -> None:
    print_header("readings", *(f"% of {len(cases):,}" for cases in sets))
    for name, read in peers().items():
        print_row(name, *(share([read(t)[i] for t, i, _ in c], c) for c in sets))
    for source in SOURCES:
        shares = []
        for cases in sets:
            readings, starts = reader(source).read([text for text, _, _ in cases])
            found = readings[np.add(starts, [place for _, place, _ in cases])].tolist()
            shares.append(share([r[1:] + r[0] for r in map(spell, found)], cases))
        print_row(f"`{source}`", *shares)


if __name__ == "__main__":
    arguments = argparse.ArgumentParser(description=__doc__)
    arguments.add_argument("cpp", type=Path, help="CPP's dev.sent or test.sent")
    accuracy([read_cpp(arguments.parse_args().cpp), read_everyday()])

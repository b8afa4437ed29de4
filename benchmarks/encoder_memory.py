"""How much the process grows while it encodes words that never repeat. Linux only."""

import argparse
import os
from pathlib import Path

import spacy
from common import batches
from peers import CHECKPOINTS, new_model
from spacy.tokens import Doc


def resident_megabytes() -> float:
    pages = int(Path("/proc/self/statm").read_text().split()[1])
    return pages * os.sysconf("SC_PAGE_SIZE") / 1e6


def main() -> None:
    arguments = argparse.ArgumentParser(description=__doc__)
    arguments.add_argument("family", choices=CHECKPOINTS)
    arguments.add_argument("--words", type=int, default=2_000_000)
    arguments.add_argument("--strings", action="store_true", help="in place of Docs")
    args = arguments.parse_args()
    nlp, model = spacy.blank("xx"), new_model(args.family)
    before = peak = resident_megabytes()
    for first in range(0, args.words, 10_000):
        parts = batches([f"w{n:x}q" for n in range(first, first + 10_000)], 200)
        with nlp.memory_zone():
            model.predict(
                [" ".join(p) if args.strings else Doc(nlp.vocab, p) for p in parts]
            )
        peak = max(peak, resident_megabytes())
    print(f"{peak - before:.0f} MB")


if __name__ == "__main__":
    main()

"""What the benchmarks share: corpora, timing and tables."""

import argparse
import os
import time
from collections.abc import Callable, Iterable, Iterator, Sequence
from pathlib import Path

from spacy.tokens import Doc
from spacy.vocab import Vocab

Sentence = tuple[list[str], list[bool]]


def parser(description: str | None) -> argparse.ArgumentParser:
    arguments = argparse.ArgumentParser(description=description)
    folder = os.environ.get("UD_DIR")
    arguments.add_argument(
        "--ud",
        type=Path,
        default=folder,
        required=folder is None,
        help="a folder of Universal Dependencies .conllu files (default: $UD_DIR)",
    )
    return arguments


def read_sentences(path: Path) -> Iterator[Sentence]:
    """Surface tokens, and whether a space follows each."""
    for block in path.read_text(encoding="utf-8").strip().split("\n\n"):
        words, spaces, covered = [], [], 0
        for line in block.split("\n"):
            fields = line.split("\t")
            if line.startswith("#") or "." in fields[0]:
                continue
            first, _, last = fields[0].partition("-")
            if int(first) > covered:
                words.append(fields[1])
                spaces.append("SpaceAfter=No" not in fields[9])
                covered = int(last or first)
        yield words, spaces


def make_docs(vocab: Vocab, sentences: Iterable[Sentence], size: int) -> list[Doc]:
    """Docs of `size` sentences, with the treebank's tokens."""
    docs = []
    for group in batches(list(sentences), size):
        words = [word for sentence, _ in group for word in sentence]
        spaces = [space for _, sentence in group for space in sentence]
        docs.append(Doc(vocab, words, [*spaces[:-1], False]))
    return docs


def read_texts(path: Path, size: int, separator: str = " ") -> list[str]:
    """Texts of `size` sentences."""
    texts = [doc.text for doc in make_docs(Vocab(), read_sentences(path), 1)]
    return [separator.join(group) for group in batches(texts, size)]


def batches(items: Sequence, size: int) -> list:
    return [items[first : first + size] for first in range(0, len(items), size)]


def seconds(function: Callable, inputs: Iterable) -> float:
    """The time it takes to call `function` on each input."""
    started = time.perf_counter()
    for item in inputs:
        function(item)
    return time.perf_counter() - started


def print_row(*cells: object) -> None:
    print("| " + " | ".join(map(str, cells)) + " |", flush=True)


def print_header(*cells: str) -> None:
    print_row(*cells)
    print_row(*["---"] * len(cells))

"""The peak memory of training, on a corpus and on ten times as much of it (Linux)."""

import multiprocessing
import resource
from itertools import chain, repeat

from common import parser, print_header, print_row, read_texts

from spacy_pieces.training import KINDS, train_vocabulary


def growth(texts, kind, copies):
    """By how many MB training raises the peak of this process."""
    train_vocabulary(texts[:5], kind)
    before = resource.getrusage(resource.RUSAGE_SELF).ru_maxrss
    # Every text is a new string, as it would be from a file.
    stream = (text + " " for text in chain.from_iterable(repeat(texts, copies)))
    train_vocabulary(stream, kind, size=8000)
    return (resource.getrusage(resource.RUSAGE_SELF).ru_maxrss - before) / 1024


def main():
    folder = parser(__doc__).parse_args().ud
    texts = [t for path in sorted(folder.glob("*.conllu")) for t in read_texts(path, 1)]
    size = sum(len(text.encode()) for text in texts) / 10**6
    print_header("kind", f"MB for {size:.1f} MB of text", f"for {size * 10:.0f} MB")
    with multiprocessing.get_context("fork").Pool(1, maxtasksperchild=1) as pool:
        for kind in KINDS:
            peaks = [pool.apply(growth, (texts, kind, copies)) for copies in (1, 10)]
            print_row(kind, *[f"{peak:.0f}" for peak in peaks])


if __name__ == "__main__":
    main()

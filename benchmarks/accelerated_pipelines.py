"""A pipeline against its accelerated copies: speed, agreement, load time, memory.

Each pipeline runs in a process of its own, so that peak memory is its own too.
"""

import resource
import statistics
import tempfile
import time
from concurrent.futures import ProcessPoolExecutor
from multiprocessing import get_context
from pathlib import Path

import spacy
from common import parser, print_header, print_row, read_texts, seconds

from spacy_pieces.accelerate import comparison
from spacy_pieces.accelerate.conversion import accelerate
from spacy_pieces.accelerate.folders import find_pipeline

PRECISIONS = ("float32", "bfloat16")


def measure(folder: Path, texts: list[str], sentences: list[str]) -> tuple:
    started = time.perf_counter()
    nlp = spacy.load(folder)
    nlp(sentences[0])
    loading = time.perf_counter() - started
    run = comparison.run(nlp, texts)
    latency = statistics.median(seconds(nlp, [text]) for text in sentences)
    peak = resource.getrusage(resource.RUSAGE_SELF).ru_maxrss / 2**20
    return run, f"{loading:.1f} s", f"{peak:.1f} GB", f"{latency * 1000:.0f} ms"


def convert(source: Path, out: Path, precision: str) -> None:
    accelerate(source, out, precision=precision)


def in_new_process(function, *arguments):
    with ProcessPoolExecutor(1, mp_context=get_context("spawn")) as pool:
        return pool.submit(function, *arguments).result()


def main() -> None:
    arguments = parser(__doc__)
    arguments.add_argument("source", help="an installed pipeline's name, or a folder")
    arguments.add_argument("--docs", type=int, default=260)
    arguments.add_argument("--keep", type=Path, help="a folder to keep the copies in")
    options = arguments.parse_args()
    corpus = options.ud / "en_ewt-ud-test.conllu"
    texts = spread(read_texts(corpus, 8), options.docs)
    sentences = spread(read_texts(corpus, 1), 40)
    source = find_pipeline(options.source)

    with tempfile.TemporaryDirectory() as scratch:
        copies = {name: Path(options.keep or scratch, name) for name in PRECISIONS}
        for precision, out in copies.items():
            if not out.exists():
                in_new_process(convert, source, out, precision)
        print_header(
            *("pipeline", "tokens a second", "speed-up", "same tokens", "same docs"),
            *("load and first call", "peak memory", "one sentence"),
        )
        original = None
        for name, folder in {"original": source, **copies}.items():
            run, *costs = in_new_process(measure, folder, texts, sentences)
            original = original or run
            print_row(
                name,
                f"{run.speed:,.0f}",
                f"{original.seconds / run.seconds:.2f}x",
                comparison.token_agreement(original, run),
                comparison.doc_agreement(original, run) or "",
                *costs,
            )


def spread(items: list[str], count: int) -> list[str]:
    """`count` items from all over the corpus, which is sorted by genre."""
    return items[:: max(len(items) // count, 1)][:count]


if __name__ == "__main__":
    main()

"""`spacy pieces encode` beside the script that a user would write.

speed: a text file to parquet, on one core.
scale: one process and two, at two sizes.
memory: the whole command's peak memory and time, at two sizes.
start: what the entry points add to spaCy's start.

Corpora are English Web Treebank sentences in random order. One word in fifty is
respelled, so that new words keep coming as they do in real text.
"""

import multiprocessing
import os
import random
import statistics
import string
import subprocess
import sys
import tempfile
import time
from pathlib import Path

import peer_script
import pyarrow as pa
from common import parser, print_header, print_row, read_texts

from spacy_pieces.jobs import encode_corpus
from spacy_pieces.opening import open_vocabulary

CHECKPOINTS = ["google-bert/bert-base-cased", "FacebookAI/roberta-base"]


def write_corpus(path, sentences, megabytes, sentences_per_line):
    chance = random.Random(0)
    with path.open("w", encoding="utf-8") as file:
        while file.tell() < megabytes * 1e6:
            for _ in range(100):
                words = " ".join(
                    chance.choices(sentences, k=sentences_per_line)
                ).split()
                for _ in range(int(len(words) / 50 + chance.random())):
                    ending = "".join(chance.choices(string.ascii_lowercase, k=2))
                    words[chance.randrange(len(words))] += ending
                file.write(" ".join(words) + "\n")


def ours(vocabulary, corpus, output, align, n_process=1):
    encode_corpus(
        vocabulary, corpus, output, align=align, n_process=n_process, force=True
    )


def in_new_process(cores, function, *arguments):
    """Seconds, with every cache cold."""

    def run():
        os.sched_setaffinity(0, sorted(os.sched_getaffinity(0))[:cores])
        started = time.perf_counter()
        function(*arguments)
        results.put(time.perf_counter() - started)

    context = multiprocessing.get_context("fork")
    results = context.SimpleQueue()
    process = context.Process(target=run)
    process.start()
    process.join()
    if process.exitcode:
        sys.exit("A run failed.")
    return results.get()


def speed(sentences, folder, options):
    from transformers import AutoTokenizer

    os.environ["TOKENIZERS_PARALLELISM"] = "false"
    pa.array([])  # imports pandas, which neither side should pay for
    print_header("checkpoint", "sentences a line", "", "script, s", "ours, s", "gain")
    corpus, output = folder / "corpus.txt", folder / "out.parquet"
    for name, size in zip(CHECKPOINTS, (1, 10), strict=True):
        tokenizer = AutoTokenizer.from_pretrained(name)
        vocabulary = open_vocabulary(name)
        write_corpus(corpus, sentences, options.megabytes, size)
        for job, align in ((peer_script.encode, True), (peer_script.ids, False)):
            peer = in_new_process(1, job, tokenizer, corpus, output)
            own = in_new_process(1, ours, vocabulary, corpus, output, align)
            figures = f"{peer:.2f}", f"{own:.2f}", f"{peer / own:.1f}x"
            print_row(name, size, "aligned" if align else "ids alone", *figures)


def scale(sentences, folder, options):
    print_header("input, MB", "one process, s", "two, s", "gain")
    pa.array([])
    corpus = folder / "corpus.txt"
    arguments = open_vocabulary(CHECKPOINTS[0]), corpus, folder / "out.parquet", True
    for megabytes in (options.megabytes, 10 * options.megabytes):
        write_corpus(corpus, sentences, megabytes, 10)
        one, two = (in_new_process(n, ours, *arguments, n) for n in (1, 2))
        print_row(megabytes, f"{one:.2f}", f"{two:.2f}", f"{one / two:.2f}x")


def command(*arguments):
    """Seconds, and the peak resident megabytes of its largest process."""
    started = time.perf_counter()
    line = [sys.executable, "-m", "spacy", "pieces", *map(str, arguments)]
    quietly = {"stdout": subprocess.DEVNULL, "stderr": subprocess.DEVNULL}
    _, status, usage = os.wait4(subprocess.Popen(line, **quietly).pid, 0)
    if status:
        sys.exit(f"This failed: {' '.join(line)}")
    return f"{time.perf_counter() - started:.1f}", usage.ru_maxrss // 1024


def memory(sentences, folder, options):
    print_header("command", "input, MB", "processes", "seconds", "peak, MB")
    corpus, output, name = folder / "corpus.txt", folder / "out.parquet", CHECKPOINTS[0]
    for megabytes in (options.megabytes, 10 * options.megabytes):
        write_corpus(corpus, sentences, megabytes, 10)
        for n in (1, 2):
            figures = command("encode", name, corpus, output, "--force", "-n", n)
            print_row("encode", megabytes, n, *figures)
        print_row("stats", megabytes, 2, *command("stats", name, corpus, "-n", 2))


START = """
import sys, time
import spacy.cli
from importlib.metadata import distribution
from typer.main import get_command

def build():
    started = time.perf_counter()
    get_command(spacy.cli.app)
    return time.perf_counter() - started

points = distribution("spacy-pieces").entry_points
without, before = min(build(), build()), set(sys.modules)
started = time.perf_counter()
for point in points:
    point.load()
loading = time.perf_counter() - started
new = {name.split(".")[0] for name in sys.modules}
new -= {*sys.stdlib_module_names, *before, "spacy_pieces"}
print(loading * 1000, (build() - without) * 1000, *sorted(new))
"""


def start(sentences, folder, options):
    line = [options.python, "-c", START]
    runs = [subprocess.check_output(line, text=True).split() for _ in range(5)]
    print_header("every entry point, ms", "building our commands, ms", "new libraries")
    medians = (statistics.median(float(run[n]) for run in runs) for n in (0, 1))
    print_row(*(f"{median:.1f}" for median in medians), " ".join(runs[0][2:]) or "none")


def main():
    arguments = parser(__doc__)
    parts = {"speed": speed, "scale": scale, "memory": memory, "start": start}
    arguments.add_argument("part", choices=parts)
    arguments.add_argument("--megabytes", type=int, default=10)
    arguments.add_argument("--python", default=sys.executable, help="for `start`")
    options = arguments.parse_args()
    files = sorted(options.ud.glob("en_ewt*.conllu"))
    sentences = [text for path in files for text in read_texts(path, 1)]
    with tempfile.TemporaryDirectory() as folder:
        parts[options.part](sentences, Path(folder), options)


if __name__ == "__main__":
    main()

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
from bisect import bisect_right
from pathlib import Path

import pyarrow as pa
import pyarrow.parquet as pq
import spacy
from common import parser, print_header, print_row, read_texts
from spacy.util import minibatch

from spacy_pieces.jobs import encode_corpus
from spacy_pieces.opening import open_vocabulary
from spacy_pieces.tokenizing import DocMaker

CHECKPOINTS = ["google-bert/bert-base-cased", "FacebookAI/roberta-base"]
NUMBERS = pa.list_(pa.int32())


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


def script(tokenizer, corpus, output, align):
    """Writes the same columns as `encode`. Returns the time in spaCy's tokenizer."""
    nlp = spacy.blank("en") if align else None
    tokenizing, writer = 0.0, None
    with corpus.open(encoding="utf-8") as file:
        for texts in minibatch((line.rstrip("\n") for line in file), 1000):
            batch = tokenizer(
                texts,
                return_offsets_mapping=align,
                return_attention_mask=False,
                return_token_type_ids=False,
                verbose=False,
            )
            columns = {"input_ids": pa.array(batch["input_ids"], NUMBERS)}
            if align:
                started = time.perf_counter()
                docs = list(nlp.pipe(texts))
                tokenizing += time.perf_counter() - started
                columns |= {"text": texts, **alignment(docs, batch["offset_mapping"])}
            table = pa.table(columns)
            writer = writer or pq.ParquetWriter(output, table.schema)
            writer.write_table(table)
    writer.close()
    return tokenizing


def alignment(docs, offsets):
    starts = [[token.idx for token in doc] for doc in docs]
    ends = [[token.idx + len(token) for token in doc] for doc in docs]
    owners = [
        [bisect_right(token_ends, start) if end else -1 for start, end in spans]
        for token_ends, spans in zip(ends, offsets, strict=True)
    ]
    columns = {"token_index": owners, "token_starts": starts, "token_ends": ends}
    return {name: pa.array(lists, NUMBERS) for name, lists in columns.items()}


def ours(vocabulary, corpus, output, align, n_process=1):
    """Returns the time in spaCy's tokenizer, if it ran in this process."""
    spent = []
    tokenize = DocMaker._tokenize

    def timed(maker, shard):
        started = time.perf_counter()
        docs = tokenize(maker, shard)
        spent.append(time.perf_counter() - started)
        return docs

    DocMaker._tokenize = timed
    encode_corpus(
        vocabulary, corpus, output, align=align, n_process=n_process, force=True
    )
    return sum(spent)


def in_new_process(cores, function, *arguments):
    """Seconds in all and in spaCy's tokenizer, with every cache cold."""

    def run():
        os.sched_setaffinity(0, sorted(os.sched_getaffinity(0))[:cores])
        started = time.perf_counter()
        tokenizing = function(*arguments)
        results.put((time.perf_counter() - started, tokenizing))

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
    print_header(
        "checkpoint",
        "sentences a line",
        "script, s (outside the tokenizer)",
        "encode, s (outside)",
        "overall",
        "outside",
        "ids alone: script, encode, s",
    )
    corpus, output = folder / "corpus.txt", folder / "out.parquet"
    for name, size in zip(CHECKPOINTS, (1, 10), strict=True):
        tokenizer, vocabulary = (
            AutoTokenizer.from_pretrained(name),
            open_vocabulary(name),
        )
        write_corpus(corpus, sentences, options.megabytes, size)
        peer, peer_spacy = in_new_process(1, script, tokenizer, corpus, output, True)
        one, one_spacy = in_new_process(1, ours, vocabulary, corpus, output, True)
        peer_ids, _ = in_new_process(1, script, tokenizer, corpus, output, False)
        ids, _ = in_new_process(1, ours, vocabulary, corpus, output, False)
        print_row(
            name,
            size,
            f"{peer:.2f} ({peer - peer_spacy:.2f})",
            f"{one:.2f} ({one - one_spacy:.2f})",
            f"{peer / one:.1f}x",
            f"{(peer - peer_spacy) / (one - one_spacy):.1f}x",
            f"{peer_ids:.2f}, {ids:.2f} ({peer_ids / ids:.1f}x)",
        )


def scale(sentences, folder, options):
    print_header("input, MB", "one process, s", "two, s", "gain")
    pa.array([])
    corpus = folder / "corpus.txt"
    arguments = open_vocabulary(CHECKPOINTS[0]), corpus, folder / "out.parquet", True
    for megabytes in (options.megabytes, 10 * options.megabytes):
        write_corpus(corpus, sentences, megabytes, 10)
        one, two = (in_new_process(n, ours, *arguments, n)[0] for n in (1, 2))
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

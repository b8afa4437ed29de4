"""The refusals in docs/limits.md, in a process that is short of memory and time."""

import gzip
import json
import multiprocessing
import sys
import zlib

import numpy as np
import psutil
import pyarrow as arrow
import pytest
from pyarrow import parquet
from spacy.tokens import DocBin

from spacy_pieces.arrays import to_arrays
from spacy_pieces.corpora import read_texts
from spacy_pieces.jobs import decode_corpus, encode_corpus
from spacy_pieces.opening import open_vocabulary
from spacy_pieces.saving import export_tokenizer

from .. import python_checkpoints
from ..cli.samples import error_of, write_texts, write_vocabulary
from ..helpers import make_doc
from ..vocab.kinds import small

pytestmark = pytest.mark.skipif(sys.platform != "linux", reason="needs Linux's caps")

SPARE_BYTES, CPU_SECONDS = 600 * 2**20, 20
MEGABYTE = 2**20


def capped(function, *arguments, **options):
    """The result, or the error as text, from a fork of this process."""
    import resource

    def run():
        room = psutil.Process().memory_info().data + SPARE_BYTES
        resource.setrlimit(resource.RLIMIT_DATA, (room, room))
        resource.setrlimit(resource.RLIMIT_CPU, (CPU_SECONDS, CPU_SECONDS))
        resource.setrlimit(resource.RLIMIT_CORE, (0, 0))
        try:
            sender.send(function(*arguments, **options))
        except Exception as error:
            sender.send(f"{type(error).__name__}: {error}")

    context = multiprocessing.get_context("fork")
    receiver, sender = context.Pipe(duplex=False)
    process = context.Process(target=run)
    process.start()
    sender.close()
    try:
        return receiver.recv()  # an EOFError if the process was killed
    finally:
        process.join()


@pytest.fixture(scope="module")
def vocab(tmp_path_factory):
    return write_vocabulary(tmp_path_factory.mktemp("vocab") / "vocab.txt")


def test_the_cap_on_memory_holds():
    assert capped(lambda: len(bytearray(2 * SPARE_BYTES))).startswith("MemoryError")


def write_gzip(
    path,
    start,
    repeated,
):
    block = gzip.compress(repeated * (MEGABYTE // len(repeated)))
    path.write_bytes(gzip.compress(start) + block * 1000)


def write_zlib(path):
    packer = zlib.compressobj()
    first, block = (
        packer.compress(bytes(MEGABYTE)) + packer.flush(zlib.Z_FULL_FLUSH)
        for _ in range(2)
    )
    path.write_bytes(first + block * 1000)


def write_long_doc(path):
    DocBin(docs=[make_doc(*["a" * 100_000] * 101)]).to_disk(path)


def repeated_text(characters, rows):
    """Stored once, however many rows have it."""
    return arrow.DictionaryArray.from_arrays([0] * rows, ["a" * characters])


def write_table(path, **columns):
    parquet.write_table(
        arrow.table(columns), path, store_schema=False, write_statistics=False
    )


def write_large_group(path):
    texts = arrow.chunked_array([arrow.array(["a" * MEGABYTE] * 8)] * 70)
    options = {"use_dictionary": False, "write_statistics": False}
    parquet.write_table(
        arrow.table({"text": texts}), path, compression="zstd", **options
    )


LONG, PACKED = "limit of 10,000,000 characters", "limit for packed data"
CORPORA = {
    "line.txt.gz": (lambda path: write_gzip(path, b"", b"a"), LONG),
    "line.jsonl.gz": (lambda path: write_gzip(path, b'{"text": "', b"a"), LONG),
    "cell.csv.gz": (
        lambda path: write_gzip(path, b'id,text\n1,"', b"a" * 999 + b"\n"),
        LONG,
    ),
    "row.csv.gz": (
        lambda path: write_gzip(path, b"id,text\n", b'"' + b"a" * 999 + b'\n",'),
        LONG,
    ),
    "commas.csv.gz": (
        lambda path: path.write_bytes(gzip.compress(b"," * 9_000_000 + b"\n") * 20),
        "there is no 'text'",
    ),
    "deep.jsonl": (lambda path: path.write_text("[" * 5_000_000), "too deep"),
    "zeros.spacy": (write_zlib, PACKED),
    "zeros.spacy.gz": (lambda path: write_gzip(path, b"", b"a"), PACKED),
    "doc.spacy": (write_long_doc, LONG),
    "zeros.parquet.gz": (lambda path: write_gzip(path, b"", b"a"), PACKED),
    "group.parquet": (write_large_group, PACKED),
    "repeats.parquet": (
        lambda path: write_table(path, text=repeated_text(11_000_000, 300)),
        LONG,
    ),
}


@pytest.mark.parametrize("name", CORPORA)
def test_corpora(vocab, tmp_path, name):
    write, message = CORPORA[name]
    write(tmp_path / name)
    error = capped(error_of, "encode", vocab, tmp_path / name)
    assert name in error
    assert message in error


def test_long_texts_below_the_limit_are_streamed(tmp_path):
    write_table(tmp_path / "a.parquet", text=repeated_text(5_000_000, 200))
    assert capped(sum, map(len, read_texts(tmp_path / "a.parquet"))) == 10**9


def test_decode_takes_a_row_that_encode_wrote_for_a_long_text(vocab, tmp_path):
    text = " ".join(["cat"] * 450_000)
    path = tmp_path / "a.jsonl"
    encode_corpus(vocab, write_texts(tmp_path / "a.txt", [text]), path)
    assert path.stat().st_size > 10_000_000
    assert capped(list, decode_corpus(vocab, path)) == [text]


def write_sparse(path):
    with path.open("wb") as file:
        file.truncate(2**31)


def write_merges(path, id_):
    path.write_text(json.dumps({"Ġ": 0, "a": 1, "Ġa": id_}))
    write_texts(path.with_name("merges.txt"), ["Ġ a"])


UNUSED = "limit of 250,000 unused ids"
VOCABULARIES = {
    "large.pieces": (write_sparse, "limit of 512 MB"),
    "lines.txt": (
        lambda path: path.write_bytes(b"\n" * 100_000_000),
        "limit of 10,000,000 lines",
    ),
    "deep.json": (lambda path: path.write_text("[" * 5_000_000), "is not JSON"),
    "digits.json": (lambda path: path.write_text("9" * 5_000_000), "is not JSON"),
    "id.json": (lambda path: write_merges(path, 2**32 - 1), "from 0 to 10,000,000"),
    "gaps.json": (lambda path: write_merges(path, 9_999_999), UNUSED),
    "gaps.parquet": (lambda path: write_table(path, a=["a"], b=[9_999_999]), UNUSED),
    "rows.parquet": (
        lambda path: write_table(path, a=np.zeros(10_000_001, bool)),
        "limit of 10,000,000 rows",
    ),
    "cells.parquet": (
        lambda path: write_table(path, a=repeated_text(10**6, 5000), b=range(5000)),
        "short strings",
    ),
}


@pytest.mark.parametrize("name", VOCABULARIES)
def test_vocabulary_files(tmp_path, name):
    write, message = VOCABULARIES[name]
    write(tmp_path / name)
    error = capped(error_of, "show", tmp_path / name, "a")
    (tmp_path / name).unlink()
    assert name in error
    assert message in error


@pytest.mark.parametrize(
    ("kind", "message"), [("bpe", UNUSED), ("unigram", "limit of 10,000 characters")]
)
def test_tokenizer_json_alone_and_in_a_checkpoint(tmp_path, kind, message):
    export_tokenizer(small(kind), tmp_path)
    path = tmp_path / "tokenizer.json"
    spec = json.loads(path.read_bytes())
    if kind == "bpe":
        spec["model"]["vocab"]["far"] = 9_999_999
    else:
        spec["model"]["vocab"].append(["a" * 5_000_000, -1.0])
    path.write_text(json.dumps(spec))
    for source in (path, tmp_path):
        assert message in capped(error_of, "show", source, "a")


def test_a_far_id_in_a_python_tokenizer(tmp_path):
    far = {2**31: {"content": "far"}}
    python_checkpoints.japanese_bert(tmp_path, "basic", added_tokens_decoder=far)
    assert UNUSED in capped(error_of, "show", tmp_path, "a")


@pytest.mark.parametrize(
    ("command", "stdin", "message"),
    [
        ("show VOCAB -", "a " * 5_000_001, LONG),
        ("show VOCAB -", "=_" * 100_000, "over 5,000 punctuation marks"),
        ("stats VOCAB -", "=_" * 100_000, "over 5,000 punctuation marks"),
        ("encode VOCAB -", "a" + "'s" * 100_000, "over 5,000 punctuation marks"),
        ("decode VOCAB - -i text", str(10**18), "is not in this vocabulary"),
        ("edit VOCAB a.pieces --add -", "a" * 10**6, "limit of 1,000 characters"),
        ("train - a.pieces --kind bpe --size 10000000000", "a", "5,000,000"),
    ],
    ids=lambda value: value[:20],
)
def test_commands(vocab, tmp_path, monkeypatch, command, stdin, message):
    monkeypatch.chdir(tmp_path)
    arguments = [vocab if word == "VOCAB" else word for word in command.split()]
    assert message in capped(error_of, *arguments, stdin=stdin)


def test_arrays(vocab):
    error = capped(to_arrays, open_vocabulary(vocab), ["a"] * 3, width=2**30)
    assert error.startswith("ValueError")
    assert "2,147,483,648" in error

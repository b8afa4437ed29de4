"""Damaged files get an error that names them, and never a crash."""

import gc
import gzip
import json
import random
import shutil
import zlib
from copy import copy
from pathlib import Path

import pandas as pd
import pytest
import srsly

from spacy_pieces import Vocabulary
from spacy_pieces.corpora import read_texts
from spacy_pieces.jobs import decode_corpus, encode_corpus
from spacy_pieces.opening import open_vocabulary
from spacy_pieces.saving import export_tokenizer, save_vocabulary, write_unit_table

from .. import python_checkpoints
from ..cli.samples import write_texts, write_vocabulary
from ..vocab.kinds import CORPUS, edited, small

FIXTURES = Path(__file__).parents[1] / "fixtures"
WRONG_VALUES = [None, -1, 2**31, 9_000_000, 1.5, True, "", "x", [], ["x"], {}]


@pytest.fixture(scope="module")
def samples(tmp_path_factory):
    """A folder with a sound file for every reader."""
    root = tmp_path_factory.mktemp("samples")
    for kind in ("bpe", "wordpiece", "unigram"):
        export_tokenizer(small(kind), root / kind)
    for name in ("merges", "bert", "files", "corpus", "encoded"):
        (root / name).mkdir()
    model = json.loads(small("bpe").spec)["model"]
    srsly.write_json(root / "merges/vocab.json", model["vocab"])
    write_texts(root / "merges/merges.txt", map(" ".join, model["merges"]))
    vocab = write_vocabulary(root / "bert/vocab.txt")
    switches = {"do_lower_case": False, "tokenize_chinese_chars": True}
    python_checkpoints.write_settings(
        root / "bert", "BertTokenizer", model_max_length=512, **switches
    )
    python_checkpoints.japanese_bert(root / "python", "basic")
    save_vocabulary(edited("word"), root / "files/a.pieces")
    write_unit_table(small("mora"), root / "files/a.parquet")
    (root / "files/a.model").write_bytes(small("spm_bpe").state()["model"])
    shutil.copytree(FIXTURES / "pipeline-v1", root / "pipeline")

    texts = write_texts(root / "corpus/a.txt", CORPUS)
    (root / "corpus/a.txt.gz").write_bytes(gzip.compress(texts.read_bytes(), mtime=0))
    table = pd.DataFrame({"text": CORPUS})
    table.to_csv(root / "corpus/a.csv")
    table.to_parquet(root / "corpus/a.parquet")
    for format in ("jsonl", "parquet", "spacy"):
        encode_corpus(vocab, texts, root / f"encoded/a.{format}")
    return root


def vocabulary(path):
    opened = open_vocabulary(path)
    return list(opened.pieces), opened.roles


def folder(path):
    return vocabulary(path.parent)


def pipeline(path):
    return vocabulary(path.parents[1])


def texts(path):
    return list(read_texts(path))


def decoded(path):
    return list(decode_corpus(path.parents[1] / "bert/vocab.txt", path))


def with_wrong_value(value, chance):
    """One value, at any depth, is replaced or removed."""
    if not (value and isinstance(value, dict | list)) or chance.random() < 0.1:
        return chance.choice(WRONG_VALUES)
    value = copy(value)
    key = chance.choice(list(value) if isinstance(value, dict) else range(len(value)))
    if chance.random() < 0.1:
        del value[key]
    else:
        value[key] = with_wrong_value(value[key], chance)
    return value


def damaged_bytes(data, chance):
    place, lines = chance.randrange(len(data)), data.splitlines(keepends=True)
    line = chance.randrange(len(lines))
    flipped = bytes([data[place] ^ 1 << chance.randrange(8)])
    yield data[:place]
    yield data[:place] + flipped + data[place + 1 :]
    yield b"".join(lines[:line] + lines[line + 1 :])
    yield b"".join(lines[: line + 1] + lines[line:])


def damaged_values(data, suffix, chance):
    if suffix == ".json":
        yield json.dumps(with_wrong_value(json.loads(data), chance)).encode()
    elif suffix == ".jsonl":
        row = json.loads(data.splitlines()[0])
        yield json.dumps(with_wrong_value(row, chance)).encode()
    elif suffix == ".spacy":
        values = srsly.msgpack_loads(zlib.decompress(data))
        yield zlib.compress(srsly.msgpack_dumps(with_wrong_value(values, chance)))
    elif suffix in (".pieces", ""):
        yield srsly.msgpack_dumps(with_wrong_value(srsly.msgpack_loads(data), chance))


@pytest.fixture
def scratch(samples, tmp_path):
    return shutil.copytree(samples, tmp_path / "scratch")


@pytest.mark.parametrize(
    ("name", "read", "has_checksum", "rounds"),
    [
        ("bpe/tokenizer.json", vocabulary, False, 30),
        ("wordpiece/tokenizer.json", vocabulary, False, 30),
        ("unigram/tokenizer.json", vocabulary, False, 30),
        ("unigram/tokenizer.json", folder, False, 10),
        ("merges/vocab.json", folder, False, 10),
        ("merges/merges.txt", folder, False, 10),
        ("bert/vocab.txt", vocabulary, False, 10),
        ("bert/tokenizer_config.json", folder, False, 10),
        ("python/tokenizer_config.json", folder, False, 10),
        ("files/a.model", vocabulary, False, 10),
        ("files/a.parquet", vocabulary, True, 30),
        ("files/a.pieces", vocabulary, True, 30),
        ("pipeline/config.cfg", folder, False, 2),
        ("pipeline/meta.json", folder, False, 2),
        ("pipeline/pieces/model", pipeline, True, 2),
        ("corpus/a.txt.gz", texts, True, 30),
        ("corpus/a.csv", texts, False, 30),
        ("corpus/a.parquet", texts, False, 30),
        ("encoded/a.jsonl", decoded, False, 15),
        ("encoded/a.parquet", decoded, False, 30),
        ("encoded/a.spacy", decoded, True, 15),
    ],
)
def test_random_damage(scratch, name, read, has_checksum, rounds):
    path, chance = scratch / name, random.Random(name)
    data, sound, refusals = path.read_bytes(), read(path), 0

    def attempt(content):
        nonlocal refusals
        path.write_bytes(content)
        try:
            return read(path)
        except (ValueError, OSError) as error:
            assert str(scratch / name.partition("/")[0]) in str(error)
            refusals += 1
            return sound

    for _ in range(rounds):
        for content in damaged_bytes(data, chance):
            found = attempt(content)
            # An empty file is an empty corpus.
            assert found == sound or not (has_checksum and content)
        for content in damaged_values(data, path.suffix, chance):
            attempt(content)
    gc.enable()  # spaCy's own readers leave it off when they fail
    assert refusals


def test_a_damaged_vocabulary_leaves_the_garbage_collector_on():
    with pytest.raises(ValueError, match="damaged"):
        Vocabulary.from_bytes(small("word").to_bytes()[:-1])
    assert gc.isenabled()


@pytest.mark.parametrize(
    ("kind", "keys", "value", "message"),
    [
        ("bpe", ["model", "continuing_subword_prefix"], "x", "lacks the prefix"),
        ("bpe", ["model", "vocab", "a"], 7, "the same id"),
        ("bpe", ["model", "vocab", "\ud800"], 999, "lone surrogate"),
        ("wordpiece", ["post_processor", "special_tokens"], {}, "is damaged"),
        (
            "unigram",
            ["normalizer"],
            {"type": "Precompiled", "precompiled_charsmap": "////////"},
            "precompiled_charsmap has the wrong size",
        ),
    ],
)
@pytest.mark.parametrize("read", [vocabulary, folder])
def test_what_would_crash_tokenizers(scratch, kind, keys, value, message, read):
    path = scratch / kind / "tokenizer.json"
    spec = inner = json.loads(path.read_bytes())
    for key in keys[:-1]:
        inner = inner[key]
    inner[keys[-1]] = value
    path.write_text(json.dumps(spec))
    with pytest.raises(ValueError, match=message):
        read(path)


def test_a_switch_that_is_neither_true_nor_false(scratch):
    srsly.write_json(scratch / "bert/tokenizer_config.json", {"do_lower_case": "no"})
    with pytest.raises(ValueError, match=r"config\.json' sets do_lower_case to 'no'"):
        vocabulary(scratch / "bert/vocab.txt")


def test_an_editors_spaces_change_no_python_tokenizer(scratch):
    path = scratch / "python/vocab.txt"
    clean = folder(path)
    path.write_bytes(path.read_bytes().replace(b"\n", b" \t\r\n") + b"\r\n\r\n")
    assert folder(path) == clean


def test_damage_to_a_parquet_files_footer(scratch):
    path = scratch / "corpus/a.parquet"
    data = path.read_bytes()
    start = len(data) - 8 - int.from_bytes(data[-8:-4], "little")
    for place in range(start, data.index(b"pandas", start)):
        path.write_bytes(data[:place] + bytes([data[place] ^ 4]) + data[place + 1 :])
        try:
            assert len(texts(path)) == len(CORPUS)
        except ValueError as error:
            assert "a.parquet" in str(error)


@pytest.mark.parametrize(
    ("name", "read", "old", "new"),
    [
        ("files/a.parquet", vocabulary, "東".encode(), "西".encode()),
        ("files/a.parquet", vocabulary, b'"mora"', b'"unit"'),
        ("encoded/a.parquet", texts, b"smart", b"small"),
    ],
)
def test_a_change_in_our_own_parquet_is_found(scratch, name, read, old, new):
    path = scratch / name
    assert old in path.read_bytes()
    path.write_bytes(path.read_bytes().replace(old, new, 1))
    with pytest.raises(ValueError, match=r"a\.parquet' is damaged"):
        read(path)


@pytest.mark.parametrize(
    ("name", "read"), [("bert/vocab.txt", vocabulary), ("corpus/a.txt", texts)]
)
def test_a_file_whose_end_was_never_written(scratch, name, read):
    path = scratch / name
    path.write_bytes(path.read_bytes()[:100] + bytes(100))
    with pytest.raises(ValueError, match=r"line \d+: a run of zero bytes"):
        read(path)


def test_joined_spacy_files_lose_no_docs_unnoticed(scratch):
    path = scratch / "encoded/a.spacy"
    path.write_bytes(path.read_bytes() * 2)
    with pytest.raises(ValueError, match="as joined files do"):
        texts(path)


def test_a_list_of_ids_that_is_cut_off(scratch):
    path = write_texts(scratch / "encoded/a.txt", ["[5, 6]", "[5, 1"])
    with pytest.raises(ValueError, match=r"line 2: .* is not a list of ids"):
        decoded(path)


@pytest.mark.parametrize("format", ["parquet", "spacy"])
def test_packed_files_that_cannot_be_streamed(scratch, format):
    path = scratch / f"encoded/a.{format}"
    packed = path.with_name(f"{path.name}.gz")
    packed.write_bytes(gzip.compress(path.read_bytes()))
    assert texts(packed) == CORPUS
    packed.write_bytes(packed.read_bytes()[:-5])
    with pytest.raises(ValueError, match="cut off or is not gzip"):
        texts(packed)

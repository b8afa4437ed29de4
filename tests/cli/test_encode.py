import json
from pathlib import Path

import pandas as pd
import pytest
import spacy
from spacy.tokens import DocBin

from spacy_pieces import tokenizing
from spacy_pieces.jobs import decode_corpus, encode_corpus, outputs

from .. import checkpoints
from ..helpers import make_doc
from .samples import (
    PIECES,
    TEXTS,
    error_of,
    output_of,
    random_texts,
    write_texts,
    write_vocabulary,
)

FIXTURES = Path(__file__).parents[1] / "fixtures" / "encoded-v1"
DECODED = ["The cats sat.", "unbelievable 東 京 [UNK]", "the cat, the cat"]
FORMATS = ["parquet", "jsonl", "spacy"]


def rows_of(text):
    return [json.loads(line) for line in text.splitlines()]


def read_docs(path):
    return list(DocBin().from_disk(path).get_docs(spacy.blank("en").vocab))


def test_row_holds_ids_and_alignment(vocab):
    (row,) = rows_of(output_of("encode", vocab, "-", stdin="The cats sat.\n"))
    assert row.pop("encoded_with").startswith("v1:")
    assert row == {
        "text": "The cats sat.",
        "input_ids": [2, 14, 6, 11, 7, PIECES.index("."), 3],
        "token_index": [-1, 0, 1, 1, 2, 3, -1],
        "token_starts": [0, 4, 9, 12],
        "token_ends": [3, 8, 12, 13],
    }


def test_pandas_and_datasets_open_the_rows(vocab, corpus, tmp_path):
    import datasets

    expected = rows_of(output_of("encode", vocab, corpus))
    path = tmp_path / "out.parquet"
    report = json.loads(output_of("encode", vocab, corpus, path, "--json"))
    assert report["pieces"] == sum(len(row["input_ids"]) for row in expected)
    assert json.loads(pd.read_parquet(path).to_json(orient="records")) == expected
    dataset = datasets.Dataset.from_parquet(str(path), cache_dir=tmp_path / "cache")
    assert dataset.to_list() == expected


@pytest.mark.parametrize("name", [checkpoints.BERT, checkpoints.GPT2])
def test_ids_are_the_checkpoints_own(name, tmp_path, monkeypatch):
    texts = ["Don't  split 5km,\tplease.", "", " 東京 🦄\nline\u2028two "]
    corpus = write_texts(tmp_path / "a.jsonl", [json.dumps({"text": t}) for t in texts])
    expected = checkpoints.reference(name)(texts)["input_ids"]
    vocabulary, path = checkpoints.vocabulary(name), tmp_path / "b.jsonl"
    encode_corpus(vocabulary, corpus, path, mode="text")
    assert [row["input_ids"] for row in rows_of(path.read_text("utf-8"))] == expected
    monkeypatch.delattr(spacy, "blank")  # ids alone need no tokenizer
    encode_corpus(vocabulary, corpus, path, align=False, force=True)
    assert [row["input_ids"] for row in rows_of(path.read_text("utf-8"))] == expected
    if name == checkpoints.GPT2:
        assert list(decode_corpus(vocabulary, path)) == texts


@pytest.mark.parametrize("format", FORMATS)
def test_decode(vocab, corpus, tmp_path, format):
    path = tmp_path / f"out.{format}"
    output_of("encode", vocab, corpus, path)
    assert output_of("decode", vocab, path).splitlines() == DECODED
    assert output_of("decode", vocab, path, "--keep-control").startswith("[CLS] The")
    output_of("decode", vocab, path, tmp_path / "back.jsonl")
    back = rows_of((tmp_path / "back.jsonl").read_text("utf-8"))
    assert [row["text"] for row in back] == DECODED
    other = write_vocabulary(tmp_path / "other.txt", PIECES[:5] + PIECES[:4:-1])
    assert "1: this was encoded with another vocab" in error_of("decode", other, path)


@pytest.mark.parametrize("format", FORMATS)
def test_version_1_opens(format):
    texts = decode_corpus(FIXTURES / "vocab.txt", FIXTURES / f"corpus.{format}")
    assert list(texts) == DECODED


@pytest.mark.parametrize(
    ("row", "message"),
    [
        ({"input_ids": [6], "encoded_with": "v2:ab"}, "newer spacy-pieces"),
        ({"input_ids": [9999]}, "Id 9999 is not in this vocabulary"),
        ({"input_ids": [1.5]}, "not a list of ids"),
        ({"input_ids": None}, "not a list of ids"),
    ],
)
def test_decode_refuses(vocab, row, message):
    error = error_of("decode", vocab, "-", stdin="\n" + json.dumps(row))
    assert "standard input, line 2" in error
    assert message in error


def test_decode_lines_of_ids(vocab):
    lines = "2 6 11 3\n[5, 6]\n"
    assert (
        output_of("decode", vocab, "-", "-i", "text", stdin=lines) == "cats\nthe cat\n"
    )


def test_docs_keep_their_tokens_and_annotations(vocab, tmp_path):
    doc = make_doc("cat", "s ", "sat")
    doc[0].tag_ = "NN"
    doc.spans["found"] = [doc[:2]]
    folder = tmp_path / "in"
    folder.mkdir()
    DocBin(docs=[doc]).to_disk(folder / "a.spacy")
    DocBin().to_disk(folder / "b.spacy")
    write_texts(folder / "c.txt", ["The cats"])
    output_of("encode", vocab, folder, tmp_path / "out.spacy")
    first, second = read_docs(tmp_path / "out.spacy")
    assert [token._.pieces for token in first] == [["cat"], ["##s"], ["sat"]]
    assert (first[0].tag_, first.spans["found"][0].text) == ("NN", "cats")
    assert (second._.pieces, second[0].norm_) == (["The", "cat", "##s"], "the")
    rows = rows_of(output_of("encode", vocab, folder))
    assert [row["token_starts"] for row in rows] == [[0, 3, 5], [0, 4]]


@pytest.mark.parametrize("format", FORMATS)
def test_empty_corpus(vocab, tmp_path, format):
    path = tmp_path / f"out.{format}"
    output_of("encode", vocab, "-", path, stdin="\n")
    assert list(decode_corpus(vocab, path)) == []


@pytest.mark.parametrize("format", FORMATS)
def test_folder_of_files(vocab, tmp_path, monkeypatch, format):
    monkeypatch.setitem(outputs.FILE_BYTES, format, 5000)
    corpus = write_texts(tmp_path / "a.txt", random_texts(100))
    folder, file = tmp_path / "out", tmp_path / f"out.{format}"
    encode_corpus(vocab, corpus, folder, format=format, shard_characters=500)
    encode_corpus(vocab, corpus, file)
    assert len(list(folder.glob(f"*.{format}"))) > 1
    assert list(decode_corpus(vocab, folder)) == list(decode_corpus(vocab, file))


def test_renewing_the_tokenizer_changes_nothing(vocab, tmp_path, monkeypatch):
    texts = [f"w{number} don't (x{number})." for number in range(300)]
    corpus = write_texts(tmp_path / "a.txt", texts)
    expected = output_of("encode", vocab, corpus)
    builds = []
    build = tokenizing.TokenRules.build
    monkeypatch.setattr(
        tokenizing, "MAX_STRINGS", len(spacy.blank("en").vocab.strings) + 250
    )
    monkeypatch.setattr(
        tokenizing.TokenRules, "build", lambda rules: builds.append(1) or build(rules)
    )
    encode_corpus(vocab, corpus, tmp_path / "b.jsonl", shard_characters=1000)
    assert len(builds) > 1
    assert (tmp_path / "b.jsonl").read_text() == expected


def test_endless_punctuation_is_refused_and_long_words_are_not(vocab):
    texts = "a" * 100_000 + "\n" + "=_" * 50_000
    assert "line 2: this text has over" in error_of("encode", vocab, "-", stdin=texts)
    assert len(rows_of(output_of("encode", vocab, "-", "--no-align", stdin=texts))) == 2


def test_no_file_is_lost(vocab, tmp_path):
    corpus = write_texts(tmp_path / "a.jsonl", ['{"text": "cat"}'])
    other = write_texts(tmp_path / "b.jsonl", TEXTS)
    before = {path: path.read_bytes() for path in tmp_path.iterdir()}
    assert "also an input" in error_of("encode", vocab, corpus, corpus, "--force")
    assert "add --force" in error_of("encode", vocab, corpus, other)
    assert "add --force" in error_of("decode", vocab, corpus, other)
    assert "line 1" in error_of("decode", vocab, corpus, other, "--force")
    assert "not an empty" in error_of(
        "encode", vocab, corpus, tmp_path, "-f", "jsonl", "-F"
    )
    assert "line 1" in error_of("encode", vocab, other, corpus, "--force")
    assert {path: path.read_bytes() for path in tmp_path.iterdir()} == before


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        (["out.csv"], "End the output's name in"),
        (["out.jsonl.gz"], "End the output's name in"),
        (["out.jsonl", "--format", "parquet"], "takes jsonl"),
        (["nowhere/out.jsonl"], "There is no folder"),
        (["out.spacy", "--no-align"], "Keep the alignment"),
        (["--no-align", "--mode", "token"], "Keep the alignment"),
        (["--mode", "words"], "context, text, token"),
        (["--lang", "klingon"], "no language 'klingon'"),
        (["--input-format", "xml"], "Unknown format"),
        (["-n", "0"], "Give 1 or more"),
    ],
)
def test_bad_settings(vocab, corpus, monkeypatch, arguments, message):
    monkeypatch.chdir(corpus.parent)
    assert message in error_of("encode", vocab, corpus, *arguments)
    assert list(corpus.parent.iterdir()) == [corpus]

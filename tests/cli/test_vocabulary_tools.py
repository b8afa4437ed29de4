import json

import pytest

from spacy_pieces.opening import open_vocabulary
from spacy_pieces.training import KINDS, train_vocabulary

from .samples import PIECES, TEXTS, error_of, output_of, write_texts


def pieces_of(vocabulary, text):
    (shown,) = json.loads(output_of("show", vocabulary, text, "--json"))
    return [piece for token in shown["tokens"] for piece in token["pieces"]]


@pytest.mark.parametrize("kind", KINDS)
def test_what_is_trained_encodes_and_decodes(kind, corpus, tmp_path):
    path = tmp_path / "a.pieces"
    report = output_of("train", corpus, path, "-k", kind, "--reserve", "<r>", "--json")
    vocabulary = open_vocabulary(path)
    assert json.loads(report) == {"kind": kind, "size": len(vocabulary)}
    assert "<r>" in vocabulary.pieces
    rows = output_of("encode", path, "-", stdin="cat")
    assert output_of("decode", path, "-", stdin=rows) == "cat\n"


def test_train_passes_its_settings_on(tmp_path):
    path, settings = tmp_path / "a.pieces", ["--min-count", 2, "--no-lower"]
    output_of("train", "-", path, "-k", "word", *settings, stdin="\n".join(TEXTS))
    expected = train_vocabulary(TEXTS, "word", min_count=2, lower=False)
    assert open_vocabulary(path).to_bytes() == expected.to_bytes()


def test_unit_table(tmp_path):
    output_of("train", "-", tmp_path / "a.parquet", "-k", "mora", stdin="しゃっくり")
    assert pieces_of(tmp_path / "a.parquet", "しゃっくり") == ["しゃ", "っ", "く", "り"]


@pytest.mark.parametrize("name", ["edited.pieces", "edited-v1.5"])
def test_words_from_stats_feed_edit(vocab, tmp_path, name):
    corpus = write_texts(tmp_path / "a.txt", ["The cats sat.", "unbelievable 🦄"])
    words, edited = tmp_path / "words.txt", tmp_path / name
    output_of("stats", vocab, corpus, "--words", words)
    report = output_of("edit", vocab, edited, "--add", words, "--word", "cat")
    assert "Added: 3" in report
    assert "Skipped (already in the vocabulary): 1" in report
    (after,) = json.loads(output_of("stats", edited, corpus, "--json"))
    assert (after["most_split"], after["unknown_rate"]) == ([], 0)


def test_remove_and_prune(vocab, tmp_path):
    path = tmp_path / "a.pieces"
    report = json.loads(output_of("edit", vocab, path, "-r", "##bel", "--json"))
    assert (report["removed"], report["size_after"]) == (["##believ"], len(PIECES) - 1)
    output_of("edit", vocab, path, "--prune", "-", "--prune-exact", "-F", stdin="cats")
    assert list(open_vocabulary(path).pieces) == [*PIECES[:5], "cat", "##s"]


def test_refusals(vocab, corpus, tmp_path):
    path = tmp_path / "a.pieces"
    assert "wordpiece" in error_of("train", corpus, path, "-k", "bert")
    assert "End the name in" in error_of("edit", vocab, tmp_path / "a.json")
    assert "not an empty folder" in error_of("edit", vocab, tmp_path, "--force")
    assert "not a regular expression" in error_of("edit", vocab, path, "-r", "[")
    assert "needs a corpus" in error_of("edit", vocab, path, "--prune-exact")
    assert "Only one" in error_of("edit", vocab, path, "-a", "-", "-p", "-")
    output_of("edit", vocab, path)
    assert "add --force" in error_of("train", corpus, path, "-k", "char")
    assert "also an input" in error_of("edit", path, path, "--force")

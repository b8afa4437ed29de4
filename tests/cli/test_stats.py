import json

import numpy as np
import spacy

from spacy_pieces.jobs import corpus_stats, stats

from .. import checkpoints
from .samples import (
    PIECES,
    error_of,
    output_of,
    random_texts,
    write_texts,
    write_vocabulary,
)


def test_figures(vocab, corpus):
    (found,) = json.loads(
        output_of("stats", vocab, corpus, "--json", "--max-length", 7)
    )
    assert found == {
        "name": str(vocab),
        "mode": "context",
        "texts": 3,
        "tokens": 13,
        "pieces": 16,
        "pieces_per_token": 16 / 13,
        "unknown_rate": 1 / 16,
        "length_percentiles": {"50": 7, "90": 8, "95": 8, "99": 8, "100": 8},
        "max_length": 7,
        "past_max_length": 1 / 3,
        "lengths": {"7": 2, "8": 1},
        "most_split": [
            {"word": "unbelievable", "occurrences": 1, "pieces": 3},
            {"word": "cats", "occurrences": 1, "pieces": 2},
            {"word": "東京", "occurrences": 1, "pieces": 2},
        ],
        "most_unknown": [{"word": "🦄", "occurrences": 1, "pieces": 1}],
    }


def test_figures_match_the_checkpoints_tokenizer(tmp_path):
    texts = [*random_texts(98), "a " * 510, "a " * 511]
    corpus, name = write_texts(tmp_path / "a.txt", texts), checkpoints.BERT
    (found,) = corpus_stats(
        checkpoints.vocabulary(name), corpus, mode="text", shard_characters=2000
    )
    ids = checkpoints.reference(name)(texts)["input_ids"]
    lengths = [len(row) for row in ids]
    assert found.tokens == sum(map(len, spacy.blank("en").pipe(texts)))
    assert found.pieces == sum(lengths) - 200
    assert found.unknown_rate == sum(row.count(100) for row in ids) / found.pieces
    assert (found.max_length, found.past_max_length) == (512, 0.01)
    for rank, length in found.length_percentiles.items():
        assert length == np.percentile(lengths, rank, method="inverted_cdf")


def test_table_plot_and_word_list(vocab, corpus, tmp_path):
    larger = write_vocabulary(tmp_path / "larger.txt", [*PIECES, "unbelievable"])
    words = tmp_path / "words.txt"
    table = output_of("stats", vocab, larger, corpus, "--words", words, "--top", 2)
    lines = [" ".join(line.split()) for line in table.splitlines()]
    assert "Pieces per token 1.23 1.08" in lines
    assert f"5-8 {'█' * 16} 3 {'█' * 16} 3" in lines
    assert "Most split unbelievable (1 × 3) cats (1 × 2)" in lines
    assert words.read_text("utf-8") == "unbelievable\ncats\n🦄\n"
    assert "also an input" in error_of("stats", vocab, corpus, "-w", corpus, "-F")


def test_word_counts_are_bounded_and_keep_frequent_words(vocab, tmp_path, monkeypatch):
    monkeypatch.setattr(stats, "TRACKED_WORDS", 10)
    sizes, add = [], stats._Words.add
    monkeypatch.setattr(
        stats._Words,
        "add",
        lambda words, new: add(words, new) or sizes.append(len(words)),
    )
    rare = [a + b for a in "bdfghjklmp" for b in "bdfghjklmp"]
    corpus = write_texts(tmp_path / "a.txt", [f"cats {word}" for word in rare])
    (found,) = corpus_stats(vocab, corpus, top=1, shard_characters=100)
    assert found.most_split == [("cats", 100, 200)]
    assert max(sizes) <= 20


def test_corpus_without_text(vocab):
    assert "has no text" in error_of("stats", vocab, "-", stdin="\n")


def test_words_cannot_steer_the_terminal(vocab):
    table = output_of("stats", vocab, "-", stdin="a\x1bcb\u202ed\n")
    assert r"a\x1bcb\u202ed (1 × " in table

import json
import re
from collections import Counter

import pytest
import spacy
from hypothesis import given
from hypothesis import strategies as st
from spacy.tokens import DocBin

from spacy_pieces.arrays import decode_batch, to_arrays
from spacy_pieces.training import KINDS, train_vocabulary
from spacy_pieces.vocabularies.units import SMALL_KANA

from .. import helpers
from .kinds import CORPUS, ids, pieces, small

KANA = st.text("かきゃゅっヶン \n\rｷｬﾞ\u3099a𠮷", max_size=8)


def test_words_follow_keras_rules():
    texts = ["The cat; the DOG's dog.", "A dog\tand\na cat, naïve—yes"]
    words = train_vocabulary(texts, "word")
    ranked = ["the", "cat", "dog", "a", "dog's", "and", "naïve—yes"]
    assert words.pieces == ["<pad>", "<unk>", *ranked]
    few = train_vocabulary(texts, "word", num_words=4)
    arrays = to_arrays(
        few, ["the dog, a cat!", "cat"], width=3, pad_side="left", truncate_side="left"
    )
    assert arrays["ids"].tolist() == [[1, 1, 3], [0, 0, 3]]
    assert ids(train_vocabulary(texts, "word", unk_piece=""), "the emu cat") == [1, 2]


@given(
    texts=st.lists(helpers.texts, max_size=4),
    lower=st.booleans(),
    filters=st.sampled_from(["", ".,\n", "—\u3000´ "]),
    split=st.sampled_from([" ", ",", "--", "中"]),
)
def test_words_are_those_of_replacing_and_splitting(texts, lower, filters, split):
    def words_of(text):
        text = text.lower() if lower else text
        parts = text.split(split)
        return [w for p in parts for w in re.split(f"[\ud800{filters}]", p) if w]

    texts = ["x", *texts]
    trained = train_vocabulary(texts, "word", lower=lower, filters=filters, split=split)
    counts = Counter(word for text in texts for word in words_of(text))
    assert trained.pieces[2:] == [word for word, _ in counts.most_common()]
    wanted = [trained.piece_ids[word] for text in texts for word in words_of(text)]
    assert trained.encode(texts)[0].tolist() == wanted
    assert [p[0] for text in texts for p in trained.segment(text)] == wanted
    assert trained.encode(texts)[1].tolist() == [len(words_of(t)) for t in texts]


def test_captions_get_start_and_end_words():
    settings = {"bos_piece": "<start>", "eos_piece": "<end>", "reserved": ["<img>"]}
    words = train_vocabulary(["a cat", None, float("nan")], "word", **settings)
    assert words.pieces == ["<pad>", "<unk>", "<img>", "<start>", "<end>", "a", "cat"]
    rows = to_arrays(words, ["a cat a <end>", None], width=4)["ids"]
    assert rows.tolist() == [[3, 5, 6, 4], [3, 4, 0, 0]]
    assert decode_batch(words, rows) == ["a cat", ""]


@given(seen=st.lists(KANA, max_size=4), texts=st.lists(KANA, max_size=4))
def test_units_follow_the_table_rule(seen, texts):
    rule = re.compile(f".[{SMALL_KANA}]?")
    units = dict.fromkeys(unit for text in ["あ", *seen] for unit in rule.findall(text))
    table = {unit: id_ for id_, unit in enumerate(units, 10)} | {" ": 2}
    wanted = [[table.get(unit, 0) for unit in rule.findall(text)] for text in texts]
    trained = train_vocabulary(["あ", *seen], "unit")
    found, counts = trained.encode(texts)
    segmented = [id_ for text in texts for id_, _, _ in trained.segment(text)]
    assert found.tolist() == segmented == sum(wanted, [])  # noqa: RUF017
    assert counts.tolist() == list(map(len, wanted))


def test_units_are_cut_so_that_the_end_marker_fits():
    table = train_vocabulary(["かった ね"], "unit")
    rows = to_arrays(table, ["かった ねね", "た?"], width=4)["ids"]
    assert rows.tolist() == [[10, 11, 2, 3], [11, 0, 3, 1]]
    assert decode_batch(table, [*rows, [13, 3, 13]]) == ["かった ", "た", "ね"]


@pytest.mark.parametrize(
    ("text", "morae"),
    [
        ("かわ", "か|わ"),
        ("しゃっくり", "しゃ|っ|く|り"),
        ("かった", "か|っ|た"),
        ("か\u3099", "が"),
        ("き\u3099ゃ", "ぎゃ"),
        ("ｷｬ", "キャ"),
        ("ｷﾞｬｯﾌﾟ", "ギャ|ッ|プ"),
        ("ゃあ ゃ", "ゃ|あ| |ゃ"),
        ("ファーン一ヶ月ぇ", "ファ|ー|ン|一|ヶ|月|ぇ"),
    ],
)
def test_morae(text, morae):
    assert "|".join(pieces(train_vocabulary([text], "mora"), text)) == morae


@pytest.mark.parametrize("kind", KINDS)
def test_size_minimum_count_and_reserved_pieces(kind):
    size = {"bpe": 275, "wordpiece": 100, "unigram": 70}.get(kind, 15)
    trained = train_vocabulary(iter(CORPUS), kind, size=size, reserved=["<lang>"])
    assert size - 5 <= len(trained) <= size
    assert trained.piece_ids["<lang>"] in trained.control_ids
    assert "<lang>" not in pieces(trained, "a <lang> b")
    assert "<lang>" in pieces(trained.allowing(["<lang>"]), "a <lang> b")
    common = train_vocabulary(CORPUS, kind, min_count=4)
    assert len(common) < len(train_vocabulary(CORPUS, kind))
    assert common.decode(ids(common, "the")) == "the"


@pytest.mark.parametrize(
    "kind", ["bpe", "wordpiece", "unigram", "char", "unit", "mora"]
)
def test_the_corpus_decodes_to_itself(kind):
    for text in (CORPUS[0], "しゃっくりが"):
        assert small(kind).decode(ids(small(kind), text)) == text


def test_files_give_the_ids_of_their_texts(tmp_path):
    (tmp_path / "a.txt").write_bytes("\r\n".join(CORPUS).encode("utf-8-sig"))
    lines = [json.dumps({"body": text}) for text in [*CORPUS, None]]
    (tmp_path / "a.jsonl").write_text("\n".join(lines))
    DocBin(docs=spacy.blank("en").pipe(CORPUS)).to_disk(tmp_path / "a.spacy")
    for name, column in [("a.txt", None), ("a.jsonl", "body"), ("a.spacy", None)]:
        trained = train_vocabulary(tmp_path / name, "unit", column=column)
        assert trained.pieces == small("unit").pieces


@pytest.mark.parametrize("kind", KINDS)
def test_an_empty_or_bad_corpus_is_refused(kind):
    with pytest.raises(ValueError, match="no text"):
        train_vocabulary(["", None], kind)
    with pytest.raises(TypeError, match="int"):
        train_vocabulary(["a", 3], kind)


@pytest.mark.parametrize(
    ("kind", "settings", "message"),
    [
        ("words", {}, "Choose one of"),
        ("word", {"size": 2}, "Raise the size"),
        ("bpe", {"size": 100}, "Raise the size"),
        ("bpe", {"size": 10**10}, "over the limit"),
        ("wordpiece", {"size": 20}, "no room for the corpus's characters"),
        ("unigram", {"size": 20}, "no room for the corpus's characters"),
        ("word", {"min_count": 99}, "Lower min_count"),
        ("word", {"size": 0}, "whole number"),
        ("word", {"reserved": "<a>"}, "is a list"),
        ("char", {"reserved": ["a"]}, "cannot be a control piece"),
        ("char", {"filters": "."}, "not for char"),
        ("unit", {"unk_piece": ""}, "needs an unknown piece"),
    ],
)
def test_bad_settings_are_named(kind, settings, message):
    with pytest.raises(ValueError, match=message):
        train_vocabulary(CORPUS, kind, **settings)


@pytest.mark.parametrize("kind", ["bpe", "wordpiece", "unigram"])
def test_a_very_long_word_is_trained_on_in_parts(kind):
    vocabulary = train_vocabulary(["a" * 5000 + " " * 5000], kind, size=400)
    assert 1 < max(map(len, vocabulary.pieces)) <= len("##") + 1000


def test_a_long_text_is_cut_between_its_words():
    whole = train_vocabulary(["seven  cats\n" * 500], "bpe", size=400)
    lines = train_vocabulary(["seven  cats\n"] * 500, "bpe", size=400)
    assert set(whole.pieces) == set(lines.pieces)

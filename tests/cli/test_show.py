import json
import unicodedata
from itertools import accumulate

import pytest
import spacy
from hypothesis import given
from hypothesis import strategies as st
from rich.cells import cell_len

from spacy_pieces.display import format_splits, split_texts
from spacy_pieces.opening import open_source, open_vocabulary

from .. import checkpoints, helpers
from .samples import PIECES, error_of, output_of, write_vocabulary


def test_tokens_stand_over_pieces_and_ids(vocab, monkeypatch):
    monkeypatch.chdir(vocab.parent)
    assert output_of("show", "vocab.txt", "東京 cats").splitlines() == [
        "tokens    │       │ 東京  │ cats    │",
        "vocab.txt │ [CLS] │ 東 京 │ cat ##s │ [SEP]",
        "6 ids     │ 2     │ 12 13 │ 6   11  │ 3",
    ]


def test_wide_and_combining_characters_line_up(vocab, tmp_path):
    other = write_vocabulary(tmp_path / "b.txt", [*PIECES, "東京タワー", "🦄"])
    (splits,) = split_texts("東京タワー e\u0301 🦄 ｶﾞ", {"a": vocab, "表": other})

    def cells(character):
        wide = unicodedata.east_asian_width(character) in "WF"
        return 0 if unicodedata.combining(character) else 1 + wide

    lines = format_splits(splits, 200).splitlines()
    bars = {
        tuple(
            place
            for character, place in zip(line, accumulate(map(cells, line)), strict=True)
            if character == "│"
        )
        for line in lines
    }
    assert (len(lines), len(bars)) == (5, 1)


def test_wrapping_loses_no_id_and_lets_no_control_through(vocab):
    opened, nlp = open_source(vocab)._replace(name="v"), spacy.blank("xx")

    @given(helpers.texts, st.integers(30, 60))
    def check(text, width):
        (splits,) = split_texts(nlp(f"{text} {'ab' * 30}"), opened)
        lines = format_splits(splits, width).split("\n")
        shown = " ".join(line.partition("│")[2] for line in lines[2::4])
        assert list(map(int, shown.replace("│", " ").split())) == splits[0].ids
        assert max(map(cell_len, lines)) <= width
        assert "Cc" not in map(unicodedata.category, "".join(lines))

    check()


def test_terminal_escapes_stay_text(vocab):
    shown = output_of("show", vocab, "-", stdin="a\x1bcb \x9b2J\x07\n")
    assert r"a\x1bcb" in shown
    assert r"\x9b2J\x07" in shown
    assert r"no\x1bc.json" in error_of("show", "no\x1bc.json", "a")


def test_hub_name_and_json():
    (found,) = json.loads(output_of("show", checkpoints.ROBERTA, "Hi cats", "--json"))
    assert found["ids"] == checkpoints.reference(checkpoints.ROBERTA).encode("Hi cats")
    assert found["tokens"][1] == {"text": "cats", "pieces": ["Ġcats"], "ids": [10017]}


def test_pipeline_brings_its_tokenizer_and_mode(vocab, corpus, tmp_path):
    nlp = spacy.blank("xx")
    nlp.tokenizer.add_special_case("cats", [{"ORTH": "cat"}, {"ORTH": "s"}])
    loader = {"@model_loaders": "spacy-pieces.WordpieceLoader.v1", "path": str(vocab)}
    nlp.add_pipe("sentencizer")
    nlp.add_pipe("pieces", config={"model": {"mode": "token", "loader": loader}})
    nlp.initialize()
    nlp.to_disk(tmp_path / "nlp")

    def pieces(*options):
        shown = output_of("show", tmp_path / "nlp", "cats", "--json", *options)
        return [token["pieces"] for token in json.loads(shown)[0]["tokens"]]

    assert pieces() == [["cat"], ["s"]]
    assert pieces("--mode", "context") == [["cat"], ["##s"]]
    assert pieces("--lang", "en") == [["cat", "##s"]]
    rows = output_of("encode", tmp_path / "nlp", corpus, "-n", 2).splitlines()
    assert json.loads(rows[0])["token_starts"] == [0, 4, 7, 9, 12]


def test_tokenizer_that_cannot_be_rebuilt_is_not_swapped_for_another(vocab):
    nlp = spacy.blank("xx")
    loader = {"@model_loaders": "spacy-pieces.WordpieceLoader.v1", "path": str(vocab)}
    nlp.add_pipe("pieces", config={"model": {"loader": loader}}).initialize()
    nlp.tokenizer = helpers.make_doc
    assert split_texts(nlp.make_doc("a b"), nlp)[0][0].tokens == ["a b"]
    with pytest.raises(ValueError, match="not the one in its config"):
        split_texts("a b", nlp)


def test_files_and_folders(vocab, tmp_path):
    assert list(open_vocabulary(vocab.parent).pieces) == PIECES
    characters = write_vocabulary(tmp_path / "chars.txt", ["[UNK]", "a", "b"])
    assert open_vocabulary(characters).kind == "char"
    tokenizer = checkpoints.reference(checkpoints.GPT2).backend_tokenizer
    tokenizer.save(str(tmp_path / "tokenizer.json"))
    tokenizer.model.save(str(tmp_path))
    for name in ("tokenizer.json", "vocab.json"):
        ids, _ = open_vocabulary(tmp_path / name).encode(["Hi cats"])
        assert ids.tolist() == tokenizer.encode("Hi cats").ids


@pytest.mark.parametrize(
    ("name", "message"),
    [
        ("missing.json", "There is no file"),
        ("./no/such/folder", "neither a folder nor a hub name"),
        ("blank", "no initialized spacy-pieces encoder"),
        ("blank/tokenizer", "is not a vocabulary file"),
    ],
)
def test_what_is_no_vocabulary(tmp_path, monkeypatch, name, message):
    monkeypatch.chdir(tmp_path)
    spacy.blank("xx").to_disk("blank")
    assert message in error_of("show", name, "text")

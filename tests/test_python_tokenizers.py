"""Tokenizers written in Python, against their own classes."""

import pickle
import sys
import unicodedata
from functools import cache, partial
from itertools import pairwise
from pathlib import Path
from types import SimpleNamespace

import pytest
import spacy
from hypothesis import given, settings
from hypothesis import strategies as st
from spacy.tokens import Doc
from spacy.vocab import Vocab

from spacy_pieces.encoders import Encoder
from spacy_pieces.loaders import HFPieceEncoderLoader
from spacy_pieces.vocabularies import Vocabulary, locating

from . import python_checkpoints as build
from .python_checkpoints import BUILDERS, ENGLISH, JAPANESE

pytestmark = pytest.mark.filterwarnings("ignore:Recommended. pip install sacremoses")

TEXTS = [
    *(
        JAPANESE,
        ENGLISH,
        "MKTAY IAK",
        "",
        " ",
        " \n\t",
        "a  b",
        " a\tb\r\nc\xa0d\u3000e ",
    ),
    *("a \u200b b \ufffd c \xad d", "İstanbul ﬁne e\u0301 ｶﾞｲﾄﾞ", "👨‍👩‍👧 の ㍿ ゛ ﷺ"),
    *(
        "か\u3099っこう が Ａ ｶ 東",
        "𠮷野家で鬱 a\u2028b \x85",
        "x" * 150 + " a",
        "## ##a @@",
    ),
]
FRAGMENTS = [
    *"ab .東京都がｶﾞ\u3099\u0301\n\r\u200b\u3000鬱ﬁ",
    "について",
    "the",
    "5",
    "km",
]
every_class = pytest.mark.parametrize("name", BUILDERS)


@pytest.fixture(scope="module")
def checkpoint(tmp_path_factory):
    from transformers import AutoTokenizer

    @cache
    def load(name):
        folder = BUILDERS[name](tmp_path_factory.mktemp(name))
        vocabulary = HFPieceEncoderLoader(name=folder).load()
        return SimpleNamespace(
            vocabulary=vocabulary,
            reference=AutoTokenizer.from_pretrained(folder),
            text=Encoder(vocabulary, "text"),
            context=Encoder(vocabulary, "context"),
        )

    return load


def glued(*words):
    return Doc(Vocab(), list(words), [False] * len(words))


def token_pieces(encoder, doc):
    """For each token, its pieces with the text that they cover."""
    ids, lengths, spans, _, _ = encoder.encode([doc], spans=True)
    pieces, text = encoder.vocabulary.pieces, doc.text
    return [
        [
            (pieces[id_], text[token.idx + start : token.idx + end])
            for id_, (start, end) in zip(
                ids[first:stop], spans[first:stop], strict=True
            )
        ]
        for token, (first, stop) in zip(doc, pairwise(lengths.cumsum()), strict=False)
    ]


def strings(encoder, doc):
    return [" ".join(p for p, _ in pieces) for pieces in token_pieces(encoder, doc)]


@every_class
def test_text_mode_gives_the_class_ids(checkpoint, name):
    loaded = checkpoint(name)
    expected = [loaded.reference.encode(text) for text in TEXTS]
    docs = list(spacy.blank("xx").pipe(TEXTS))
    for encoded in (loaded.text.encode(docs), loaded.text.encode_strings(TEXTS)):
        assert [
            ragged.data.ravel().tolist() for ragged in encoded.raggeds()
        ] == expected


@every_class
@settings(max_examples=25)
@given(words=st.lists(st.sampled_from(FRAGMENTS), min_size=1, max_size=12))
def test_any_tokens(checkpoint, name, words):
    loaded, doc = checkpoint(name), glued(*words)
    expected = loaded.reference.encode(doc.text)
    assert loaded.text.encode([doc]).ids.tolist() == expected
    for token, pieces in zip(doc, token_pieces(loaded.context, doc), strict=True):
        assert all(covered in token.text for _, covered in pieces)


@every_class
def test_tokens_after_hard_text_keep_their_pieces(checkpoint, name):
    loaded = checkpoint(name)
    for text in TEXTS:
        doc = Doc(Vocab(), [*text.split(), "A", "."])
        for encoder in (loaded.text, loaded.context):
            *_, letter, stop = token_pieces(encoder, doc)
            assert "".join(covered for _, covered in letter).strip() == "A", text
            assert "".join(covered for _, covered in stop).strip() == ".", text


@pytest.mark.parametrize(
    ("name", "word", "expected"),
    [
        ("mecab", "ｶﾞｲﾄﾞ", [("ガイド", "ｶﾞｲﾄﾞ")]),
        ("mecab", "か\u3099", [("が", "か\u3099")]),
        ("mecab", "鬱", [("[UNK]", "鬱")]),
        ("mecab", "\u200b", [("[UNK]", "\u200b")]),
        ("mecab-lower", "KM", [("km", "KM")]),
        ("mecab-char", "が", [("が", "が")]),
        ("mecab-char", "ｶﾞ鬱ﬁ", [("ガ", "ｶﾞ"), ("[UNK]", "鬱"), ("f", "ﬁ"), ("i", "ﬁ")]),
        ("basic", "k\xadm", [("km", "k\xadm")]),
        ("basic", "e\u0301", [("é", "e\u0301")]),
        ("wordless-char", "Ａ", [("A", "Ａ")]),
        ("legacy-bert", "鬱兙東", [("[UNK]", "鬱"), ("[UNK]", "兙"), ("東", "東")]),
        ("esm", "MzzK", [("M", "M"), ("<unk>", "zz"), ("K", "K")]),
        ("bertweet", "adog", [("a@@", "a"), ("dog", "dog")]),
        ("byt5", "éa", [("Ã", "é"), ("©", "é"), ("a", "a")]),
        ("bert-generation", "é", [("▁", ""), ("<0xC3>", "é"), ("<0xA9>", "é")]),
    ],
)
def test_offsets(checkpoint, name, word, expected):
    loaded = checkpoint(name)
    for encoder in (loaded.text, loaded.context):
        assert token_pieces(encoder, glued(word)) == [expected]


@pytest.mark.parametrize(
    ("name", "words", "text", "context"),
    [
        ("mecab", "私 は 東京 に", "私|は|東京|に", "私|は|東京|に"),
        ("mecab", "私 は 東 京 に", "私|は|東京||に", "私|は|東|##京|に"),
        (
            "ipadic",
            "学校 に つい て 話",
            "学校|について|||話",
            "学校|に|##つ ##い|##て|話",
        ),
        (
            "mecab",
            "学校 に つい て 話",
            "学校|に|つ ##い|て|話",
            "学校|に|つ ##い|て|話",
        ),
        ("mecab", "ｶﾞ ｲﾄﾞ が", "ガイド||が", "ガ|##イド|が"),
        ("mecab", "5 km", "5|km", "5|km"),
        ("basic", "5 km", "5|##km", "5|##km"),
        ("basic", "5 k m .", "5|##km||.", "5|##k|##m|."),
        ("basic", "東 鬱 京", "[UNK]||", "東|[UNK]|##京"),
        ("mecab-char", "東 京都", "東|京 都", "東|京 都"),
    ],
)
def test_a_glued_token_goes_on_with_the_word(checkpoint, name, words, text, context):
    loaded, doc = checkpoint(name), glued(*words.split())
    assert strings(loaded.text, doc) == text.split("|")
    assert strings(loaded.context, doc) == context.split("|")


@every_class
def test_control_strings_stay_text(checkpoint, name):
    vocabulary = checkpoint(name).vocabulary
    control = [vocabulary.pieces[id_] for id_ in sorted(vocabulary.control_ids)[:8]]
    wide = ["".join(chr(ord(c) + 0xFEE0) for c in piece) for piece in control]
    assert [unicodedata.normalize("NFKC", text) for text in wide] == control
    texts = [*control, *wide, "a " + " ".join(control), "".join(control)]
    hidden = vocabulary.control_ids - {vocabulary.roles["unk"]}
    for copy in (vocabulary, pickle.loads(pickle.dumps(vocabulary))):
        ids, counts = copy.encode(texts)
        assert hidden.isdisjoint(ids.tolist())
        assert counts.all()


def test_allowed_and_added_pieces_keep_their_ids(tmp_path):
    from transformers import AutoTokenizer

    pieces = list(dict.fromkeys(build.japanese_pieces()))
    reference = AutoTokenizer.from_pretrained(
        build.japanese_bert(tmp_path, pieces=pieces)
    )
    reference.add_tokens(["京都に"])
    reference.save_pretrained(tmp_path)
    vocabulary = HFPieceEncoderLoader(name=tmp_path).load().allowing(["[MASK]"])
    doc = glued("[MASK]", "は", "京都", "に", "住ん")
    assert Encoder(vocabulary, "text").encode([doc]).ids.tolist() == reference.encode(
        doc.text
    )
    assert strings(Encoder(vocabulary), doc)[:4] == ["[MASK]", "は", "京 ##都", "に"]


@pytest.mark.parametrize(("start", "line_end"), [("", "\n"), ("\ufeff", "\r\n")])
def test_an_id_is_its_line_number(tmp_path, start, line_end):
    pieces = build.japanese_pieces()
    build.japanese_bert(tmp_path)
    (tmp_path / "vocab.txt").write_bytes((start + line_end.join(pieces)).encode())
    loaded = HFPieceEncoderLoader(name=tmp_path).load()
    for vocabulary in (loaded, Vocabulary.from_bytes(loaded.to_bytes())):
        assert vocabulary.pieces == pieces
        assert vocabulary.encode(["学校"])[0].tolist() == [pieces.index("学校")]


@every_class
def test_saving_needs_no_source_and_keeps_no_path(tmp_path, name):
    folder = BUILDERS[name](tmp_path / "source")
    vocabulary = HFPieceEncoderLoader(name=folder).load()
    expected = vocabulary.encode(TEXTS)[0].tolist()
    folder.rename(tmp_path / "moved")
    data = vocabulary.to_bytes()
    assert Vocabulary.from_bytes(data).encode(TEXTS)[0].tolist() == expected
    assert data == HFPieceEncoderLoader(name=tmp_path / "moved").load().to_bytes()


@pytest.mark.parametrize("name", ["mecab", "ipadic", "mecab-char"])
def test_a_long_text_gets_the_class_ids(checkpoint, name):
    loaded, text = checkpoint(name), (JAPANESE + "ｶﾞｲﾄﾞ \n") * 300
    ids = loaded.text.encode_strings([text]).ids
    assert ids.tolist() == loaded.reference.encode(text)


@pytest.mark.parametrize("name", ["mecab", "basic", "mecab-char", "marian"])
@pytest.mark.parametrize("unit", ["a", "\u200b", "私は", "\u0301\u0323"])
def test_a_very_long_token(checkpoint, name, unit):
    doc = Doc(Vocab(), [unit * (20_000 // len(unit)), "."])
    assert token_pieces(checkpoint(name).context, doc)[1][-1][1] == "."


@pytest.mark.parametrize(
    ("name", "module"),
    [("mecab", "fugashi"), ("mecab", "unidic_lite"), ("ipadic", "ipadic")],
)
def test_a_missing_package_names_the_extra(
    checkpoint, tmp_path, monkeypatch, name, module
):
    saved = checkpoint(name).vocabulary.to_bytes()
    monkeypatch.setitem(sys.modules, module, None)
    with pytest.raises(ImportError, match=rf"`{module}`.*spacy-pieces\[ja\]"):
        Vocabulary.from_bytes(saved)
    with pytest.raises(ImportError, match=rf"`{module}`.*spacy-pieces\[ja\]"):
        HFPieceEncoderLoader(name=BUILDERS[name](tmp_path)).load()


def test_a_stored_vocabulary_opens():
    data = (Path(__file__).parent / "fixtures" / "japanese-bert-v1.bin").read_bytes()
    assert Vocabulary.from_bytes(data).encode(["東京に"])[0].tolist() == [5, 6, 7]


@given(st.lists(st.text(" aB，ｶﾞが\u3099ﬁ\n", min_size=1, max_size=4), max_size=6))
def test_both_ways_of_locating_agree(parts):
    text = "".join(parts)
    for form in (str, partial(unicodedata.normalize, "NFKC")):
        spellings = [form(part).replace(" ", "") for part in parts]
        if spans := locating._locate_verbatim(text, spellings):
            assert spans == locating._locate_folded(text, spellings)

"""PinyinEncoder.v1, and the readings that tokens show."""

import pickle
import sys
from functools import cache
from itertools import pairwise
from pathlib import Path

import pytest
import spacy
from hypothesis import given
from hypothesis import strategies as st
from pypinyin import Style, pinyin
from spacy.tokens import Doc, DocBin
from spacy.vocab import Vocab

from spacy_pieces.encoders.architectures import piece_encoder
from spacy_pieces.pinyin import dictionaries
from spacy_pieces.pinyin.architectures import pinyin_encoder
from spacy_pieces.pinyin.pieces import own_readings
from spacy_pieces.pinyin.symbols import spell

from ..checkpoints import BERT_CHINESE, GPT2, XLMR, vocabulary
from .models import CHINESE_ENCODER, glued, pinyin_model, spelled

model = cache(pinyin_model)
FIXTURES = Path(__file__).parents[1] / "fixtures"


@pytest.mark.parametrize("source", ["combined", "dictionary"])
@pytest.mark.parametrize(
    ("text", "expected"),
    [
        ("银行", "U 2yin 2hang U"),
        ("行走", "U 2xing 3zou U"),
        ("绿色的女装", "U 4lv 4se 5de 3nv 1zhuang U"),
        ("兙", "U U U"),
        ("⺮", "U U U"),
        ("a", "U U U"),
        ("", "U U"),
        ("hello银行 2024\n重庆", "U U 2yin 2hang U U 2chong 4qing U"),
        ("𠀀犇", "U 1he 1ben U"),  # both are the unknown piece
        ("😀", "U U U"),
        ("𪚥\U000e0041", "U 2zhe U"),
    ],
)
def test_readings_in_context(source, text, expected):
    encoder = model(source=source)
    for item in (text, glued([text] if text else []), spacy.blank("xx")(text)):
        assert spelled(encoder.predict([item])[0]) == expected


def test_the_default_source_reads_what_no_phrase_settles():
    (ragged,) = model().predict([glued("他在行走，五楼为大厅")])
    assert spelled(ragged) == "U 1ta 4zai 2xing 3zou U 3wu 2lou 2wei 4da 1ting U"


@pytest.mark.parametrize("mode", ["context", "text", "token"])
@given(cuts=st.sets(st.integers(1, 11)))
def test_tokenization_changes_no_reading(mode, cuts):
    text = "银行行长觉得音乐很重要。"
    doc = glued([text[a:b] for a, b in pairwise([0, *sorted(cuts), len(text)])])
    expected = "U 2yin 2hang 2hang 3zhang 2jue 5de 1yin 4yue 3hen 4zhong 4yao U U"
    for ragged in model(mode=mode).predict([doc, doc[:], list(doc)]):
        assert spelled(ragged) == expected


def test_spaces_between_words_break_no_phrase():
    (ragged,) = model().predict([Doc(Vocab(), ["银", "行"])])
    assert spelled(ragged) == "U 2yin 2hang U"


def test_only_a_piece_of_one_character_has_a_reading():
    doc = glued(["银行", "行"])
    pieces = vocabulary(XLMR).piece_array[
        model(XLMR).layers[0].predict([doc])[0].dataXd
    ]
    assert pieces.tolist() == ["<s>", "▁", "银行", "行", "</s>"]
    assert spelled(model(XLMR).predict([doc])[0]).split()[:3] == ["U"] * 3
    assert spelled(model(XLMR).predict(["猫"])[0]) == "U U 1mao U"
    assert spelled(model(GPT2).predict([glued("猫")])[0]) == "1mao 1mao 1mao"


@pytest.mark.parametrize("context", [True, False])
@pytest.mark.parametrize("name", [BERT_CHINESE, GPT2])
@given(texts=st.lists(st.text("银行走a1 \n\u200b犇é😀"), max_size=4))
def test_one_length_for_each_piece(name, context, texts):
    encoder = model(name, context=context)
    for inputs in (texts, [glued(text) for text in texts]):
        pieces, readings = encoder.layers[0].predict(inputs), encoder.predict(inputs)
        assert [len(r.lengths) for r in readings] == [len(p.data) for p in pieces]
        for ragged in readings:
            assert ragged.lengths.sum() == len(ragged.data)
            assert ragged.data.dtype == ragged.lengths.dtype == "int32"


def test_without_context_every_piece_has_pypinyins_reading():
    def reading(piece):
        if len(piece) != 1:
            return "U"
        options = {"neutral_tone_with_five": True, "errors": lambda _: "U"}
        syllable = pinyin(piece, Style.TONE3, **options)[0][0]
        # pypinyin gives even our stand-in a tone, for a few Han characters.
        return "U" if syllable[0] == "U" else syllable[-1] + syllable[:-1]

    chinese = vocabulary(BERT_CHINESE)
    found = list(map(spell, own_readings(chinese).tolist()))
    assert found == list(map(reading, chinese.pieces))
    (ragged,) = model(context=False).predict([glued("银行犇")])
    assert spelled(ragged) == "U 2yin 2xing U U"


@pytest.fixture(scope="module")
def nlp():
    nlp = spacy.blank("zh")
    config = {"@architectures": "spacy-pieces.PinyinEncoder.v1"}
    nlp.add_pipe("pieces", config={"model": {**config, "encoder": CHINESE_ENCODER}})
    nlp.initialize()
    return nlp


def test_tokens_show_their_readings(nlp, tmp_path):
    nlp.to_disk(tmp_path)
    for copy in (nlp, spacy.load(tmp_path), pickle.loads(pickle.dumps(nlp))):
        empty, _, doc = copy.pipe(["", "你好", "去银行。"])
        assert [token._.pinyin for token in doc] == [
            ["4qu"],
            ["2yin"],
            ["2hang"],
            ["U"],
        ]
        assert doc[1:3]._.pinyin == ["2yin", "2hang"]
        assert len(doc._.pinyin) == len(doc._.pieces)
        assert empty._.pinyin == []


def test_readings_do_not_go_stale(nlp):
    doc = nlp("去银行")
    with doc.retokenize() as retokenizer:
        retokenizer.merge(doc[1:])
    with pytest.raises(ValueError, match="changed"):
        _ = doc[1]._.pinyin
    assert nlp(doc)[1]._.pinyin == ["2yin", "2hang"]


def test_stored_readings_open():
    (doc,) = DocBin().from_disk(FIXTURES / "pinyin-v1.spacy").get_docs(Vocab())
    assert doc._.pinyin == ["2yin", "2hang", "U"]


def test_errors_name_the_remedy(monkeypatch):
    with pytest.raises(ValueError, match=r"combined.*dictionary.*g2pm"):
        pinyin_encoder(piece_encoder(), source="jieba")
    with pytest.raises(ValueError, match="no vocabulary yet"):
        pinyin_encoder(piece_encoder()).predict([glued("行")])
    with pytest.raises(TypeError, match=r"\[text\]"):
        model().predict("银行")
    dictionaries.character_readings.cache_clear()
    monkeypatch.setitem(sys.modules, "pypinyin.pinyin_dict", None)
    with pytest.raises(ImportError, match=r"spacy-pieces\[zh\]"):
        pinyin_encoder(piece_encoder()).initialize()

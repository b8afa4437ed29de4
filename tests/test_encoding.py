"""Inputs that break tokenizers, each with its right result."""

import pickle
import tracemalloc

import numpy as np
import pytest
import spacy
from tokenizers import Tokenizer, models

from spacy_pieces.encoders import Encoder, set_vocabulary, table
from spacy_pieces.encoders.architectures import piece_encoder
from spacy_pieces.encoders.encoder import MODES
from spacy_pieces.vocabularies.converting import from_tokenizer

from . import checkpoints as ck
from .helpers import id_rows, ids_of, make_doc, piece_spans, rows, token_pieces

FAMILIES = [ck.BERT, ck.ROBERTA, ck.XLMR]
nlp = spacy.blank("en")


def model_for(name, **settings):
    model = piece_encoder(**settings)
    set_vocabulary(model, ck.vocabulary(name))
    return model


@pytest.mark.parametrize(
    ("name", "mode", "words", "wanted"),
    [
        (ck.BERT_UNCASED, "context", ["5", "km"], "5 | ##km"),
        (ck.BERT, "token", ["5", "km"], "5 | km"),
        (ck.BERT, "context", ["(", "km", ")"], "( | km | )"),
        (ck.BERT_UNCASED, "context", ["5", "\xad", "km"], "5 |  | ##km"),
        (ck.BERT, "context", ["5", "\n", "km"], "5 |  | km"),
        (ck.BERT, "text", ["5", "\r\n", " ", "km", "\n"], "5 |  |  | km | "),
        (ck.BERT, "context", ["do", "n't"], "do | ##n ' t"),
        (ck.BERT, "text", ["do", "n't"], "don | ' t"),
        (ck.BERT_CHINESE, "context", ["中国人"], "中 国 人"),
        (ck.BERT_CHINESE, "context", ["中", "国", "人"], "中 | 国 | 人"),
        (ck.BERT_CHINESE, "context", ["中国", "人"], "中 国 | 人"),
        (ck.ROBERTA, "context", ["a ", " ", "b"], "a | Ġ | Ġb"),
        (ck.ROBERTA, "context", ["a", "\n", "b "], "a | Ċ | b Ġ"),
        (ck.ROBERTA, "context", ["do", "n't ", "go"], "do | n 't | Ġgo"),
        (ck.ROBERTA, "token", ["a", "b"], "Ġa | Ġb"),
        (ck.XLMR, "context", ["Hello", ",", "\n", "world"], "▁Hello | , |  | ▁world"),
        (ck.XLMR, "context", ["中", "国"], "▁ 中 | 国"),
        (ck.XLMR, "text", ["中", "国"], "▁中国 | "),
        (ck.XLMR, "token", ["Hello", ","], "▁Hello | ▁ ,"),
    ],
)
def test_pieces_by_token(name, mode, words, wanted):
    found = token_pieces(ck.encoder(name, mode), make_doc(*words))
    assert " | ".join(map(" ".join, found)) == wanted


@pytest.mark.parametrize("name", [*FAMILIES, ck.GPT2, ck.T5, ck.MODERNBERT])
@pytest.mark.parametrize("mode", ["context", "text"])
def test_whitespace_gets_the_checkpoints_ids(name, mode):
    texts = ["", " ", "\n\n", " \t ", "a  b", "a\tb", "a\r\nb", "a\xa0b", " a", "a "]
    texts += ["a   b \n\n c  ", "a \xa0 b"]
    batch = list(nlp.pipe(texts))
    raggeds = ck.encoder(name, mode).encode(batch).raggeds()
    for doc, ragged in zip(batch, raggeds, strict=True):
        assert ragged.data.ravel().tolist() == ck.reference(name)(doc.text).input_ids
        assert len(ragged.lengths) == len(doc) + 2
        assert ragged.data.dtype == ragged.lengths.dtype == np.int32


@pytest.mark.parametrize("mode", MODES)
def test_empty_input_passes_forward_and_backward(mode):
    model = model_for(ck.BERT, mode=mode)
    assert model.predict([]) == []
    output, backprop = model.begin_update([nlp(""), nlp(" \n")])
    assert list(map(rows, output)) == [[[101], [102]], [[101], [], [102]]]
    assert backprop(output) == []


@pytest.mark.parametrize(
    ("name", "opening", "closing"),
    [(ck.BERT, [101], [102]), (ck.XLMR, [0], [2]), (ck.T5, [], [1]), (ck.GPT2, [], [])],
)
def test_marker_rows(name, opening, closing):
    first, _, last = id_rows(ck.encoder(name), nlp("a"))
    assert (first, last) == (opening, closing)


@pytest.mark.parametrize("name", FAMILIES)
def test_offsets_leave_out_the_space_before_a_word(name):
    doc = nlp(" a  b\tc 中")
    words = [
        doc.text[start:end]
        for token, start, end in piece_spans(ck.encoder(name), doc)
        if not token.is_space and end > start
    ]
    assert list(dict.fromkeys(words)) == ["a", "b", "c", "中"]


@pytest.mark.parametrize("name", [*FAMILIES, ck.BERT_UNCASED, ck.ALBERT])
@pytest.mark.parametrize("mode", MODES)
def test_odd_tokens_keep_their_own_pieces(name, mode):
    odd = ["\u200b", "\ufffd", "\xad", "İstanbul", "ﬁne", "e\u0301", "ｶﾞｲﾄﾞ"]
    odd.append("👨\u200d👩\u200d👧")
    doc = make_doc(*[word for token in odd for word in ("the ", token + " ")], "the")
    found = id_rows(ck.encoder(name, mode), doc)[1:-1]
    alone = ck.reference(name)([" " + t.text for t in doc], add_special_tokens=False)
    assert found[1:] == alone.input_ids[1:]


def test_a_word_that_is_a_piece_may_not_encode_to_it():
    assert "▁Its" in ck.vocabulary(ck.T5).pieces
    assert token_pieces(ck.encoder(ck.T5), nlp("So Its"))[1] == ["▁It", "s"]


def test_tied_scores_break_as_in_the_checkpoint():
    text = "-" * 19
    assert (
        ids_of(ck.encoder(ck.T5), make_doc(text)) == ck.reference(ck.T5)(text).input_ids
    )


def test_a_replacement_across_tokens_is_the_checkpoints():
    doc = make_doc("Virus'", "''")
    assert (
        ids_of(ck.encoder(ck.ALBERT), doc)
        == ck.reference(ck.ALBERT)(doc.text).input_ids
    )


@pytest.mark.parametrize("name", [ck.BERT, ck.ROBERTA, ck.XLMR, ck.GPT2, ck.ALBERT])
@pytest.mark.parametrize("mode", ["context", "text"])
def test_control_strings_are_text(name, mode):
    encoder = ck.encoder(name, mode)
    vocabulary = encoder.vocabulary
    control = [vocabulary.pieces[id_] for id_ in vocabulary.control_ids]
    words = [f"{word} " for word in ["close", *control, "＜s＞", "＜/s＞", "［SEP］"]]
    forbidden = vocabulary.control_ids - {vocabulary.roles["unk"]} or {50256}
    for doc in (make_doc(*words), nlp("".join(words))):
        inner = id_rows(encoder, doc)[1:-1]
        assert all(inner)
        assert forbidden.isdisjoint(id_ for row in inner for id_ in row)
    assert forbidden.isdisjoint(vocabulary.encode(words)[0].tolist())


def test_control_strings_stay_text_after_saving_and_pickling():
    model = model_for(ck.T5)
    doc = make_doc("close ", "the ", "</s> ", "tag")
    wanted = rows(model.predict([doc])[0])
    assert 1 not in wanted[3]
    loaded = piece_encoder().from_bytes(model.to_bytes())
    for copy in (loaded, pickle.loads(pickle.dumps(model)), model.copy()):
        assert rows(copy.predict([doc])[0]) == wanted


def test_allowed_special_lets_in_only_what_it_lists():
    model = model_for(ck.ROBERTA, allowed_special=["<mask>"])
    doc = make_doc("a ", "<mask> ", "</s>")
    for copy in (model, pickle.loads(pickle.dumps(model))):
        _, _, mask, closing, _ = rows(copy.predict([doc])[0])
        assert mask == [50264]
        assert 2 not in closing
    by_text = model_for(ck.BERT, allowed_special=["[MASK]"], mode="text")
    assert 103 in by_text.predict([nlp("Paris is [MASK].")])[0].data


def test_ordinary_added_tokens_keep_their_ids():
    doc = make_doc("|||EMAIL_ADDRESS|||")
    assert id_rows(ck.encoder(ck.MODERNBERT), doc)[1] == [50277]


def test_spans_token_lists_and_strings():
    model = model_for(ck.ROBERTA)
    doc = nlp("Well, it's\nfine here")
    assert rows(model.predict([list(doc)])[0]) == rows(model.predict([doc])[0])
    assert rows(model.predict([doc[2:4]])[0]) == rows(model.predict([nlp("it's")])[0])
    no_space = [token for token in doc if not token.is_space]
    spaced = nlp("Well, it's fine here")
    assert rows(model.predict([no_space])[0]) == rows(model.predict([spaced])[0])
    assert list(map(rows, model.predict(["Hi there", ""]))) == [
        [[0], [30086, 89], [2]],
        [[0], [], [2]],
    ]


def test_wrong_input_is_named():
    model = model_for(ck.BERT)
    with pytest.raises(TypeError, match=r"pass \[doc\]"):
        model.predict(nlp("one doc"))
    with pytest.raises(TypeError, match=r"pass \[text\]"):
        model.predict("one text")
    with pytest.raises(ValueError, match="context, text, token"):
        piece_encoder(mode="word")
    with pytest.raises(ValueError, match=r"control pieces are.*\[MASK\]"):
        model_for(ck.BERT, allowed_special=["<mask>"])
    with pytest.raises(ValueError, match="Id -1 is not in this vocabulary"):
        ck.vocabulary(ck.BERT).decode([5, -1])


def peak_bytes(function, *arguments):
    tracemalloc.start()
    function(*arguments)
    peak = tracemalloc.get_traced_memory()[1]
    tracemalloc.stop()
    return peak


@pytest.mark.parametrize("name", FAMILIES)
@pytest.mark.parametrize("mode", ["context", "text"])
def test_huge_tokens_and_docs(name, mode):
    encoder = ck.encoder(name, mode)
    token = make_doc("a ", "xq" * 50_000)
    assert ids_of(encoder, token) == ck.reference(name)(token.text).input_ids
    words = ["one ", "more ", "time", ", ", "no"]
    small, large = (make_doc(*[*words[:4] * n, "no"]) for n in (6_667, 66_667))
    assert len(large.text) > 1_000_000
    assert len(ids_of(encoder, large)) == len(large) + 2
    assert peak_bytes(encoder.encode, [large]) < 12 * peak_bytes(
        encoder.encode, [small]
    )


def test_the_cache_is_bounded_and_memory_zones_work(monkeypatch):
    encoder = Encoder(ck.vocabulary(ck.BERT))
    limit = len(encoder._cache.table) + 1000
    monkeypatch.setattr(table, "MAX_ROWS", limit)
    n_strings = len(nlp.vocab.strings)
    for first in [*range(0, 4000, 400), 3600]:
        text = " ".join(f"w{number}q" for number in range(first, first + 400))
        with nlp.memory_zone():
            assert ids_of(encoder, nlp(text)) == ck.reference(ck.BERT)(text).input_ids
        assert len(encoder._cache.table) <= limit
    assert len(nlp.vocab.strings) == n_strings


@pytest.mark.parametrize("name", [ck.T5, ck.XLMR])
@pytest.mark.parametrize("before", [(), ("-", "\t")])
def test_a_joiner_is_read_as_after_a_space_only_if_it_is(name, before):
    doc = make_doc(*before, "\u200d", "\u0301\x85", "2000")
    encoder, wanted = ck.encoder(name, "text"), ck.reference(name)(doc.text).input_ids
    assert ids_of(encoder, doc) == wanted
    assert encoder.encode_strings([doc.text]).ids.tolist() == wanted


@pytest.mark.parametrize("name", [ck.T5, ck.XLMR, ck.ALBERT])
@pytest.mark.parametrize("mode", ["context", "text"])
def test_a_deleted_first_character_shifts_no_offset(name, mode):
    doc = make_doc("\x01\x1c", "the", "-", "cat")
    spans = [span[1:] for span in piece_spans(ck.encoder(name, mode), doc)]
    assert spans == [(2, 5), (5, 6), (6, 9)]


def test_any_iterable_is_a_batch():
    model = piece_encoder()
    set_vocabulary(model, ck.vocabulary(ck.BERT))
    (ragged,) = model.predict(nlp.pipe(["Hello there"]))
    assert ragged.dataXd.tolist() == ck.reference(ck.BERT)("Hello there").input_ids


def test_text_that_cannot_be_encoded_is_named():
    with pytest.raises(ValueError, match="Text 1 has half a character"):
        ck.vocabulary(ck.ROBERTA).encode(["a", "b \ud800"])
    with pytest.raises(TypeError, match="Text 1 is a NoneType"):
        ck.vocabulary(ck.ROBERTA).encode(["a", None])
    no_unknown = from_tokenizer(Tokenizer(models.Unigram([("a", -1.0)], None, False)))
    for encode in (no_unknown.segment, lambda text: no_unknown.encode([text])):
        with pytest.raises(ValueError, match="no unknown piece"):
            encode("ab")


def test_changing_a_result_does_not_change_the_next():
    encoder, doc = ck.encoder(ck.BERT), nlp("Hello there")
    wanted = id_rows(encoder, doc)
    encoded = encoder.encode([doc])
    encoded.ids[:] = encoded.lengths[:] = 0
    assert id_rows(encoder, doc) == wanted

import numpy as np
import pytest
import spacy
from hypothesis import given
from hypothesis import strategies as st
from thinc.api import Model

from spacy_pieces.arrays import FEATURES, PieceFeature, decode_batch, to_arrays
from spacy_pieces.encoders import set_vocabulary
from spacy_pieces.encoders.architectures import piece_encoder

from ..checkpoints import BERT, GPT2, ROBERTA, T5, encoder, reference, vocabulary

WORDS = ["the", "cat", "unbelievably", "5km", "naïve", ",", "Zyxwv"]
TEXTS = st.lists(st.sampled_from(WORDS), min_size=1, max_size=14).map(" ".join)
SIDES = st.sampled_from(["left", "right"])
NAMES = {"ids": "input_ids", "mask": "attention_mask", "type_ids": "token_type_ids"}
STRATEGIES = {
    "longest": "longest_first",
    "first": "only_first",
    "second": "only_second",
}
nlp = spacy.blank("en")


def expected(name, *texts, pad_side="right", truncate_side="right", **settings):
    tokenizer = reference(name)
    tokenizer.truncation_side = truncate_side
    try:
        return tokenizer(
            *texts, padding_side=pad_side, return_token_type_ids=True, **settings
        )
    finally:
        tokenizer.truncation_side = "right"


def assert_same(arrays, wanted):
    for ours, theirs in {**NAMES, "sources": "overflow_to_sample_mapping"}.items():
        if ours in arrays:
            assert arrays[ours].tolist() == wanted[theirs], ours


@pytest.mark.parametrize("name", [BERT, ROBERTA, T5])
@given(
    pairs=st.lists(st.tuples(TEXTS, TEXTS), min_size=1, max_size=3),
    paired=st.booleans(),
    width=st.integers(10, 24),
    stride=st.none() | st.integers(0, 2),
    sides=st.fixed_dictionaries({"pad_side": SIDES, "truncate_side": SIDES}),
)
def test_same_as_auto_tokenizer(name, pairs, paired, width, stride, sides):
    texts = list(map(list, zip(*pairs, strict=True)))[: 1 + paired]
    overflow, stride = stride is not None, stride or 0
    arrays = to_arrays(
        vocabulary(name), *texts, width=width, overflow=overflow, stride=stride, **sides
    )
    wanted = expected(
        name,
        *texts,
        padding="max_length",
        truncation=True,
        max_length=width,
        return_overflowing_tokens=overflow,
        stride=stride,
        **sides,
    )
    if overflow and paired and name == T5:
        # `tokenizers` forgets the template's types in overflow rows.
        assert not arrays.pop("type_ids").any()
    assert_same(arrays, wanted)


@pytest.mark.parametrize("truncate", ["first", "second"])
def test_one_text_of_a_pair_overflows(truncate):
    texts = [["Who sat?", "Why?"], ["The cat sat on the mat all day long. " * 3, "So."]]
    texts = texts if truncate == "second" else texts[::-1]
    arrays = to_arrays(
        vocabulary(BERT), *texts, width=16, truncate=truncate, overflow=True, stride=3
    )
    settings = {"max_length": 16, "return_overflowing_tokens": True, "stride": 3}
    settings["truncation"] = STRATEGIES[truncate]
    assert_same(arrays, expected(BERT, *texts, padding="max_length", **settings))
    assert len(arrays["ids"]) > 3


@pytest.mark.parametrize(
    ("settings", "width"),
    [({}, 7), ({"multiple_of": 4}, 8), ({"max_width": 5}, 5), ({"max_width": 50}, 7)],
)
def test_widths_and_the_closing_marker(settings, width):
    arrays = to_arrays(vocabulary(BERT), ["a b c d e", "a"], **settings)
    assert arrays["ids"].shape == (2, width)
    assert [
        row[n - 1] for row, n in zip(arrays["ids"], arrays["mask"].sum(1), strict=True)
    ] == [102, 102]


def test_docs_are_aligned_under_left_padding_and_truncation():
    docs = [nlp("We ran 5km unbelievably"), None, nlp("Go")]
    arrays = to_arrays(encoder(BERT), docs, width=6, pad_side="left")
    assert arrays["alignment"].tolist() == [
        [-1, 0, 1, 2, 3, -1],
        [-1] * 6,
        [-1, -1, -1, -1, 0, -1],
    ]
    assert decode_batch(encoder(BERT), arrays["ids"]) == ["We ran 5k", "", "Go"]
    tail = to_arrays(encoder(BERT), docs[:1], width=4, truncate_side="left")
    assert tail["alignment"].tolist() == [[-1, 4, 4, -1]]


def test_missing_values_are_empty_texts():
    pandas = pytest.importorskip("pandas")
    texts = pandas.Series(["a", None, float("nan"), pandas.NA], dtype=object)
    ids = to_arrays(vocabulary(BERT), texts)["ids"]
    assert ids[1:].tolist() == [[101, 102, 0]] * 3


@pytest.mark.parametrize("pairs", [None, []])
def test_an_empty_batch(pairs):
    arrays = to_arrays(encoder(BERT), [], pairs, width=4, overflow=True)
    assert arrays["ids"].shape == (0, 4)
    assert decode_batch(encoder(BERT), arrays["ids"]) == []


def test_the_mask_says_what_is_padding():
    gpt2 = vocabulary(GPT2)
    arrays = to_arrays(gpt2, ["Hi!", "Hi there!"], pad="!")
    assert arrays["ids"][0].tolist() == [17250, 0, 0]
    assert arrays["mask"].tolist() == [[1, 1, 0], [1, 1, 1]]
    assert decode_batch(gpt2, arrays["ids"], arrays["mask"]) == ["Hi!", "Hi there!"]


def test_one_piece_may_pad_open_and_close():
    gpt2, piece = vocabulary(GPT2), "<|endoftext|>"
    settings = {"pad": piece, "start": piece, "end": piece, "pad_side": "left"}
    ids = to_arrays(gpt2, ["Hi", "Hi there you"], width=4, **settings)["ids"]
    assert ids.tolist() == [[50256, 50256, 17250, 50256], [50256, 17250, 612, 50256]]
    assert decode_batch(gpt2, [[*row, 5] for row in ids]) == ["Hi", "Hi there"]


def test_decoding_stops_at_the_end_marker():
    rows = [[101, 170, 103, 171, 102, 172, -100], [101, 102, 170], []]
    assert decode_batch(vocabulary(BERT), rows) == ["a b", "", ""]
    assert decode_batch(vocabulary(BERT), rows[:1], end="b") == ["a"]
    with pytest.raises(ValueError, match="Id -100 is not in this vocabulary"):
        decode_batch(vocabulary(BERT), [[170, -100]])


def test_torch_out_and_in():
    torch = pytest.importorskip("torch")
    arrays = to_arrays(vocabulary(BERT), ["a b"], markers=False, tensors="torch")
    assert arrays["ids"].dtype == torch.int64
    assert decode_batch(vocabulary(BERT), arrays["ids"], arrays["mask"]) == ["a b"]


def doubled(model, texts, encoded):
    return {"twice": PieceFeature(np.stack([encoded.ids] * 2, axis=1), (7, 8))}


@pytest.mark.parametrize("make", [str, nlp])
def test_features_are_cut_and_padded_with_the_ids(make):
    inner = piece_encoder()
    set_vocabulary(inner, vocabulary(BERT))
    model = Model("wrapper", None, layers=[inner], attrs={FEATURES: doubled})
    texts, pairs = [make("a b c d e f"), make("a")], [make("g"), make("h")]
    arrays = to_arrays(model, texts, pairs, width=7, overflow=True, pad_side="left")
    wanted = np.stack([arrays["ids"]] * 2, axis=2)
    wanted[np.isin(arrays["ids"], (101, 102))] = 7, 8
    assert arrays["sources"].tolist() == [0, 0, 1]
    assert arrays["twice"].tolist() == wanted.tolist()


@pytest.mark.parametrize(
    ("name", "texts", "settings", "message"),
    [
        (GPT2, ["a"], {}, "no pad piece"),
        (BERT, ["a"], {"pad": "<pad>"}, "not in the vocabulary"),
        (BERT, "a", {}, r"pass \[text\]"),
        (BERT, ["a", 3], {}, "Text 1 is a int"),
        (BERT, ["a"], {"width": 1}, "no room for the 2 markers"),
        (BERT, ["a"], {"width": 2.5}, "whole number"),
        (BERT, ["a"], {"width": 10**10}, "over the limit"),
        (BERT, ["a"], {"width": 6, "multiple_of": 4}, "multiple of 4"),
        (BERT, ["a"], {"pad_side": "pre"}, "right, left"),
        (BERT, ["a"], {"pairs": []}, "one second text for each"),
        (BERT, ["a b c"], {"width": 4, "overflow": True, "stride": 2}, "Lower the"),
        (BERT, ["a b"], {"pairs": ["c"], "width": 5, "truncate": "second"}, "Pair 0"),
    ],
)
def test_bad_input_is_named(name, texts, settings, message):
    with pytest.raises((ValueError, TypeError), match=message):
        to_arrays(vocabulary(name), texts, **settings)

"""`pho_idx` and `pho_lens` in the array interface."""

from functools import cache

import pytest
from hypothesis import given
from hypothesis import strategies as st

from spacy_pieces.arrays import to_arrays
from spacy_pieces.pinyin import SYMBOLS

from ..checkpoints import BERT_CHINESE, vocabulary
from .models import glued, pinyin_model

model = cache(pinyin_model)
READINGS = {"猫": "1mao", "装": "1zhuang", "女": "3nv", "。": "U", "[PAD]": ""}


def rows(arrays):
    return [
        ["".join(SYMBOLS[id_] for id_ in piece) for piece in row]
        for row in arrays["pho_idx"]
    ]


@pytest.mark.parametrize("make", [str, glued])
def test_a_reading_survives_the_loss_of_its_context(make):
    texts = [make("银行"), make(""), make("行走")]
    arrays = to_arrays(model(), texts, width=3, truncate_side="left")
    assert rows(arrays) == [["U", "2hang", "U"], ["U", "U", ""], ["U", "3zou", "U"]]
    assert arrays["pho_lens"].tolist() == [[1, 5, 1], [1, 1, 0], [1, 4, 1]]


@pytest.mark.parametrize("make", [str, glued])
@given(
    pairs=st.lists(st.tuples(*[st.text("猫装女。", max_size=6)] * 2), max_size=3),
    paired=st.booleans(),
    context=st.booleans(),
    width=st.none() | st.integers(5, 9),
    pad_side=st.sampled_from(["left", "right"]),
    truncate_side=st.sampled_from(["left", "right"]),
)
def test_readings_stay_beside_their_ids(make, pairs, paired, context, **settings):
    firsts, seconds = ([make(pair[side]) for pair in pairs] for side in (0, 1))
    arrays = to_arrays(
        model(context=context), firsts, seconds if paired else None, **settings
    )
    pieces = vocabulary(BERT_CHINESE).piece_array[arrays["ids"]]
    expected = [[READINGS.get(piece, "U") for piece in row] for row in pieces]
    assert arrays["pho_idx"].shape == (*arrays["ids"].shape, 7)
    assert rows(arrays) == expected
    assert arrays["pho_lens"].tolist() == [list(map(len, row)) for row in expected]

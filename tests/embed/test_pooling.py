import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from spacy.tokens import Doc
from spacy.vocab import Vocab
from thinc.api import NumpyOps, Ops

from spacy_pieces.layers.pooling import POOLINGS, encode_groups, group_rows, pool

from ..checkpoints import BERT, XLMR, encoder, reference

PLAIN = {
    "mean": lambda rows: rows.mean(axis=0),
    "max": lambda rows: rows.max(axis=0),
    "first": lambda rows: rows[0],
    "last": lambda rows: rows[-1],
}
layouts = st.lists(st.lists(st.integers(0, 3), min_size=2, max_size=6), max_size=4)


def grouped(layout):
    lengths = np.array([n for doc in layout for n in doc], dtype=np.int32)
    bounds = [0, *np.cumsum([len(doc) for doc in layout], dtype=int).tolist()]
    vectors = np.random.default_rng(0).normal(size=(lengths.sum(), 3)).astype("f")
    return vectors, group_rows(lengths, bounds)


@pytest.mark.parametrize("ops", [NumpyOps(), Ops()], ids=["numpy", "generic"])
@given(layouts, st.sampled_from(POOLINGS))
def test_matches_pooling_token_by_token(ops, layout, pooling):
    vectors, groups = grouped(layout)
    found = groups.by_doc(pool(ops, vectors, groups, pooling)[0])
    assert [len(doc) for doc in found] == [len(doc) - 2 for doc in layout]
    start = 0
    for doc, lengths in zip(found, layout, strict=True):
        for row, length in enumerate(lengths):
            if 0 < row < len(lengths) - 1:
                rows = vectors[start : start + length]
                expected = PLAIN[pooling](rows) if length else 0
                np.testing.assert_allclose(doc[row - 1], expected, atol=1e-6)
            start += length


@given(layouts, st.sampled_from(POOLINGS), st.booleans())
def test_gradient_is_the_numerical_one(layout, pooling, shared):
    vectors, groups = grouped(layout)
    if shared:
        groups = groups._replace(members=groups.members // 2)
    vectors = vectors.astype("float64")
    tokens, backprop = pool(NumpyOps(), vectors, groups, pooling)
    random = np.random.default_rng(1)
    d_tokens, step = random.normal(size=tokens.shape), random.normal(size=vectors.shape)
    moved, _ = pool(NumpyOps(), vectors + 1e-6 * step, groups, pooling)
    numerical = ((moved - tokens) * d_tokens).sum() / 1e-6
    assert (backprop(d_tokens) * step).sum() == pytest.approx(numerical, abs=1e-4)


@pytest.mark.parametrize("name", [BERT, XLMR])
@pytest.mark.parametrize("view", [lambda doc: doc, lambda doc: doc[:], list])
def test_text_mode_pools_every_overlapping_piece(name, view):
    docs = [
        Doc(Vocab(), list("私は日本語を勉強しています"), [False] * 13),
        Doc(Vocab(), [], []),
        Doc(Vocab(), ["I", "can", "not", "go", "nna"], [1, 0, 1, 0, 0]),
    ]
    encoded, groups = encode_groups(encoder(name, "text"), [view(doc) for doc in docs])
    found = np.split(encoded.ids[groups.members], groups.lengths.cumsum()[:-1])
    expected = []
    for doc in docs:
        pieces = reference(name)(doc.text, return_offsets_mapping=True)
        spans = list(zip(pieces.input_ids, pieces.offset_mapping, strict=True))
        expected += [
            [id_ for id_, (a, b) in spans if a < t.idx + len(t) and b > t.idx]
            for t in doc
        ]
    assert [ids.tolist() for ids in found] == expected
    assert len(groups.members) > len(set(groups.members.tolist()))


@pytest.mark.parametrize("mode", ["context", "text"])
def test_empty_batch(mode):
    _, groups = encode_groups(encoder(BERT, mode), [])
    tokens, backprop = pool(NumpyOps(), np.zeros((0, 4), "f"), groups, "max")
    assert groups.by_doc(tokens) == []
    assert backprop(tokens).shape == (0, 4)


def test_unknown_pooling_lists_the_choices():
    with pytest.raises(ValueError, match="mean, first, last, max"):
        pool(NumpyOps(), *grouped([]), "sum")

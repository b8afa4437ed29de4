"""Windows.v1 and Pooling.v1, against the layers of curated and thinc."""

from functools import cache

import numpy as np
import pytest
import torch
from hypothesis import given, settings
from hypothesis import strategies as st
from spacy import registry
from thinc.api import Ragged, chain

from spacy_pieces.curated.architectures import pooling, windows

from .pipelines import CURATED, FAMILIES, PIECES, WIDTH, curated_model

remove_bos_eos = pytest.importorskip(
    "spacy_curated_transformers.models.remove_eos_bos"
).remove_bos_eos
strided_spans = registry.architectures.get(f"{CURATED}.WithStridedSpans.v1")


@cache
def transformer(family, **changes):
    torch.manual_seed(0)
    no_dropout = {"attention_probs_dropout_prob": 0.0, "hidden_dropout_prob": 0.0}
    config = curated_model(family, **no_dropout, **changes)
    return registry.resolve({"model": config})["model"].get_ref("transformer")


def batch(sizes, lowest=2):
    random = np.random.default_rng(sum(sizes))
    return [
        Ragged(
            random.integers(lowest, len(PIECES), size + 2, dtype="i"),
            np.ones(size + 2, dtype="i"),
        )
        for size in sizes
    ]


def flat(output):
    layers = [layer.dataXd for doc in output.all_outputs for layer in doc]
    return np.concatenate(layers)


def assert_like_curated(inner, X, **sizes):
    ours, theirs = windows(**sizes)(inner), strided_spans(**sizes)(inner)
    actual, expected = ours.predict(X), theirs.predict(X)
    assert actual.last_layer_only == expected.last_layer_only
    np.testing.assert_allclose(flat(actual), flat(expected), atol=2e-5)


@settings(max_examples=40)
@given(
    st.sampled_from(sorted(FAMILIES)),
    st.lists(st.integers(0, 30), min_size=1, max_size=4),
    st.integers(2, 8),
    st.integers(0, 8),
    st.booleans(),
)
def test_vectors_are_curateds(family, sizes, stride, overlap, all_layers):
    inner = transformer(family)
    inner.attrs["_all_layer_outputs"] = all_layers
    window = stride + min(overlap, stride)
    assert_like_curated(inner, batch(sizes), window=window, stride=stride)


@pytest.mark.parametrize(
    ("family", "changes"),
    [
        ("bert", {"hidden_act": "relu"}),
        ("albert", {"num_hidden_layers": 4, "num_hidden_groups": 2}),
        ("roberta", {"padding_idx": 0}),
    ],
)
def test_unusual_settings(family, changes):
    inner = transformer(family, **changes)
    assert_like_curated(inner, batch([20, 3]), window=8, stride=6)


def test_a_padding_id_in_the_text_is_masked_as_in_curated():
    X = batch([9, 4])
    X[0].data[3] = 1
    assert_like_curated(transformer("roberta"), X, window=8, stride=6)


def averaged_by_autograd(module, ids, window, stride):
    """(n_layers + 1, n_pieces, width)"""
    total, counts = torch.zeros(3, len(ids), WIDTH), torch.zeros(len(ids), 1)
    for start in range(0, len(ids), stride):
        states = module(ids[None, start : start + window]).all_outputs
        total[:, start : start + window] += torch.cat(states)
        counts[start : start + window] += 1
    return total / counts


@pytest.mark.parametrize("all_layers", [False, True])
def test_gradients_are_autograds(all_layers):
    # Not curated's, which gives an overlapped piece half of its gradient.
    inner = transformer("roberta")
    inner.attrs["_all_layer_outputs"] = all_layers
    module, X = inner.shims[0]._model, batch([25, 0, 7, 10])
    layer = windows(window=10, stride=7, batch_size=3)(inner)
    output, backprop = layer.begin_update(X)
    loss = 0
    for doc, d_layers in zip(X, output.all_outputs, strict=True):
        states = averaged_by_autograd(module, torch.tensor(doc.dataXd), 10, 7)
        for state, d_layer in zip(states[-len(d_layers) :], d_layers, strict=True):
            weights = torch.randn(state.shape)
            d_layer.data[:] = weights.numpy()
            loss += (state * weights)[1:-1].sum()
    expected = torch.autograd.grad(loss, list(module.parameters()))
    module.zero_grad()
    backprop(output.all_outputs)
    actual = tuple(parameter.grad for parameter in module.parameters())
    torch.testing.assert_close(actual, expected, atol=1e-3, rtol=1e-4)


@pytest.mark.parametrize("markers", [(0, 0), (0, 1), (2, 1)])
def test_gradients_reach_their_pieces_whatever_the_markers(markers):
    inner = transformer("bert")
    inner.attrs["_all_layer_outputs"] = False
    lengths = np.array([markers[0], 1, 1, markers[1]], dtype="i")
    ids = np.arange(5, 5 + lengths.sum(), dtype="i")
    # In windows of one piece, only the piece that has a gradient learns.
    model = chain(windows(window=1, stride=1)(inner), remove_bos_eos())
    output, backprop = model.begin_update([Ragged(ids, lengths)])
    d_tokens = output.all_outputs[0][0]
    d_tokens.data[:] = 0
    d_tokens.data[1, 0] = 1
    encoder = inner.shims[0]._model.curated_encoder
    encoder.zero_grad()
    backprop([[d_tokens]])
    learning = encoder.embeddings.word_embeddings.weight.grad.any(dim=1).nonzero()
    assert learning.flatten().tolist() == [ids[markers[0] + 1]]


def test_a_window_longer_than_the_model_is_refused():
    layer = windows(window=600, stride=600)(transformer("bert"))
    with pytest.raises(ValueError, match="maximum sequence length of 512"):
        layer.predict(batch([600]))


def test_pieces_of_another_checkpoint_are_refused():
    X = batch([3])
    X[0].data[1] = 900
    with pytest.raises(ValueError, match=r"id 900.*same checkpoint"):
        windows()(transformer("bert")).predict(X)


@pytest.mark.parametrize(
    ("build", "arguments", "message"),
    [
        (windows, {"stride": 200}, "stride must be between"),
        (windows, {"precision": "float16"}, "float32, bfloat16"),
        (windows, {"batch_size": 0}, "from 1 up"),
        (pooling, {"method": "median"}, "mean, first, last, max"),
    ],
)
def test_bad_settings(build, arguments, message):
    with pytest.raises(ValueError, match=message):
        build(**arguments)


@pytest.mark.parametrize("method", ["mean", "first", "last", "max"])
@given(lengths=st.lists(st.integers(0, 3), max_size=6))
def test_pooling_is_thincs_with_zeros_for_tokens_without_pieces(method, lengths):
    lengths = np.array(lengths, dtype="i")
    random = np.random.default_rng(0)
    vectors = random.normal(size=(lengths.sum(), WIDTH)).astype("f")
    d_tokens = random.normal(size=(len(lengths), WIDTH)).astype("f")
    tokens, backprop = pooling(method=method).begin_update(Ragged(vectors, lengths))
    d_vectors = backprop(d_tokens).dataXd
    assert (tokens.shape, d_vectors.shape) == (d_tokens.shape, vectors.shape)
    assert not tokens[lengths == 0].any()
    if lengths.any():
        thincs = registry.layers.get(f"reduce_{method}.v1")()
        expected, backprop = thincs.begin_update(Ragged(vectors, lengths[lengths > 0]))
        np.testing.assert_allclose(tokens[lengths > 0], expected, atol=1e-6)
        d_expected = backprop(d_tokens[lengths > 0]).dataXd
        np.testing.assert_allclose(d_vectors, d_expected, atol=1e-6)

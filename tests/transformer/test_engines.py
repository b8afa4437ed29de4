import copy
import pickle

import pytest
import torch
from thinc.api import Adam, PyTorchShim
from transformers import FunnelConfig, FunnelModel

from spacy_pieces.transformer import kernels
from spacy_pieces.transformer.families import engine_for
from spacy_pieces.transformer.padded import PaddedEngine

from .tiny import PACKED, PADDED, tiny_module

LENGTHS = [20, 20, 7, 3, 3, 1]
IDS = torch.randint(5, 60, (sum(LENGTHS),), generator=torch.Generator().manual_seed(0))
CPU = torch.device("cpu")
every_family = pytest.mark.parametrize("family", PACKED + PADDED)


def one_by_one(module):
    """Every layer, from the module's own code on unpadded windows."""
    outputs = [
        module(input_ids=ids[None], output_hidden_states=True)
        for ids in IDS.split(LENGTHS)
    ]
    states = [[*out.hidden_states[:-1], out.last_hidden_state] for out in outputs]
    return [torch.cat(layer, dim=1)[0] for layer in zip(*states, strict=True)]


@every_family
def test_every_layer_matches_the_module(family):
    module = tiny_module(family, dropout=0.3)
    engine = engine_for(module)
    assert isinstance(engine, PaddedEngine) == (family in PADDED)
    found = engine.predict(IDS, LENGTHS, [0, 1, -1])
    torch.testing.assert_close(found, one_by_one(module), atol=1e-4, rtol=0)


@every_family
def test_gradients_match_the_module(family):
    module = tiny_module(family)
    reference = copy.deepcopy(module)
    (found,) = engine_for(module).begin_update(IDS, LENGTHS)
    direction = torch.randn_like(found)
    found.backward(direction)
    one_by_one(reference)[-1].backward(direction)
    for ours, theirs in zip(module.parameters(), reference.parameters(), strict=True):
        assert (ours.grad is None) == (theirs.grad is None)
        if ours.grad is not None:
            torch.testing.assert_close(
                ours.grad.to_dense(), theirs.grad, atol=1e-3, rtol=1e-3
            )


@pytest.mark.parametrize("family", ["bert", "mpnet", "albert", "modernbert"])
def test_bfloat16_is_close(family):
    engine = engine_for(tiny_module(family))
    dtype = kernels.compute_type("bfloat16", CPU)
    (exact,) = engine.predict(IDS, LENGTHS)
    for run in (engine.predict, engine.begin_update):
        (found,) = run(IDS, LENGTHS, dtype=dtype)
        assert found.dtype == torch.float32
        assert torch.cosine_similarity(found, exact).min() > 0.995
        assert torch.allclose(found, exact, atol=1e-4) == (dtype == torch.float32)


@pytest.mark.parametrize("family", ["bert", "modernbert"])
def test_dropout_is_for_training_only(family):
    engine = engine_for(tiny_module(family, dropout=0.3))
    (before,) = engine.predict(IDS, LENGTHS)
    assert not torch.allclose(engine.begin_update(IDS, LENGTHS)[0], before, atol=0.1)
    assert torch.equal(engine.predict(IDS, LENGTHS)[0], before)


@pytest.mark.parametrize("family", ["mpnet", "modernbert"])
def test_a_used_engine_pickles(family):
    engine = engine_for(tiny_module(family))
    (expected,) = engine.predict(IDS, LENGTHS)
    for twin in (pickle.loads(pickle.dumps(engine)), copy.deepcopy(engine)):
        assert torch.equal(twin.predict(IDS, LENGTHS)[0], expected)


def test_without_onednn(monkeypatch):
    module = tiny_module("bert")
    monkeypatch.setattr(kernels, "has_onednn", lambda: False)
    engine = engine_for(module)
    for run in (engine.predict, engine.begin_update):
        torch.testing.assert_close(run(IDS, LENGTHS)[0], one_by_one(module)[-1])


def test_bfloat16_is_float32_where_it_would_be_slower(monkeypatch):
    monkeypatch.setattr(kernels, "has_fast_bfloat16", lambda: False)
    assert kernels.compute_type("bfloat16", CPU) == torch.float32


def test_float16_needs_a_gpu():
    with pytest.raises(ValueError, match="needs a CUDA GPU"):
        kernels.compute_type("float16", CPU)


@pytest.mark.parametrize("family", ["bert", "modernbert"])
def test_changed_weights_are_noticed(family):
    module = tiny_module(family)
    engine = engine_for(module)
    original = copy.deepcopy(module.state_dict())
    (before,) = engine.predict(IDS, LENGTHS)
    one_by_one(module)[-1].square().sum().backward()
    PyTorchShim(module).finish_update(Adam(0.1))
    (after,) = engine.predict(IDS, LENGTHS)
    assert not torch.allclose(after, before, atol=0.1)
    torch.testing.assert_close(after, one_by_one(module)[-1], atol=1e-4, rtol=0)
    module.load_state_dict(original)
    assert torch.equal(engine.predict(IDS, LENGTHS)[0], before)


@pytest.mark.parametrize("rate", [0.1, 0.5, 1.0])
def test_dropout_keeps_its_share_and_follows_torchs_seed(rate):
    ones = torch.ones(3, 33_333)
    torch.manual_seed(0)
    first, second = kernels.dropout(ones, rate), kernels.dropout(ones, rate)
    assert (first == 0).float().mean() == pytest.approx(rate, abs=0.01)
    assert first.mean() == pytest.approx(float(rate < 1), abs=0.02)
    assert torch.equal(first, second) == (rate == 1)
    torch.manual_seed(0)
    assert torch.equal(kernels.dropout(ones, rate), first)


@pytest.mark.parametrize("family", PACKED)
def test_the_engine_for_gpus_gives_the_same_vectors(family):
    module = tiny_module(family)
    found = PaddedEngine(module).predict(IDS, LENGTHS, [0, 1, -1])
    torch.testing.assert_close(found, one_by_one(module), atol=1e-4, rtol=0)


def test_a_model_that_shortens_its_input():
    config = FunnelConfig(vocab_size=60, d_model=8, n_head=2, block_sizes=[1, 1, 1])
    engine = engine_for(FunnelModel(config))
    assert engine.predict(IDS, LENGTHS)[0].shape == (len(IDS), 8)
    with pytest.raises(ValueError, match='layers = "last"'):
        engine.predict(IDS, LENGTHS, [2])

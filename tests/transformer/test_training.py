import copy

import numpy as np
import pytest
import torch
from numpy.testing import assert_allclose
from thinc.api import SGD, Adam, RAdam, fix_random_seed, warmup_linear

from spacy_pieces.layers.pooling import POOLINGS
from spacy_pieces.transformer import shim as shim_module
from spacy_pieces.transformer.model import get_shim
from spacy_pieces.transformer.updates import GradientScaler, Updater

from .tiny import build, docs, save_checkpoint

TEXTS = ("the cats sat on a \u200b big mat in London .", "", "dogs ran")


def backward(model, texts=TEXTS):
    """One pass, for the loss that `loss` gives."""
    outputs, backprop = model.begin_update(docs(*texts))
    backprop(directions(outputs))


def directions(outputs):
    random = np.random.default_rng(0)
    return [random.normal(size=output.shape).astype("f") for output in outputs]


def loss(model):
    outputs = model.predict(docs(*TEXTS))
    pairs = zip(outputs, directions(outputs), strict=True)
    return sum((output * direction).sum(dtype="d") for output, direction in pairs)


def gradients(model):
    parameters = get_shim(model).parameters()
    return {
        name: parameter.grad.to_dense()
        for (_, name), parameter in parameters.items()
        if parameter.grad is not None
    }


def step(model, optimizer):
    """Whether an update changes the predictions."""
    before = loss(model)
    backward(model)
    model.finish_update(optimizer)
    return loss(model) != before


@pytest.mark.parametrize("pooling", POOLINGS)
@pytest.mark.parametrize("layers", ["last", "mix"])
def test_gradients_through_windows_and_pooling(checkpoint, pooling, layers):
    settings = {"window": 5, "stride": 2, "max_batch_pieces": 16}
    model = build(checkpoint, pooling=pooling, layers=layers, **settings)
    backward(model)
    parameters = get_shim(model).parameters()
    largest = max(p.grad.to_dense().norm() for p in parameters.values())
    for (_, name), parameter in parameters.items():
        gradient, original = parameter.grad.to_dense(), parameter.data
        slope = float(gradient.norm())
        if slope < 1e-3 * largest:  # a key's bias, which softmax cancels
            continue
        losses = []
        for distance in (1e-3, -1e-3):
            parameter.data = original + distance * gradient / slope
            losses.append(loss(model))
        parameter.data = original
        numerical = (losses[0] - losses[1]) / 2e-3
        assert numerical == pytest.approx(slope, rel=0.02, abs=0.02), name


@pytest.mark.parametrize("family", ["bert", "modernbert"])
def test_recomputed_batches_replay_their_dropout(tmp_path, monkeypatch, family):
    checkpoint = save_checkpoint(tmp_path, family, dropout=0.3)
    monkeypatch.setattr(shim_module, "CPU_BATCH_PIECES", 7)
    found = []
    for limit in (7, 4096):
        model = build(checkpoint, window=5, stride=2, max_batch_pieces=limit)
        fix_random_seed(0)
        backward(model)
        found.append(gradients(model))
    torch.testing.assert_close(*found)


def test_activations_kept_for_training_do_not_grow_with_the_doc(checkpoint):
    model = build(checkpoint, max_batch_pieces=200)

    def kept(n_words):
        sizes = []
        with torch.autograd.graph.saved_tensors_hooks(
            lambda tensor: sizes.append(tensor.numel()), lambda _: None
        ):
            model.begin_update(docs("cat " * n_words))
        return sum(sizes)

    assert 0 < kept(4000) < 1.2 * kept(400)


def test_grad_factor_scales_and_batches_accumulate(bert):
    scaled, twice = build(bert, grad_factor=2.0), build(bert)
    for model in (scaled, twice, twice):
        backward(model)
    torch.testing.assert_close(gradients(scaled), gradients(twice))


@pytest.mark.parametrize(
    ("settings", "changes"),
    [
        ({}, [True, True, True]),
        ({"mixed_precision": True}, [True, True, True]),
        ({"precision": "bfloat16"}, [True, True, True]),
        ({"frozen": True}, [False, False, False]),
        ({"grad_factor": 0.0}, [False, False, False]),
        ({"unfreeze_at": 2}, [False, False, True]),
        ({"frozen": True, "unfreeze_at": 1}, [False, True, True]),
    ],
)
def test_which_updates_change_predictions(checkpoint, settings, changes):
    model, optimizer = build(checkpoint, **settings), Adam(0.01, use_averages=False)
    assert [step(model, optimizer) for _ in changes] == changes


def test_predictions_after_an_update_use_the_new_weights(checkpoint):
    model = build(checkpoint)
    assert step(model, Adam(0.01, use_averages=False))
    assert loss(model) == loss(build(checkpoint).from_bytes(model.to_bytes()))


def test_a_frozen_transformer_still_learns_its_mix(checkpoint):
    model = build(checkpoint, frozen=True, layers="mix")
    weights = copy.deepcopy(get_shim(model).module.state_dict())
    assert step(model, Adam(0.1))
    torch.testing.assert_close(get_shim(model).module.state_dict(), weights)
    reloaded = build(checkpoint, layers="mix").from_bytes(model.to_bytes())
    assert loss(reloaded) == loss(model)


def test_averaged_weights_are_used_and_then_put_back(checkpoint):
    model, optimizer = build(checkpoint), Adam(0.01, use_averages=True)
    for _ in range(2):
        step(model, optimizer)
    latest = loss(model)
    with model.use_params(optimizer.averages):
        averaged, saved = loss(model), model.to_bytes()
    assert loss(model) == latest != averaged
    assert loss(build(checkpoint).from_bytes(saved)) == averaged


def test_a_copy_trains_apart_from_its_original(bert):
    model, optimizer = build(bert), Adam(0.01, use_averages=False)
    before, twin = loss(model), model.copy()
    assert step(twin, optimizer)
    assert loss(model) == before
    assert step(model, optimizer)
    assert loss(model) == loss(twin)


@pytest.mark.parametrize("sparse", [False, True])
@pytest.mark.parametrize(
    "make",
    [
        lambda: Adam(warmup_linear(0.1, 2, 9), L2=0.3, use_averages=False),
        lambda: Adam(0.1, L2=0.0, grad_clip=0.0, eps=0.1, use_averages=False),
        lambda: Adam(0.1, L2=0.3, L2_is_weight_decay=False, use_averages=False),
        lambda: RAdam(0.1, use_averages=False),
        lambda: SGD(0.1, use_averages=False),
    ],
)
def test_steps_are_thincs_own(make, sparse):
    random = np.random.default_rng(0)
    expected = random.normal(size=(12, 5)).astype("f")
    weights, updater, ours, theirs = torch.tensor(expected), Updater(), make(), make()
    for size in (2, 0.01, 1, 3, 0.1, 1):
        gradient = np.zeros_like(expected)
        gradient[random.choice(10, 2)] = size * random.normal(size=(2, 5))
        tensor = torch.tensor(gradient)
        updater.step(ours, (1, "W"), weights, tensor.to_sparse(1) if sparse else tensor)
        expected, _ = theirs((1, "W"), expected, gradient)
        for optimizer in (ours, theirs):
            optimizer.step_schedules()
        assert_allclose(weights, expected, atol=1e-5)


def test_scaled_gradients_accumulate_to_the_unscaled_update(checkpoint):
    found = []
    for enabled in (True, False):
        model = build(checkpoint, grad_scaler_config={"enabled": enabled})
        backward(model)
        backward(model, ["a cat"])
        model.finish_update(SGD(0.001, grad_clip=0.0))
        found.append(loss(model))
    assert found[0] == pytest.approx(found[1], abs=1e-3)
    assert found[0] < loss(build(checkpoint)) - 0.1


@pytest.mark.filterwarnings("ignore:overflow")
def test_an_overflow_skips_the_step_and_lowers_the_scale(bert):
    scaling = {"enabled": True, "init_scale": 1e38, "backoff_factor": 1e-36}
    model = build(bert, grad_scaler_config=scaling)
    assert [step(model, SGD(0.01)) for _ in range(2)] == [False, True]


def test_the_scale_grows_after_a_run_of_good_steps():
    scaler, scales = GradientScaler(True, init_scale=4, growth_interval=2), []
    for value in (1, 1, 1, np.inf, 1, 1):
        scaler.unscale([torch.tensor([float(value)])])
        scales.append(scaler.scale)
    assert scales == [4, 8, 8, 4, 4, 8]

import numpy as np
import pytest
from numpy.testing import assert_allclose
from thinc.api import Adam, require_cpu, require_gpu
from thinc.compat import has_cupy_gpu, has_torch_cuda_gpu

from spacy_pieces.transformer.model import get_shim

from .tiny import build, docs

pytestmark = pytest.mark.skipif(
    not (has_cupy_gpu and has_torch_cuda_gpu), reason="needs CUDA, for torch and CuPy"
)
TEXTS = ("the cats sat on a mat . " * 20, "", "a \u200b dog")


@pytest.fixture
def use_gpu():
    yield require_gpu
    require_cpu()


def predict(model):
    return np.vstack([model.ops.to_numpy(one) for one in model.predict(docs(*TEXTS))])


@pytest.mark.parametrize(
    ("precision", "tolerance"),
    [("float32", 1e-3), ("float16", 0.05), ("bfloat16", 0.3)],
)
def test_predictions_match_the_cpus(checkpoint, use_gpu, precision, tolerance):
    expected = predict(build(checkpoint))
    use_gpu()
    model = build(checkpoint, precision=precision)
    assert get_shim(model).module.device.type == "cuda"
    assert_allclose(predict(model), expected, atol=tolerance)


@pytest.mark.parametrize("mixed", [False, True])
def test_what_is_trained_there_loads_on_a_cpu(checkpoint, use_gpu, mixed):
    on_cpu = build(checkpoint, layers="mix")
    before = predict(on_cpu)
    use_gpu()
    model = build(checkpoint, mixed_precision=mixed, layers="mix", max_batch_pieces=100)
    optimizer = Adam(0.01)
    for _ in range(30):
        outputs, backprop = model.begin_update(docs(*TEXTS))
        backprop([output / 100 for output in outputs])
        model.finish_update(optimizer)
    after = predict(model)
    assert (after**2).sum() < 0.9 * (before**2).sum()
    require_cpu()
    assert_allclose(predict(on_cpu.from_bytes(model.to_bytes())), after, atol=1e-3)

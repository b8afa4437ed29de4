import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from thinc.api import NumpyOps

from spacy_pieces.layers.windows import Overlaps, batch_by_length, plan_windows
from spacy_pieces.ragged import row_starts

sizes = st.lists(st.integers(0, 400), max_size=6).map(lambda x: np.array(x, np.intp))
shapes = st.integers(1, 150).flatmap(lambda n: st.tuples(st.just(n), st.integers(1, n)))


def listed(windows):
    parts = np.split(windows.rows, windows.lengths.cumsum())[:-1]
    return [part.tolist() for part in parts]


@pytest.mark.parametrize(
    ("length", "every_stride", "expected"),
    [
        (0, False, []),
        (0, True, []),
        (4, False, [[0, 1, 2, 3]]),
        (4, True, [[0, 1, 2, 3], [3]]),
        (5, False, [[0, 1, 2, 3], [3, 4]]),
        (6, True, [[0, 1, 2, 3], [3, 4, 5]]),
    ],
)
def test_where_windows_stop(length, every_stride, expected):
    windows = plan_windows(
        np.array([0]), np.array([length]), 4, 3, every_stride=every_stride
    )
    assert listed(windows) == expected


def test_every_window_has_its_own_stretchs_markers():
    windows = plan_windows(
        np.array([1, 6]),
        np.array([3, 0]),
        2,
        1,
        opening=np.array([[0], [5]]),
        closing=np.array([[4], [6]]),
    )
    assert listed(windows) == [[0, 1, 2, 4], [0, 2, 3, 4], [5, 6]]


@given(sizes, shapes, st.integers(1, 600), st.booleans())
def test_batches_hold_every_window_once(lengths, shape, limit, padded):
    windows = plan_windows(row_starts(lengths), lengths, *shape)
    assert set(windows.rows) == set(range(lengths.sum()))
    assert windows.lengths.max(initial=0) <= shape[0]
    batches = batch_by_length(windows, limit, padded=padded)
    assert sorted(w for b in batches for w in listed(b)) == sorted(listed(windows))
    for rows, found in batches:
        size = len(found) * found.max() if padded else len(rows)
        assert size <= limit or len(found) == 1


@given(sizes, shapes)
def test_merging_averages_and_splitting_is_its_transpose(lengths, shape):
    random = np.random.default_rng(0)
    batches = batch_by_length(plan_windows(row_starts(lengths), lengths, *shape), 200)
    overlaps = Overlaps(NumpyOps(), batches, lengths.sum())
    pieces = random.normal(size=(lengths.sum(), 2)).astype("f")
    merged = overlaps.merge((pieces[batch.rows] for batch in batches), 2)
    np.testing.assert_allclose(merged, pieces, atol=1e-4)

    vectors = [random.normal(size=(len(b.rows), 2)).astype("f") for b in batches]
    pairs = zip(vectors, overlaps.split(pieces), strict=True)
    assert sum((x * d).sum() for x, d in pairs) == pytest.approx(
        (overlaps.merge(vectors, 2) * pieces).sum(), abs=1e-2
    )


@pytest.mark.parametrize("stride", [0, 5])
def test_a_stride_that_skips_pieces_is_refused(stride):
    with pytest.raises(ValueError, match="between 1 and window"):
        plan_windows(np.array([0]), np.array([9]), 4, stride)

"""Predicts with our engine from a torch module that another package owns and trains."""

from collections.abc import Callable, Iterator, Sequence
from typing import TYPE_CHECKING, Any

from ..layers.windows import Windows
from ..ragged import Ints
from ..settings import check_choice

if TYPE_CHECKING:
    from ..transformer.engine import Engine


def check_cpu_precision(precision: str) -> None:
    check_choice("precision", precision, ("float32", "bfloat16"))


class Predictor:
    """Makes an engine for a module when it is first needed.

    As a model's attribute it is never saved, so the config decides the precision.
    """

    def __init__(self, make_engine: Callable[[Any], "Engine"], precision: str) -> None:
        self.make_engine = make_engine
        self.precision = precision
        self._engine: tuple[Any, Engine] | None = None

    def predict(
        self, module: Any, ids: Ints, windows: Windows, layers: Sequence[int]
    ) -> tuple[list[Windows], Iterator[Any]]:
        """Batches of the windows, and their vectors, which are made on demand:
        (n_rows, n_layers * width) for each batch, with the layers side by side.
        """
        import torch

        from ..transformer.kernels import compute_type

        engine = self._current_engine(module)
        dtype = compute_type(self.precision, torch.device("cpu"))

        def run(batch: Windows) -> Any:
            pieces = torch.from_numpy(ids[batch.rows]).long()
            states = engine.predict(pieces, batch.lengths.tolist(), layers, dtype)
            return (states[0] if len(states) == 1 else torch.hstack(states)).numpy()

        batches = engine.batches(windows)
        return batches, map(run, batches)

    def _current_engine(self, module: Any) -> "Engine":
        # Loading may replace the module. The engine itself follows its weights.
        if self._engine is None or self._engine[0] is not module:
            self._engine = module, self.make_engine(module)
        return self._engine[1]

    def __reduce__(self) -> tuple[Any, ...]:
        return Predictor, (self.make_engine, self.precision)

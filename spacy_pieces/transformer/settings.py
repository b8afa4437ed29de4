"""The settings of `Transformer.v1`. They live in the config, never in saved weights,
so that `spacy.load` can override them.
"""

from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from spacy.tokens import Doc, Span

from ..layers.windows import check_window
from ..settings import check_choice, check_count

PRECISIONS = ("float32", "bfloat16", "float16")
_SCALER_SETTINGS = (
    "enabled",
    "init_scale",
    "backoff_factor",
    "growth_factor",
    "growth_interval",
)

SpanGetter = Callable[[Sequence[Doc]], Sequence[Sequence[Span]]]
Layers = int | str | list[int]


def check_precision(precision: str) -> None:
    check_choice("precision", precision, PRECISIONS)


@dataclass(frozen=True, kw_only=True)
class Settings:
    name: str | Path
    revision: str
    width: int
    precision: str
    window: int
    stride: int
    get_spans: SpanGetter | None
    pooling: str
    layers: Layers
    keep_vectors: bool
    frozen: bool
    unfreeze_at: int | None
    grad_factor: float
    mixed_precision: bool
    grad_scaler_config: Mapping[str, Any]
    max_batch_pieces: int
    transformer_config: Mapping[str, Any]

    def __post_init__(self) -> None:
        check_precision(self.precision)
        check_window(self.window, self.stride)
        named = isinstance(self.layers, str)
        if self.layers == [] or (named and self.layers not in ("last", "mix")):
            raise ValueError(
                f'layers is {self.layers!r}. Give "last", the number of a layer, "mix" '
                "for a learned mix of all layers, or a list of the layers to mix."
            )
        if strays := sorted(set(self.grad_scaler_config) - set(_SCALER_SETTINGS)):
            raise ValueError(
                f"grad_scaler_config sets {strays}, but its settings are: "
                f"{', '.join(_SCALER_SETTINGS)}."
            )
        check_count("max_batch_pieces", self.max_batch_pieces)
        check_count("unfreeze_at", self.unfreeze_at or 0, least=0)
        if not self.grad_factor >= 0:
            raise ValueError(
                f"grad_factor is {self.grad_factor}, but must be at least 0."
            )

    def layer_numbers(self, n_layers: int) -> list[int]:
        """0 is the embeddings, and -1 the last layer."""
        if isinstance(self.layers, str):
            return [*range(n_layers), -1] if self.layers == "mix" else [-1]
        numbers = [self.layers] if isinstance(self.layers, int) else list(self.layers)
        if not all(-n_layers - 1 <= number <= n_layers for number in numbers):
            raise ValueError(
                f"layers is {self.layers}, but '{self.name}' has {n_layers} layers. "
                f"Count from 0 (the embeddings) to {n_layers}, or back from -1."
            )
        return numbers

    def is_frozen(self, step: int) -> bool:
        if self.grad_factor == 0:
            return True
        return self.frozen if self.unfreeze_at is None else step < self.unfreeze_at

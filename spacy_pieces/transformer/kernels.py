"""Fast CPU operations. On some processors oneDNN is twice as fast as the BLAS."""

import os
from collections.abc import Sequence
from functools import cache, partial
from typing import Any, Protocol

import numpy as np
import torch
from torch import Tensor
from torch.nn import functional

from .settings import check_precision

# Each activation as a function, and as oneDNN's name and algorithm for it.
ACTIVATIONS: dict[str | None, tuple[Any, str, str]] = {
    None: (lambda x: x, "none", ""),
    "gelu": (functional.gelu, "gelu", "none"),
    "gelu_tanh": (partial(functional.gelu, approximate="tanh"), "gelu", "tanh"),
    "relu": (functional.relu, "relu", ""),
}
# The number of rows that oneDNN lays weights out for. Any number runs on them.
_TYPICAL_ROWS = 1024
_IMPORTING_PROCESS = os.getpid()

#: A weight of shape (n_out, n_in) and its bias.
Affine = tuple[Tensor, Tensor | None]


class Linears(Protocol):
    def __call__(
        self, x: Tensor, parts: Sequence[Affine], activation: str | None = None
    ) -> Tensor:
        """The outputs of all the parts side by side, from one multiplication."""


@cache
def has_onednn() -> bool:
    """Only on x86: elsewhere, the platform's own BLAS is the fast one."""
    is_x86 = torch.backends.cpu.get_cpu_capability().startswith("AVX")
    return is_x86 and torch.backends.mkldnn.is_available()


@cache
def has_fast_bfloat16() -> bool:
    """oneDNN also offers bfloat16 on older processors, where it is slower."""
    return (
        has_onednn()
        and torch.cpu._is_avx512_bf16_supported()
        and torch.ops.mkldnn._is_mkldnn_bf16_supported()
    )


def compute_type(precision: str, device: torch.device) -> torch.dtype:
    """The type to multiply in. It is float32 where bfloat16 would be slower."""
    check_precision(precision)
    on_gpu = device.type == "cuda"
    if precision == "float16":
        if not on_gpu:
            raise ValueError(
                'precision = "float16" needs a CUDA GPU. On a CPU, use "bfloat16" or '
                '"float32".'
            )
        return torch.float16
    if precision == "float32":
        return torch.float32
    if on_gpu:
        fast = torch.cuda.is_bf16_supported(including_emulation=False)
    else:
        fast = device.type == "cpu" and has_fast_bfloat16()
    return torch.bfloat16 if fast else torch.float32


def survive_fork() -> None:
    """OpenMP's threads are gone after a fork, and waiting for them never ends."""
    if os.getpid() != _IMPORTING_PROCESS and torch.get_num_threads() > 1:
        torch.set_num_threads(1)


def _joined(parts: Sequence[Affine]) -> Affine:
    if len(parts) == 1:
        return parts[0]
    biases = [w.new_zeros(len(w)) if bias is None else bias for w, bias in parts]
    return torch.cat([weight for weight, _ in parts]), torch.cat(biases)


def _multiply(x: Tensor, weight: Tensor, bias: Tensor | None = None) -> Tensor:
    product: Tensor = torch.ops.mkldnn._linear_pointwise(
        x, weight, bias, "none", [], ""
    )
    return product


class _Packed:
    """A copy of some layers' weights in oneDNN's own layout."""

    def __init__(self, parts: Sequence[Affine], dtype: torch.dtype) -> None:
        sources = [tensor for part in parts for tensor in part if tensor is not None]
        self._sources = [(one, one.detach(), _version(one)) for one in sources]
        weight, bias = _joined(parts)
        self.weight = weight.detach().to(dtype)
        self.bias = None if bias is None else bias.detach().to(dtype)
        if weight.is_cpu and has_onednn():
            reorder = torch.ops.mkldnn._reorder_linear_weight
            self.weight = reorder(self.weight, _TYPICAL_ROWS)

    def is_current(self) -> bool:
        """torch counts its own writes; thinc's updates put in a new storage."""
        return all(
            source.is_set_to(alias) and _version(source) == version
            for source, alias, version in self._sources
        )


def _version(tensor: Tensor) -> int:
    return 0 if tensor.is_inference() else tensor._version


class PackedLinears:
    """For inference: packs each weight when it is first used, or has changed."""

    def __init__(self, dtype: torch.dtype) -> None:
        self.dtype = dtype
        self._packed: dict[int, _Packed] = {}

    def __call__(
        self, x: Tensor, parts: Sequence[Affine], activation: str | None = None
    ) -> Tensor:
        key = id(parts[0][0])  # never another's: `_Packed` keeps the tensor alive
        packed = self._packed.get(key)
        if packed is None or not packed.is_current():
            self._packed[key] = packed = _Packed(parts, self.dtype)
        x, weight, bias = x.to(self.dtype), packed.weight, packed.bias
        function, name, algorithm = ACTIVATIONS[activation]
        y: Tensor
        if weight.is_mkldnn:
            y = torch.ops.mkldnn._linear_pointwise(x, weight, bias, name, [], algorithm)
        else:
            y = function(functional.linear(x, weight, bias))
        return y

    def __reduce__(self) -> tuple[Any, ...]:
        # oneDNN's tensors can be neither pickled nor copied.
        return PackedLinears, (self.dtype,)


class _OneDnnLinear(torch.autograd.Function):
    """For a matrix of inputs: more axes would make the output a read-only view."""

    @staticmethod
    def forward(context: Any, x: Tensor, weight: Tensor, bias: Tensor | None) -> Tensor:
        context.save_for_backward(x, weight)
        return _multiply(x, weight, bias)

    @staticmethod
    def backward(context: Any, d_y: Tensor) -> tuple[Tensor | None, ...]:
        x, weight = context.saved_tensors
        needs_x, needs_weight, needs_bias = context.needs_input_grad
        return (
            _multiply(d_y, weight.t()) if needs_x else None,
            _multiply(d_y.t(), x.t()) if needs_weight else None,
            d_y.sum(dim=0) if needs_bias else None,
        )


def trainable_linears(
    x: Tensor, parts: Sequence[Affine], activation: str | None = None
) -> Tensor:
    """For training. Under autocast, torch itself picks a fast kernel."""
    weight, bias = _joined(parts)
    plain = x.is_cpu and x.dtype == torch.float32
    if plain and has_onednn() and not torch.is_autocast_enabled("cpu"):
        y = _OneDnnLinear.apply(x.reshape(-1, x.shape[-1]), weight, bias)
        y = y.view(*x.shape[:-1], len(weight))
    else:
        y = functional.linear(x, weight, bias)
    activated: Tensor = ACTIVATIONS[activation][0](y)
    return activated


def dropout(x: Tensor, rate: float) -> Tensor:
    """With 16 random bits an item: torch's own masks take a fifth of a training step.
    The seed comes from torch, so seeding torch repeats these masks too.
    """
    seed = int(torch.randint(2**62, ()))
    bits = np.random.SFC64(seed).random_raw(-(-x.numel() // 4)).view(np.uint16)
    kept = torch.from_numpy(bits[: x.numel()] >= round(rate * 2**16)).view(torch.uint8)
    scale = 1 / (1 - rate) if rate < 1 else 0
    return x * kept.view(x.shape).to(x.dtype).mul_(scale)

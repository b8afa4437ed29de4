"""Applies a thinc optimizer to torch parameters, and scales their gradients."""

from collections.abc import Iterable
from dataclasses import dataclass, field
from typing import Any

import numpy as np
import torch
from thinc.api import Optimizer, torch2xp, xp2torch
from torch import Tensor

Key = tuple[int, str]

# So late a step that torch corrects for no bias: thinc's correction is in the rate.
_LATE_STEP = torch.tensor(1e12)


class Updater:
    """On a CPU, thinc's Adam takes as long as a small model's forward and backward
    passes. This takes the same step, on the optimizer's own state, in one fused pass.
    """

    def __init__(self) -> None:
        # For a table with sparse gradients: the rows whose moments are not zero.
        self._seen: dict[Key, Tensor] = {}

    @torch.no_grad()
    def step(self, optimizer: Any, key: Key, weights: Tensor, gradient: Tensor) -> None:
        seen = self._seen.pop(key, None)
        if not (weights.is_cpu and _is_plain_adam(optimizer)):
            updated, _ = optimizer(
                key, torch2xp(weights.data), torch2xp(gradient.to_dense().contiguous())
            )
            weights.data = xp2torch(updated, device=weights.device)
        elif gradient.is_sparse:
            if seen is None:
                seen = torch.full((len(weights),), key in optimizer.mom1)
            self._seen[key] = seen
            _sparse_adam(optimizer, key, weights, gradient.coalesce(), seen)
        else:
            moments = _moments(optimizer, key, weights)
            _adam(optimizer, key, weights, gradient.contiguous(), *moments)


def _is_plain_adam(optimizer: Any) -> bool:
    return (
        type(optimizer) is Optimizer
        and optimizer.b1 > 0
        and optimizer.b2 > 0
        and not optimizer.use_radam
        and optimizer.averages is None
        and (optimizer.L2_is_weight_decay or optimizer.L2 == 0)
    )


def _moments(optimizer: Any, key: Key, weights: Tensor) -> list[Tensor]:
    stores = optimizer.mom1, optimizer.mom2
    for store in stores:
        if key not in store:
            store[key] = np.zeros(weights.numel(), dtype=np.float32)
    return [torch.from_numpy(store[key]).view(weights.shape) for store in stores]


def _adam(
    optimizer: Any,
    key: Key,
    weights: Tensor,
    gradient: Tensor,
    first: Tensor,
    second: Tensor,
) -> None:
    optimizer.nr_update[key] += 1
    count = optimizer.nr_update[key]
    if optimizer.grad_clip:
        norm = float(torch.linalg.vector_norm(gradient))
        if norm >= optimizer.grad_clip:
            gradient *= optimizer.grad_clip / norm
    correction = (1 - optimizer.b2**count) ** 0.5 / (1 - optimizer.b1**count)
    decay = optimizer.learn_rate * optimizer.L2
    # thinc decays the weights after the step, and torch before it.
    rate = optimizer.learn_rate * correction * (1 - decay)
    torch._fused_adamw_(
        [weights],
        [gradient],
        [first],
        [second],
        [],
        [_LATE_STEP],
        lr=rate,
        beta1=optimizer.b1,
        beta2=optimizer.b2,
        weight_decay=decay / rate if rate else 0.0,
        eps=optimizer.eps,
        amsgrad=False,
        maximize=False,
    )


def _sparse_adam(
    optimizer: Any, key: Key, weights: Tensor, gradient: Tensor, seen: Tensor
) -> None:
    """A row that never had a gradient only decays."""
    used = gradient.indices()[0]
    seen[used] = True
    rows = seen.nonzero()[:, 0]
    tables = [weights, *_moments(optimizer, key, weights)]
    some_weights, first, second = parts = [t.index_select(0, rows) for t in tables]
    dense = torch.zeros_like(some_weights)
    dense.index_copy_(0, torch.searchsorted(rows, used), gradient.values())
    _adam(optimizer, key, some_weights, dense, first, second)
    if optimizer.L2:
        weights *= 1 - optimizer.learn_rate * optimizer.L2
    for table, part in zip(tables, parts, strict=True):
        table.index_copy_(0, rows, part)


@dataclass
class GradientScaler:
    """Keeps small gradients from vanishing in float16. Unlike thinc's, it unscales
    once a step, so gradients can be accumulated over several batches.
    """

    enabled: bool
    init_scale: float = 2.0**16
    backoff_factor: float = 0.5
    growth_factor: float = 2.0
    growth_interval: int = 2000
    scale: float = field(init=False)
    _good_steps: int = field(init=False, default=0)

    def __post_init__(self) -> None:
        self.scale = self.init_scale if self.enabled else 1.0

    def unscale(self, gradients: Iterable[Tensor]) -> bool:
        """End a step. False if it overflowed, and so must be skipped."""
        if not self.enabled:
            return True
        checks = []
        for gradient in gradients:
            gradient /= self.scale
            values = gradient.coalesce().values() if gradient.is_sparse else gradient
            checks.append(values.isfinite().all())
        finite = bool(torch.stack(checks).all())
        self._good_steps = self._good_steps + 1 if finite else 0
        if not finite:
            self.scale *= self.backoff_factor
        elif self._good_steps % self.growth_interval == 0:
            self.scale *= self.growth_factor
        return finite

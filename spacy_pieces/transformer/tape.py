"""Remembers forward passes for a backward pass, within a budget of memory."""

from collections import deque
from collections.abc import Callable, Iterable
from functools import partial

import torch
from torch import Tensor

Pass = Callable[[], Tensor]


class Tape:
    """Past `limit` pieces, activations are not kept but worked out again, so a long
    doc costs time rather than memory. torch's own checkpointing keeps each batch's
    graph, whose small nodes stop the heap from being reused.
    """

    def __init__(self, limit: int, device: torch.device) -> None:
        self._room = limit
        self._device = device
        self._entries: deque[Tensor | Pass] = deque()

    def record(self, forward: Pass, n_pieces: int) -> Tensor:
        replay = partial(self._seeded, forward, int(torch.randint(2**62, ())))
        self._room -= n_pieces
        with torch.set_grad_enabled(self._room >= 0):
            output = replay()
        self._entries.append(output if self._room >= 0 else replay)
        return output.detach()

    def backward(self, gradients: Iterable[Tensor]) -> None:
        """gradients: One for each recorded pass, in order."""
        for gradient in gradients:
            entry = self._entries.popleft()
            with torch.enable_grad():
                output = entry if isinstance(entry, Tensor) else entry()
            output.backward(gradient)

    def _seeded(self, forward: Pass, seed: int) -> Tensor:
        """The same seed gives the same dropout."""
        on_cpu = self._device.type == "cpu"
        devices, kind = ([], "cuda") if on_cpu else ([self._device], self._device.type)
        with torch.random.fork_rng(devices, device_type=kind):
            (torch.default_generator if on_cpu else torch).manual_seed(seed)
            return forward()

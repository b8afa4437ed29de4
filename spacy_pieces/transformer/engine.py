"""What every way of running an encoder over a batch of windows shares."""

from abc import ABC, abstractmethod
from collections.abc import Sequence

import torch
from torch import Tensor

from ..layers.windows import Windows, batch_by_length
from .kernels import Linears, PackedLinears, survive_fork, trainable_linears

#: On a CPU, larger batches are no faster: they leave the cache.
CPU_BATCH_PIECES = 1536


class Engine(ABC):
    """Runs windows that lie end to end. It shares the weights of the module that it
    was made from, pickles, and is safe to predict with from several threads.

    Both passes take `ids` of shape (n_pieces,), the windows' `lengths`, and the
    numbers of `layers`: 0 for the embeddings, -1 for the last. They return one
    float32 tensor of shape (n_pieces, width) for each of those layers.
    """

    #: Whether it pads windows to the longest of their batch.
    pads = False

    def __init__(self) -> None:
        self._linears: dict[torch.dtype, PackedLinears] = {}

    def batches(self, windows: Windows, limit: int = CPU_BATCH_PIECES) -> list[Windows]:
        """Group windows as this engine runs them best."""
        return batch_by_length(windows, limit, padded=self.pads)

    def predict(
        self,
        ids: Tensor,
        lengths: Sequence[int],
        layers: Sequence[int] = (-1,),
        dtype: torch.dtype = torch.float32,
    ) -> list[Tensor]:
        """Without dropout or gradients. dtype: From `compute_type`."""
        survive_fork()
        linears = self._linears.setdefault(dtype, PackedLinears(dtype))
        with torch.no_grad():
            return self._run(ids, lengths, layers, dtype, linears, training=False)

    def begin_update(
        self,
        ids: Tensor,
        lengths: Sequence[int],
        layers: Sequence[int] = (-1,),
        dtype: torch.dtype = torch.float32,
    ) -> list[Tensor]:
        """With dropout, and with gradients unless the caller has turned them off."""
        survive_fork()
        return self._run(ids, lengths, layers, dtype, trainable_linears, training=True)

    def forget_weights(self) -> None:
        """Free the packed copies that `predict` keeps. It notices new weights by
        itself, unless they were written in place behind torch's back.
        """
        self._linears = {}

    @abstractmethod
    def _run(
        self,
        ids: Tensor,
        lengths: Sequence[int],
        layers: Sequence[int],
        dtype: torch.dtype,
        linears: Linears,
        *,
        training: bool,
    ) -> list[Tensor]: ...


def autocast(device: torch.device, dtype: torch.dtype) -> torch.autocast:
    if dtype == torch.float32:
        return torch.autocast(device.type, enabled=False)
    return torch.autocast(device.type, dtype)

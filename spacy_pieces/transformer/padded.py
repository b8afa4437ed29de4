"""Runs any Hugging Face encoder by its own code, on padded batches."""

from collections.abc import Sequence
from contextlib import nullcontext
from typing import Any

import torch
from torch import Tensor, nn
from torch.nn import functional
from torch.overrides import TorchFunctionMode

from .engine import Engine, autocast
from .kernels import Linears


class _SwappedLinears(TorchFunctionMode):
    """Reroutes this thread's linear layers, and leaves the module as it is."""

    def __init__(self, linears: Linears) -> None:
        super().__init__()
        self.linears = linears

    def __torch_function__(
        self, function: Any, types: Any, args: Any = (), kwargs: Any = None
    ) -> Any:
        if function is functional.linear and len(args) == 3:
            x, weight, bias = args
            if isinstance(weight, nn.Parameter):
                return self.linears(x, [(weight, bias)])
        return function(*args, **(kwargs or {}))


class PaddedEngine(Engine):
    """For every architecture, on every device."""

    pads = True

    def __init__(self, module: Any) -> None:
        super().__init__()
        self.module = module

    def _run(
        self,
        ids: Tensor,
        lengths: Sequence[int],
        layers: Sequence[int],
        dtype: torch.dtype,
        linears: Linears,
        *,
        training: bool,
    ) -> list[Tensor]:
        if self.module.training != training:
            self.module.train(training)
        # Made on the CPU, so that a GPU is not waited for.
        mask = torch.arange(max(lengths)) < torch.tensor(lengths)[:, None]
        places = mask.flatten().nonzero()[:, 0].to(ids.device)
        pad_id = getattr(self.module.config, "pad_token_id", None) or 0
        padded = ids.new_full((mask.numel(),), pad_id).index_copy(0, places, ids)
        needs_all = any(layer != -1 for layer in layers)
        swapped = _SwappedLinears(linears) if ids.is_cpu else nullcontext()
        with autocast(ids.device, dtype), swapped:
            output = self.module(
                input_ids=padded.view(mask.shape),
                attention_mask=mask.to(ids.device, torch.long),
                output_hidden_states=needs_all,
                return_dict=True,
            )
        states = [*(output.hidden_states or ())[:-1], output.last_hidden_state]
        return [
            states[layer][:, : mask.shape[1]].flatten(0, 1)[places].float()
            for layer in layers
        ]

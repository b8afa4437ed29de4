"""Runs any Hugging Face encoder by its own code, on padded batches."""

from collections.abc import Sequence
from contextlib import nullcontext
from itertools import groupby
from typing import Any

import torch
from torch import Tensor, nn
from torch.nn import functional
from torch.overrides import TorchFunctionMode

from .engine import Engine, autocast
from .kernels import Linears

# Padding changes the vectors of some architectures, mask or no mask (ConvBERT, FNet).
# All but these therefore get windows of one length at a time.
_IGNORE_PADDING = frozenset(
    {
        "albert",
        "bert",
        "camembert",
        "deberta",
        "deberta-v2",
        "distilbert",
        "electra",
        "modernbert",
        "mpnet",
        "roberta",
        "xlm-roberta",
    }
)
# These shorten their input on the way, and fail on one that is too short for that.
_LEAST_LENGTHS = {"canine": 4, "funnel": 8}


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

    def __init__(self, module: Any) -> None:
        super().__init__()
        self.module = module
        self.pads = module.config.model_type in _IGNORE_PADDING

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
        groups = [lengths] if self.pads else [list(run) for _, run in groupby(lengths)]
        parts = zip(ids.split(list(map(sum, groups))), groups, strict=True)
        swapped = _SwappedLinears(linears) if ids.is_cpu else nullcontext()
        with autocast(ids.device, dtype), swapped:
            outputs = [self._call(part, group, layers) for part, group in parts]
        return [torch.cat(states).float() for states in zip(*outputs, strict=True)]

    def _call(
        self, ids: Tensor, lengths: Sequence[int], layers: Sequence[int]
    ) -> list[Tensor]:
        config = self.module.config
        size = max(*lengths, _LEAST_LENGTHS.get(config.model_type, 1))
        # Made on the CPU, so that a GPU is not waited for.
        mask = torch.arange(size) < torch.tensor(lengths)[:, None]
        places = mask.flatten().nonzero()[:, 0].to(ids.device)
        pad_id = getattr(config, "pad_token_id", None) or 0
        padded = ids.new_full((mask.numel(),), pad_id).index_copy(0, places, ids)
        output = self.module(
            input_ids=padded.view(mask.shape),
            attention_mask=mask.to(ids.device, torch.long),
            output_hidden_states=any(layer != -1 for layer in layers),
            return_dict=True,
        )
        states = [*(output.hidden_states or ())[:-1], output.last_hidden_state]
        if any(states[layer].shape[1] < size for layer in layers):
            raise ValueError(
                f"The inner layers of a {config.model_type} model do not have a vector "
                'for every piece. Set layers = "last".'
            )
        return [states[layer][:, :size].flatten(0, 1)[places] for layer in layers]

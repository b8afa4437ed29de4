"""The forward pass of BERT and its kin, with no padding.

Linear layers see all of a batch's pieces as one matrix. Attention runs once for
each run of windows of one length, so windows should come sorted by length.
"""

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from itertools import groupby

import numpy as np
import torch
from torch import Tensor, nn
from torch.nn import functional

from ..ragged import ranges
from .engine import Engine, autocast
from .kernels import Linears, dropout


@dataclass(frozen=True)
class Block:
    """One layer, normalised after each residual sum.

    query_key_value: Three layers, or one whose outputs are in that order.
    """

    query_key_value: Sequence[nn.Linear]
    attention_output: nn.Linear
    attention_norm: nn.LayerNorm
    expand: nn.Linear
    contract: nn.Linear
    output_norm: nn.LayerNorm


@dataclass(frozen=True, kw_only=True)
class Bert:
    """Says which of a module's layers does what.

    first_position: The row of `positions` for a window's first piece.
    token_types: Only its first row is used.
    projection: From the normalised embeddings to the blocks' width.
    activation: `gelu`, `gelu_tanh` or `relu`.
    attention_bias: For a length, what to add to the scores: (heads, length, length).
    """

    words: nn.Embedding
    positions: nn.Embedding
    first_position: int = 0
    token_types: nn.Embedding | None = None
    embedding_norm: nn.LayerNorm
    projection: nn.Linear | None = None
    blocks: Sequence[Block]
    heads: int
    activation: str = "gelu"
    attention_bias: Callable[[int], Tensor] | None = None
    embedding_dropout: float = 0.0
    attention_dropout: float = 0.0
    attention_output_dropout: float = 0.0
    output_dropout: float = 0.0


class PackedEngine(Engine):
    """For a CPU. In training, the word embeddings get a sparse gradient."""

    def __init__(self, bert: Bert) -> None:
        super().__init__()
        self.bert = bert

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
        blocks = self.bert.blocks
        wanted = [range(len(blocks) + 1)[layer] for layer in layers]
        with autocast(ids.device, dtype if training else torch.float32):
            run = _Pass(self.bert, lengths, linears, training)
            hidden = run.embed(ids)
            kept = {0: hidden}
            for number, block in enumerate(blocks[: max(wanted)], start=1):
                hidden = run.transform(block, hidden)
                if number in wanted:
                    kept[number] = hidden
        return [kept[number] for number in wanted]


class _Pass:
    """One batch. Residual sums and norms are in float32 at every precision."""

    def __init__(
        self, bert: Bert, lengths: Sequence[int], linears: Linears, training: bool
    ) -> None:
        self.bert = bert
        self.lengths = np.asarray(lengths)
        self.linears = linears
        self.training = training
        self.groups = [(len(list(run)), int(size)) for size, run in groupby(lengths)]
        bias = bert.attention_bias
        self.bias = bias(int(max(lengths))) if bias else None

    def embed(self, ids: Tensor) -> Tensor:
        bert = self.bert
        firsts = np.full_like(self.lengths, bert.first_position)
        places = torch.from_numpy(ranges(firsts, self.lengths))
        hidden = functional.embedding(ids, bert.words.weight, sparse=True)
        if bert.token_types is not None:
            hidden = hidden + bert.token_types.weight[0]
        hidden = hidden + functional.embedding(places, bert.positions.weight)
        hidden = self._drop(bert.embedding_norm(hidden), bert.embedding_dropout)
        if bert.projection is not None:
            hidden = self._linear(hidden, bert.projection).to(hidden.dtype)
        return hidden

    def transform(self, block: Block, hidden: Tensor) -> Tensor:
        bert = self.bert
        attended = self._attend(self._linear(hidden, *block.query_key_value))
        change = self._linear(attended, block.attention_output)
        change = self._drop(change, bert.attention_output_dropout)
        hidden = block.attention_norm(hidden + change)
        expanded = self._linear(hidden, block.expand, activation=bert.activation)
        change = self._drop(self._linear(expanded, block.contract), bert.output_dropout)
        output: Tensor = block.output_norm(hidden + change)
        return output

    def _attend(self, projected: Tensor) -> Tensor:
        """(n_pieces, 3 * width) -> (n_pieces, width)"""
        heads = self.bert.heads
        parts = projected.split([count * length for count, length in self.groups])
        outputs = []
        for (count, length), part in zip(self.groups, parts, strict=True):
            by_head = part.view(count, length, 3, heads, -1).permute(2, 0, 3, 1, 4)
            bias = None if self.bias is None else self.bias[None, :, :length, :length]
            # torch's fused kernel is the faster only for prediction in float32.
            if self.training or part.dtype != torch.float32:
                mixed = self._attend_in_steps(by_head, bias)
            else:
                query, key, value = by_head.unbind()
                mixed = functional.scaled_dot_product_attention(query, key, value, bias)
            outputs.append(mixed.transpose(1, 2).reshape(count * length, -1))
        return outputs[0] if len(outputs) == 1 else torch.cat(outputs)

    def _attend_in_steps(self, by_head: Tensor, bias: Tensor | None) -> Tensor:
        """by_head: (3, n_windows, heads, length, head_width)"""
        query, key, value = by_head.flatten(1, 2)
        if not self.training:
            # Of all rounding to bfloat16, that of the scores does the most harm.
            query, key = query.float(), key.float()
        scores = torch.bmm(query * query.shape[-1] ** -0.5, key.transpose(1, 2))
        if bias is not None:
            scores = scores + bias[0].repeat(by_head.shape[1], 1, 1)
        weights = self._drop(scores.softmax(dim=-1), self.bert.attention_dropout)
        return torch.bmm(weights.to(value.dtype), value).view(by_head.shape[1:])

    def _linear(
        self, x: Tensor, *layers: nn.Linear, activation: str | None = None
    ) -> Tensor:
        parts = [(layer.weight, layer.bias) for layer in layers]
        return self.linears(x, parts, activation)

    def _drop(self, x: Tensor, rate: float) -> Tensor:
        return dropout(x, rate) if self.training and rate else x

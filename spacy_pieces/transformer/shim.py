"""The torch side of `Transformer.v1`: weights, passes over windows, and updates."""

import copy
from collections.abc import Callable, Iterator, Mapping
from contextlib import contextmanager
from functools import partial
from typing import Any

import torch
from thinc.api import Ops, Shim, torch2xp, xp2torch
from thinc.types import Floats2d
from thinc.util import get_torch_default_device
from torch import Tensor, nn

from ..layers.windows import Overlaps, Windows
from ..ragged import Ints
from ..vocabularies import Vocabulary
from .configs import read_config
from .embeddings import fit_embeddings
from .engine import CPU_BATCH_PIECES, Engine
from .families import engine_for, first_position
from .kernels import compute_type
from .modules import dump_module, load_module, restore_module
from .records import pack_record, unpack_record
from .settings import Settings
from .tape import Tape
from .updates import GradientScaler, Key, Updater

_MIX = "layer_mix"


class TransformerShim(Shim):
    """Empty until a checkpoint or saved bytes are loaded into it."""

    engine: Engine

    def __init__(self, settings: Settings) -> None:
        super().__init__(None)
        self.settings = settings
        #: Updates since this object was made.
        self.steps = 0
        #: Logits of the layers' shares, where several are mixed.
        self.mix: nn.Parameter | None = None
        self._layers = [-1]
        self._updater = Updater()
        self._scaler = GradientScaler(enabled=False)

    @property
    def is_loaded(self) -> bool:
        return self._model is not None

    @property
    def module(self) -> Any:
        """The Hugging Face encoder."""
        if self._model is None:
            raise ValueError(
                f"The transformer '{self.settings.name}' has not been loaded. Call "
                "`nlp.initialize()` first. `spacy train` does not initialize what is "
                "in frozen_components: to keep a transformer as it is, take it out of "
                "that list and set frozen=true in its model block."
            )
        return self._model

    @property
    def position_limit(self) -> int | None:
        """The most pieces in a window, its markers included."""
        limit = getattr(self.module.config, "max_position_embeddings", None) or 0
        return limit - first_position(self.module) if limit > 0 else None

    def load_checkpoint(self, vocabulary: Vocabulary) -> None:
        name, revision = self.settings.name, self.settings.revision
        config = read_config(name, revision, self.settings.transformer_config)
        self._check(config)
        module = load_module(name, revision, config)
        fit_embeddings(module, vocabulary)
        self._install(module, None, get_torch_default_device())

    def _check(self, config: Any) -> None:
        width = getattr(config, "hidden_size", self.settings.width)
        if width != self.settings.width:
            raise ValueError(
                f"width is {self.settings.width}, but the vectors of "
                f"'{self.settings.name}' have {width} dimensions. Set width = {width}, "
                "here and in every listener."
            )
        self._layers = self.settings.layer_numbers(config.num_hidden_layers)

    def _install(self, module: Any, mix: list[float] | None, device: Any) -> None:
        self._model = module.to(device)
        self.engine = engine_for(module)
        self.mix = None
        if len(self._layers) > 1:
            logits = mix or [0.0] * len(self._layers)
            self.mix = nn.Parameter(torch.tensor(logits, device=device))
        needed = self.settings.mixed_precision and module.device.type == "cuda"
        scaling = {"enabled": needed, **self.settings.grad_scaler_config}
        self._scaler = GradientScaler(**scaling)

    def run(
        self, ops: Ops, ids: Ints, windows: Windows, is_train: bool
    ) -> tuple[Floats2d, Callable[[Floats2d], None]]:
        """Every piece's vector, (n_pieces, width), and its backward pass."""
        settings, device = self.settings, self.module.device
        limit = settings.max_batch_pieces
        batches = self.engine.batches(
            windows, min(limit, CPU_BATCH_PIECES) if device.type == "cpu" else limit
        )
        overlaps = Overlaps(ops, batches, len(ids))
        tuning = is_train and not settings.is_frozen(self.steps)
        learning = tuning or (is_train and self.mix is not None)
        dtype = self._compute_type(is_train, tuning)
        tape = Tape(limit, device)

        def encode(batch: Windows) -> Any:
            forward = partial(self._encode, ids, batch, tuning, dtype)
            with torch.no_grad():
                output = (
                    tape.record(forward, len(batch.rows)) if learning else forward()
                )
            return torch2xp(output, ops=ops)

        vectors = overlaps.merge(map(encode, batches), settings.width)

        def backprop(d_vectors: Floats2d) -> None:
            if learning:
                factor = self._scaler.scale * (settings.grad_factor if tuning else 1)
                parts = overlaps.split(d_vectors)
                tape.backward(xp2torch(part, device=device) * factor for part in parts)

        return vectors, backprop

    def _compute_type(self, is_train: bool, tuning: bool) -> torch.dtype:
        device = self.module.device
        if is_train and self.settings.mixed_precision:
            precision = "float16" if device.type == "cuda" else "bfloat16"
        else:
            precision = "float32" if tuning else self.settings.precision
        return compute_type(precision, device)

    def _encode(
        self, ids: Ints, batch: Windows, tuning: bool, dtype: torch.dtype
    ) -> Tensor:
        run = self.engine.begin_update if tuning else self.engine.predict
        inputs = torch.from_numpy(ids[batch.rows]).to(self.module.device, torch.long)
        states = run(inputs, batch.lengths.tolist(), self._layers, dtype)
        if self.mix is None:
            return states[0]
        return torch.stack(states, dim=-1) @ self.mix.softmax(dim=0)

    def parameters(self) -> dict[Key, nn.Parameter]:
        """By the keys under which an optimizer knows them."""
        named = dict(self.module.named_parameters()) if self.is_loaded else {}
        if self.mix is not None:
            named[_MIX] = self.mix
        return {(self.id, name): parameter for name, parameter in named.items()}

    def finish_update(self, optimizer: Any) -> None:
        self.steps += 1
        parameters = self.parameters()
        gradients = {k: p.grad for k, p in parameters.items() if p.grad is not None}
        if not gradients:
            return
        finite = self._scaler.unscale(gradients.values())
        for key, gradient in gradients.items():
            if finite:
                self._updater.step(optimizer, key, parameters[key], gradient)
            parameters[key].grad = None
        if gradients.keys() != {(self.id, _MIX)}:
            self.engine.forget_weights()

    @contextmanager
    def use_params(self, params: Mapping[Key, Any]) -> Iterator[None]:
        swapped = [(p, p.data, k) for k, p in self.parameters().items() if k in params]
        for parameter, _, key in swapped:
            parameter.data = xp2torch(params[key], device=parameter.device)
        try:
            yield
        finally:
            for parameter, original, _ in swapped:
                parameter.data = original

    def copy(self) -> "TransformerShim":
        twin = copy.deepcopy(self)
        # With one id, the two would share an optimizer's moments.
        Shim.__init__(twin, twin._model)
        twin._updater = Updater()
        return twin

    def to_device(self, device_type: str, device_id: int) -> None:
        if self.is_loaded:
            device = "cpu" if device_type == "cpu" else f"cuda:{device_id}"
            self._install(self.module, self._mix_logits(), device)

    def _mix_logits(self) -> list[float] | None:
        return None if self.mix is None else self.mix.tolist()

    def to_bytes(self) -> bytes:
        record: dict[str, Any] = {}
        if self.is_loaded:
            record["config"], record["weights"] = dump_module(self.module)
            record["layers"], record["mix"] = self._layers, self._mix_logits()
        return pack_record(record)

    def from_bytes(self, data: bytes) -> "TransformerShim":
        record = unpack_record(data)
        if "weights" in record:
            overrides = self.settings.transformer_config
            module = restore_module(record["config"], record["weights"], overrides)
            self._check(module.config)
            mix = record["mix"] if record["layers"] == self._layers else None
            self._install(module, mix, get_torch_default_device())
        return self

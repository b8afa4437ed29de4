"""Runs g2pM's network, which picks a polyphone's reading from its neighbours.

The weights are those of the `g2pM` package (Park and Lee, 2020): a bidirectional
LSTM and two dense layers. Here it reads a fixed number of characters on each side
of a polyphone, so that all the polyphones of a batch take their steps together.
"""

from functools import cache
from typing import Any

import numpy as np
from numpy.typing import NDArray

from ..ragged import Bools, Ints
from .dictionaries import N_CODES, zh_module
from .symbols import READING, Readings, pack

REACH = 8
# Surrogates, which are no text's characters.
_START, _END, _PAD = "\ud800", "\ud801", "\ud802"
#: What `Network.apply` needs before, between and after texts.
GAP = _END + _PAD * (REACH - 1) + _START
_CHUNK = 256  # polyphones at a time: their arrays stay in the processor's cache
_ONE, _HALF = np.array(1, np.float32), np.array(0.5, np.float32)

Floats = NDArray[np.float32]


@cache
def network() -> "Network":
    return Network(zh_module("g2pM.g2pM"))


class Network:
    def __init__(self, module: Any) -> None:
        model = module.G2pM()
        self._read_characters(module, model)
        self._read_lstm(model)
        self._read_classes(model)
        # The hidden state is doubled, as in `_read_lstm`.
        self._dense = model.hidden_weight_l0.T.copy() / 2, model.hidden_bias_l0
        self._to_classes = model.hidden_weight_l1.T.copy(), model.hidden_bias_l1

    def apply(self, codes: Ints, readings: Readings, settled: Bools | None) -> None:
        """Set the readings of the polyphones that are not settled."""
        polyphones = self._polyphones.take(codes, mode="clip")
        if settled is not None:
            polyphones[settled] = 0
        unsettled = polyphones.nonzero()[0]
        rows = self._rows.take(codes, mode="clip")
        for first in range(0, len(unsettled), _CHUNK):
            places = unsettled[first : first + _CHUNK]
            classes = self._classify(rows.take(places + self._steps))
            # It has no answer for polyphones that it was not trained on.
            fits = self._possible[polyphones.take(places), classes]
            readings[places[fits]] = self._readings.take(classes[fits])

    def _classify(self, windows: Ints) -> Ints:
        """windows: (n_steps, 2 directions, n_polyphones) rows of characters.

        For one sentence the time goes on calls, so each works in place, on all the
        gates and both directions.
        """
        n_polyphones = windows.shape[-1]
        inputs = self._inputs.take(windows + self._direction_rows, axis=1)
        # The input, forget, output and cell gates, and then the cell.
        state = np.zeros((5, *inputs.shape[2:]), dtype=np.float32)
        gates, sigmoids, kept, added = state[:4], state[:3], state[:2], state[3:]
        entering, remembered, output, _, cell = state
        hidden = np.empty(cell.shape, dtype=np.float32)
        for step, step_inputs in enumerate(inputs.swapaxes(0, 1)):
            if step:
                np.matmul(hidden, self._recurrent, gates)
            gates += step_inputs
            np.tanh(gates, gates)
            sigmoids += _ONE
            kept *= added
            np.add(entering, remembered, cell)
            cell *= _HALF
            np.tanh(cell, hidden)
            hidden *= output
        (weights, bias), (class_weights, class_bias) = self._dense, self._to_classes
        both = hidden.swapaxes(0, 1).reshape(n_polyphones, -1)
        logits = np.maximum(both @ weights + bias, 0) @ class_weights
        logits += class_bias
        classes: Ints = logits.argmax(axis=1)
        return classes

    def _read_characters(self, module: Any, model: Any) -> None:
        rows = model.char2idx
        self._rows = np.full(N_CODES, rows[module.UNK_TOKEN])
        for character in rows:
            if len(character) == 1:
                self._rows[ord(character)] = rows[character]
        self._rows[ord(_START)] = rows[module.BOS_TOKEN]
        self._rows[ord(_END)] = rows[module.EOS_TOKEN]
        self._rows[ord(_PAD)] = rows[module.PAD_TOKEN]
        distances = np.arange(REACH, -1, -1)
        self._steps = np.stack([-distances, distances], axis=1)[:, :, None]

    def _read_lstm(self, model: Any) -> None:
        inputs, recurrent = [], []
        for suffix in ("", "_reverse"):
            names = ("weight_ih", "weight_hh", "bias_ih", "bias_hh")
            to_input, to_hidden, *biases = (getattr(model, n + suffix) for n in names)
            inputs.append(_by_gate(model.embeddings @ to_input.T + sum(biases)))
            # Padding shuts the input gate, so the state stays zero until the text.
            inputs[-1][0, self._rows[ord(_PAD)]] = -1e4
            # Doubled sigmoids double the hidden state.
            recurrent.append(_by_gate(to_hidden.T) / 2)
        self._inputs = np.concatenate(inputs, axis=1)  # (4, 2 * n_rows, width)
        self._recurrent = np.stack(recurrent, axis=1).copy()  # (4, 2, width, width)
        self._direction_rows = np.array([[0], [len(model.embeddings)]])

    def _read_classes(self, model: Any) -> None:
        names = [model.idx2class[index] for index in range(len(model.idx2class))]
        # `xx5` is CC-CEDICT's sign for a reading that is not known.
        classes = {n: i for i, n in enumerate(names) if n[-1].isdigit() and n != "xx5"}
        self._readings = np.zeros(len(names), dtype=READING)
        self._readings[list(classes.values())] = list(map(pack, classes))
        listed = {c: known for c, known in model.cedict.items() if len(known) > 1}
        self._polyphones = np.zeros(N_CODES, dtype=np.int16)
        self._possible = np.zeros((len(listed) + 1, len(names)), dtype=bool)
        for row, (character, known) in enumerate(listed.items(), start=1):
            self._polyphones[ord(character)] = row
            self._possible[row, [classes[n] for n in known if n in classes]] = True


def _by_gate(weights: Floats) -> Floats:
    """(n, 4 * width) to (4, n, width): input, forget, output and cell gates.

    The first three are halved, since tanh(x / 2) + 1 is twice sigmoid(x).
    """
    entry, forget, cell, output = np.split(weights, 4, axis=1)
    return np.stack([entry / 2, forget / 2, output / 2, cell])

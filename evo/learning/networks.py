"""Small multilayer networks whose weights are a genome, run for a whole population at once."""

from collections.abc import Callable, Iterator, Sequence
from itertools import pairwise
from typing import Any, TypeAlias

import numpy as np
from numpy.typing import ArrayLike, NDArray

from evo.errors import InputError, check_count, unknown_name

Signals: TypeAlias = NDArray[np.floating[Any]]

ACTIVATIONS: dict[str, Callable[[Signals], Signals]] = {
    "linear": lambda x: x,
    "ramp": lambda x: np.clip(x, -1, 1),
    "step": lambda x: (x >= 0).astype(x.dtype),
    # This is 1 / (1 + exp(-x)), which would overflow.
    "logistic": lambda x: 0.5 + 0.5 * np.tanh(0.5 * x),
    "tanh": np.tanh,
}

# Blocks of about this many signals stay in the processor's cache from one layer to the next.
_BLOCK_SIGNALS = 2**16


class Network:
    """The shape of a network: its layers' `sizes`, inputs first, and the hidden layers' `activation`.

    The output layer is linear. A genome lists, layer by layer and unit by unit, weights and then a bias.
    """

    def __init__(self, sizes: Sequence[int], activation: str = "tanh") -> None:
        if activation not in ACTIVATIONS:
            raise unknown_name("activation", activation, ACTIVATIONS)
        if len(sizes) < 2:
            raise InputError(f"a network needs the sizes of its inputs and its outputs, not {list(sizes)}")
        self.sizes = tuple(check_count("a layer's size", size) for size in sizes)
        self.activation = activation
        self.length = sum((inputs + 1) * units for inputs, units in pairwise(self.sizes))

    def layers(self, genomes: Signals) -> Iterator[Signals]:
        """Each layer's weights (genomes × units × inputs + 1), as views; the last column is the bias."""
        start = 0
        for inputs, units in pairwise(self.sizes):
            stop = start + (inputs + 1) * units
            yield genomes[:, start:stop].reshape(len(genomes), units, inputs + 1)
            start = stop

    def outputs(self, genomes: ArrayLike, X: ArrayLike) -> Signals:
        """The answers of `genomes` (genomes × length) to `X` (rows × inputs): genomes × rows × outputs."""
        weights = _checked("genomes", genomes, self.length, np.float64)
        return self._forward(weights, self._inputs(X, np.float64)).transpose(0, 2, 1)

    def loss_function(
        self, X: ArrayLike, targets: ArrayLike, *, classify: bool
    ) -> Callable[[ArrayLike], NDArray[np.float64]]:
        """A function from genomes to their mean loss on `targets` (rows × outputs), fit for `evo.vectorized`.

        The loss is the squared error or, to `classify`, the cross-entropy of the outputs' softmax.
        It is computed in single precision, which is ample for ranking and twice as fast.
        """
        inputs = self._inputs(X, np.float32)
        wanted = np.ascontiguousarray(_checked("targets", targets, self.sizes[-1], np.float32).T)
        rows = inputs.shape[1]
        if wanted.shape[1] != rows or not rows:
            raise InputError(f"expected a row of targets for each of {rows} rows, found {wanted.shape[1]}")
        if classify and len(wanted) < 2:
            raise InputError("to classify, give each class an output; one class is too few")
        if classify and not np.allclose(wanted.sum(axis=0), 1, atol=1e-3):
            raise InputError("to classify, give each class an output, and each row a 1 under its class alone")
        total_loss = _cross_entropy if classify else _squared_error
        widest = max(self.sizes[1:])
        row_step = min(rows, 1024)
        genome_step = max(1, _BLOCK_SIGNALS // (widest * row_step))

        def losses(genomes: ArrayLike) -> NDArray[np.float64]:
            weights = _checked("genomes", genomes, self.length, np.float32)
            totals = np.zeros(len(weights))
            for block in _slices(rows, row_step):
                for group in _slices(len(weights), genome_step):
                    totals[group] += total_loss(
                        self._forward(weights[group], inputs[:, block]), wanted[:, block]
                    )
            return np.asarray(totals / rows)

        return losses

    def _inputs(self, X: ArrayLike, dtype: type[np.floating[Any]]) -> Signals:
        """`X` as inputs + 1 × rows. The added ones let one product apply the first layer's biases too."""
        rows = _checked("X", X, self.sizes[0], dtype)
        inputs = np.ones((self.sizes[0] + 1, len(rows)), dtype)
        inputs[:-1] = rows.T
        return inputs

    def _forward(self, genomes: Signals, inputs: Signals) -> Signals:
        """The outputs as genomes × outputs × rows: with rows innermost, every step is a long vector loop."""
        first, *later = self.layers(genomes)
        signals = (first.reshape(-1, len(inputs)) @ inputs).reshape(*first.shape[:2], inputs.shape[1])
        for layer in later:
            signals = layer[:, :, :-1] @ ACTIVATIONS[self.activation](signals)
            signals += layer[:, :, -1:]
        return signals


def _checked(name: str, values: ArrayLike, width: int, dtype: type[np.floating[Any]]) -> Signals:
    try:
        array = np.asarray(values, dtype)
    except (TypeError, ValueError):
        raise InputError(f"{name} must have rows of {width} numbers") from None
    if array.ndim != 2 or array.shape[1] != width:
        raise InputError(f"{name} must have rows of {width} numbers, not the shape {array.shape}")
    return array


def _slices(count: int, step: int) -> Iterator[slice]:
    return (slice(start, start + step) for start in range(0, count, step))


def _squared_error(outputs: Signals, wanted: Signals) -> Signals:
    outputs -= wanted
    return np.asarray(np.einsum("gor,gor->g", outputs, outputs) / len(wanted))


def _cross_entropy(outputs: Signals, wanted: Signals) -> Signals:
    outputs -= outputs.max(axis=1, keepdims=True)
    right = outputs.reshape(len(outputs), -1) @ wanted.ravel()
    return np.asarray(np.log(np.exp(outputs, out=outputs).sum(axis=1)).sum(axis=1) - right)

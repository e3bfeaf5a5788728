"""The 0/1 knapsack problem, with its exact answer by dynamic programming."""

from dataclasses import dataclass
from pathlib import Path

import numpy as np
from numpy.typing import NDArray

from evo.errors import InputError, check_count, check_number
from evo.tables import read_table

MOST_ITEMS = 100_000

_MOST_DECIMALS = 6
_MOST_CELLS = 2e9
_MOST_CAPACITY = 2e7
# Decimal weights that exactly fill the sack may add up to a hair more in binary.
_ROUNDING = 1e-12


@dataclass(frozen=True)
class Knapsack:
    """Named items with their `weights` and `values`, and the `capacity` that a load must not exceed."""

    names: list[str]
    weights: NDArray[np.float64]
    values: NDArray[np.float64]
    capacity: float

    def value(self, chosen: NDArray[np.int64]) -> NDArray[np.float64]:
        """The value of each row of zeros and ones."""
        return chosen @ self.values

    def excess(self, chosen: NDArray[np.int64]) -> NDArray[np.float64]:
        """By how much each row is too heavy; at most 0 if it fits."""
        return chosen @ self.weights - self.capacity * (1 + _ROUNDING)

    def optimum(self) -> float | None:
        """The greatest value that fits, or None if the weights are too fine for a table of all loads."""
        for decimals in range(_MOST_DECIMALS + 1):
            units = self.weights * 10**decimals
            if np.allclose(units, units.round(), rtol=_ROUNDING, atol=0):
                return self._fill(units.round(), self.capacity * 10**decimals * (1 + _ROUNDING))
        return None

    def _fill(self, weights: NDArray[np.float64], capacity: float) -> float | None:
        room = int(min(capacity, weights.sum()))
        if room > _MOST_CAPACITY or room * len(weights) > _MOST_CELLS:
            return None
        best = np.zeros(room + 1)  # The most value within each load, from the items so far.
        for weight, value in zip(map(int, weights), self.values, strict=True):
            if weight <= room:
                np.maximum(best[weight:], best[: room + 1 - weight] + value, out=best[weight:])
        return float(best[-1])


def random_knapsack(items: int, seed: int, capacity: float | None = None) -> Knapsack:
    """Whole weights and values from 1 to 100, drawn independently."""
    shape = 2, check_count("items", items, most=MOST_ITEMS)
    weights, values = (
        np.random.default_rng(check_count("seed", seed, 0)).integers(1, 101, shape).astype(float)
    )
    return _knapsack(None, weights, values, capacity)


def read_knapsack(path: str | Path, capacity: float | None = None) -> Knapsack:
    """Read a table with the columns weight and value, and optionally name."""
    table = read_table(path)
    if len(table) > MOST_ITEMS:
        raise InputError(f"{path} has {len(table):,} items, and the limit is {MOST_ITEMS:,}")
    weight = table.find("weight", "weights", "重量") or table.column("weight")
    value = table.find("value", "values", "profit", "价值") or table.column("value")
    weights = table.numbers(weight)
    for row in np.flatnonzero(weights < 0):
        raise table.error(int(row), weight, "expected a weight of at least 0")
    name = table.find("name", "item", "名称")
    return _knapsack(table.text(name) if name else None, weights, table.numbers(value), capacity)


def _knapsack(
    names: list[str] | None, weights: NDArray[np.float64], values: NDArray[np.float64], capacity: float | None
) -> Knapsack:
    """By default the sack holds half the total weight."""
    capacity = weights.sum() / 2 if capacity is None else check_number("capacity", capacity, least=0)
    return Knapsack(names or [str(number + 1) for number in range(len(weights))], weights, values, capacity)

"""From crisp rows to degrees of membership, in as few and as small calls of scikit-fuzzy as will do."""

from collections import defaultdict
from collections.abc import Sequence
from typing import TypeAlias

import numpy as np

from evo.compiled import kernel
from evo.fuzzy.shapes import SHAPES, Floats, Indices

PlacedSet: TypeAlias = tuple[int, str, Sequence[float]]
"""The column that a set reads, its shape and its parameters."""


class Fuzzifier:
    """The degrees of many sets at once.

    A call of scikit-fuzzy costs more than its arithmetic. So smooth sets of one shape share a call, and a set
    with corners is called for the values on its slopes alone.
    """

    def __init__(self, sets: Sequence[PlacedSet]) -> None:
        self._count = len(sets)
        self._curves = []
        cornered, corners = [], []
        alike = defaultdict(list)
        for index, (column, name, parameters) in enumerate(sets):
            shape = SHAPES[name]
            if shape.corners:
                cornered.append((index, column))
                corners.append(shape.corners(*parameters))
                self._curves.append(shape.curve)
            else:
                alike[name, len(parameters)].append((index, column, parameters))
        self._cornered = np.array(cornered, dtype=np.int64).reshape(-1, 2)
        self._corners = np.array(corners, dtype=float).reshape(-1, 4)
        self._smooth = []
        for (name, _), members in alike.items():
            indices, columns, table = map(np.array, zip(*members, strict=True))
            self._smooth.append((SHAPES[name].curve, indices, columns, tuple(table.T[:, :, None])))

    # Far from a set its formula overflows to a degree of 0 or 1, which is right.
    @np.errstate(all="ignore")
    def degrees(self, rows: Floats, spare: int = 0) -> Floats:
        """(sets × rows) for C-ordered `rows` (rows × columns), with `spare` lines left unfilled below."""
        degrees = np.empty((self._count + spare, len(rows)))
        for curve, indices, columns, parameters in self._smooth:
            degrees[indices] = curve(rows.T[columns], *parameters)
        if self._curves:
            counts, sloping, values = _fill_flats(rows, self._cornered, self._corners, degrees)
            for k, count in enumerate(counts.tolist()):
                if count:
                    on_slopes = self._curves[k](values[k, :count], self._corners[k])
                    degrees[self._cornered[k, 0]][sloping[k, :count]] = on_slopes
        return degrees


@kernel
def _fill_flats(
    rows: Floats, sets: Indices, corners: Floats, degrees: Floats
) -> tuple[Indices, Indices, Floats]:
    """Write each degree that is plainly 0 or 1. Return for each set how many rows are left, which, and x."""
    counts = np.empty(len(sets), np.int64)
    sloping = np.empty((len(sets), len(rows)), np.int64)
    values = np.empty((len(sets), len(rows)))
    for k in range(len(sets)):
        index, column = sets[k, 0], sets[k, 1]
        a, b, c, d = corners[k, 0], corners[k, 1], corners[k, 2], corners[k, 3]
        count = 0
        for row in range(len(rows)):
            x = rows[row, column]
            on_top = (b <= x) & (x <= c)
            degrees[index, row] = on_top
            # Always writing, and keeping only some, spares a branch that cannot be predicted.
            sloping[k, count], values[k, count] = row, x
            count += (a < x) & (x < d) & (not on_top)
        counts[k] = count
    return counts, sloping, values

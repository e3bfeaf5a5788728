"""Cross-validated k-nearest-neighbour predictions for many subsets of the columns, without refitting."""

import numpy as np
from numpy.typing import NDArray

from evo.compiled import kernel
from evo.threads import thread_map


def held_out_neighbours(
    X: NDArray[np.float64], fold_of: NDArray[np.intp], masks: NDArray[np.bool_], k: int
) -> NDArray[np.intp]:
    """Each row's `k` nearest rows of other folds, by the columns of each mask: masks × rows × k."""
    centred = X - X.mean(axis=0)
    # Single precision halves the work; centred and shrunk, the columns neither cancel nor overflow in it.
    columns = np.ascontiguousarray((centred / (np.abs(centred).max() or 1)).T, np.float32)
    folds = np.ascontiguousarray(fold_of, np.int64)
    return np.stack(thread_map(lambda mask: _neighbours(columns[mask], folds, k), masks))


@kernel(fastmath={"contract"})
def _neighbours(columns: NDArray[np.float32], fold_of: NDArray[np.int64], k: int) -> NDArray[np.intp]:
    rows = len(fold_of)
    nearest = np.zeros((rows, k), np.intp)
    distances, least = np.empty(rows, np.float32), np.empty(k, np.float32)
    for row in range(rows):
        for other in range(rows):
            distances[other] = np.inf if fold_of[other] == fold_of[row] else 0
        for column in range(len(columns)):
            own = columns[column, row]
            for other in range(rows):
                gap = columns[column, other] - own
                distances[other] += gap * gap
        _keep_least(distances, least, nearest[row])
    return nearest


@kernel(inline="always")
def _keep_least(
    distances: NDArray[np.float32], least: NDArray[np.float32], nearest: NDArray[np.intp]
) -> None:
    """Insertion into a short sorted list: after the first few, almost no distance gets in."""
    least[:] = np.inf
    bar = least[-1]
    for other in range(len(distances)):
        if distances[other] < bar:
            place = len(least) - 1
            while place and least[place - 1] > distances[other]:
                least[place], nearest[place] = least[place - 1], nearest[place - 1]
                place -= 1
            least[place], nearest[place] = distances[other], other
            bar = least[-1]

"""A user's table as a matrix of distances, and how to tell that it is one."""

from dataclasses import replace

import numpy as np

from evo.cells import is_missing, read_number
from evo.errors import InputError
from evo.tables import DataTable
from evo.tsp.instance import MAX_DISTANCE, Instance
from evo.tsp.metric import Floats
from evo.tsp.stop_columns import counts_rows, has_titled_axes

# Nobody writes more pairs of coordinates than this in a row.
_MOST_PAIRS = 10
_OTHER_LAYOUTS = "if these are coordinates, give --layout xy, lonlat or latlon"


def is_matrix(table: DataTable, has_base: bool) -> bool:
    """Whether `table` is meant as a matrix, though it may fail to be square."""
    width = len(table.names)
    if len(table) > 2 * width + 1:
        return False
    if has_titled_axes(table):
        return _repeats_its_header(table)
    if width > 2 * _MOST_PAIRS or _repeats_its_header(table) or _has_blank_diagonal(table):
        return True
    # A square of numbers is more likely distances than pairs, unless it comes with the textbook's base.
    numeric = sum(map(table.is_numeric, table.names))
    return not has_base and numeric > 3 and abs(numeric - len(table)) <= 1


def instance_from_matrix(table: DataTable, guessed: bool) -> Instance:
    """The distances in `table`, which the user either said was a matrix or was `guessed` to be one."""
    try:
        labels, distances, error = table.labelled_matrix()
    except InputError as refusal:
        if guessed and not table.has_header:
            raise InputError(f"{refusal}; {_OTHER_LAYOUTS}") from None
        raise
    # A diagonal holds zeros, a filler, or both.
    if labels is None and len(np.unique(np.nan_to_num(distances.diagonal()))) > 2:
        row = int(np.flatnonzero(distances.diagonal())[0])
        raise error(row, row, f"expected 0 on a matrix's diagonal ({_OTHER_LAYOUTS})")
    np.fill_diagonal(distances, 0)
    assumptions = [*table.notes, *_mirror_lone_half(distances)]
    if guessed and _may_be_numbered_points(table):
        assumptions.append(f"The table was assumed to be a matrix of distances; {_OTHER_LAYOUTS}.")
    for row, column in np.argwhere(~((distances >= 0) & (distances < MAX_DISTANCE)))[:1]:
        wanted = "a finite distance of at least 0"
        if np.isnan(distances[row, column]):
            wanted = f"{len(distances):,} distances in each row"
        hint = "" if distances[row, column] < 0 else " (a large one where there is no road)"
        raise error(row, column, f"expected {wanted}{hint}")
    return replace(Instance.from_matrix(distances, names=labels), assumptions=tuple(assumptions))


def _mirror_lone_half(distances: Floats) -> list[str]:
    """If only one half of `distances` is filled, copy it to the other, and say so."""
    below = np.tri(len(distances), k=-1, dtype=bool)
    # Zeros throughout one half stand for blanks too, or else every step one way would be free.
    filled = np.nan_to_num(distances) != 0
    for blank, half in ((below, "upper"), (below.T, "lower")):
        if not (filled & blank).any() and filled.any():
            distances[blank] = distances.T[blank]
            return [f"Only the {half} half of the matrix is filled; it was assumed symmetric."]
    return []


def _may_be_numbered_points(table: DataTable) -> bool:
    """Whether the rows could be an id, x and y."""
    is_bare = len(table.names) == 3 and not table.has_header and table.is_numeric(table.names[0])
    return is_bare and counts_rows(table, table.names[0])


def _repeats_its_header(table: DataTable) -> bool:
    repeated = set(table.text(table.names[0])) & set(table.names[1:])
    return table.has_header and (len(repeated) > 1 or len(repeated) == len(table) == len(table.names) - 1)


def _has_blank_diagonal(table: DataTable) -> bool:
    """Whether a diagonal, beside and below any labels, is all zeros, gaps or one filler such as 9999."""
    columns = [table.text(title) for title in table.names]
    for top, left in ((0, 0), (0, 1), (1, 1)):
        cells = [column[row] for row, column in zip(range(top, len(table)), columns[left:], strict=False)]
        values = {0.0 if is_missing(cell) else read_number(cell.replace(",", "."), ".") for cell in cells}
        # Two zeros tell little, unless they begin rows that are too long for x and y.
        if len(values) == 1 and (
            len(cells) > 2 or (len(cells) == 2 < len(columns) and values == {0} and not left)
        ):
            return True
    return False

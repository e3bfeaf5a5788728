"""The data rows of a table as one rectangle of cells, without blank rows, comments and footers."""

from array import array
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from evo.cells import is_number
from evo.errors import InputError
from evo.table_layout import SPACES, Layout, Row, is_comment, is_footnote, is_statistic, is_total
from evo.table_sources import SheetSource, TextSource, check_size

_MOST_FOOTER_ROWS = 20


class Grid(NamedTuple):
    """`cells` (rows × columns) are stripped strings; `lines` (rows) are their places in the file."""

    cells: NDArray[np.object_]
    lines: NDArray[np.int64]
    skipped: list[Row]


def read_grid(source: TextSource | SheetSource, layout: Layout) -> Grid:
    """Every data row of `source`, the short ones padded with empty cells."""
    cells, lines, widths = _read_rows(source, layout)
    filled = cells.astype(bool)
    keep = filled.any(axis=1) & ~np.fromiter(map(is_comment, cells[:, 0]), bool, len(cells))
    if layout.header is not None and not any(map(is_number, layout.header.cells)):
        names = layout.header.cells
        repeats = np.flatnonzero(cells[:, 0] == names[0])
        keep[repeats[(cells[repeats, : len(names)] == np.array(names, object)).all(axis=1)]] = False
    footers = _find_footers(cells, lines, np.flatnonzero(keep), layout.shape)
    keep[footers] = False
    if not keep.any():
        raise InputError(f"{source.name}: the table has no rows of data")
    if layout.header is not None and source.separator is not None:
        width = len(layout.header.cells)
        # Between spaces an empty cell cannot be seen, so nothing tells which one a short row lacks.
        ragged = widths != width if source.separator == SPACES else filled[:, width:].any(axis=1)
        for row in np.flatnonzero(ragged & keep)[:1]:
            raise InputError(
                f"{source.name}, line {lines[row]}: {widths[row]} cells, but the header on line"
                f" {layout.header.line} has {width}; a cell that holds the separator needs quotation marks"
            )
    return Grid(cells[keep], lines[keep], [Row(int(lines[row]), list(cells[row])) for row in footers])


def _read_rows(
    source: TextSource | SheetSource, layout: Layout
) -> tuple[NDArray[np.object_], NDArray[np.int64], NDArray[np.int64]]:
    # One flat list spares the garbage collector a list for every row.
    flat: list[str] = []
    lines, counts = array("q"), array("q")
    for line, row in source.rows(layout.data[0].line, strict=True):
        flat += row
        lines.append(line)
        counts.append(len(row))
    widths = np.array(counts)
    width = max(int(widths.max()), len(layout.header.cells) if layout.header else 1)
    check_size(source.name, len(widths) * width, bytes_a_cell=20)
    cells = np.full((len(widths), width), "", object)
    cells[np.arange(width) < widths[:, None]] = np.fromiter(map(str.strip, flat), object, len(flat))
    return cells, np.array(lines), widths


def _find_footers(
    cells: NDArray[np.object_], lines: NDArray[np.int64], rows: NDArray[np.intp], shape: str
) -> list[int]:
    """Those at the end of `rows` that are totals, the statistics under a total, or remarks."""
    tail = rows[-_MOST_FOOTER_ROWS - 1 :]
    gaps = np.diff(lines[tail])
    first = len(tail)
    for place in range(len(tail) - 1, 0, -1):
        row = Row(int(lines[tail[place]]), list(cells[tail[place]]))
        label = row.filled[0]
        # "average" may be a class like any other, and then it is not the only one in its column.
        total = is_total(label) and np.count_nonzero(cells[:, row.cells.index(label)] == label) == 1
        if total or is_footnote(row, shape, set_apart=gaps[place - 1] > gaps.min()):
            first = place
        elif not is_statistic(label):
            break
    return list(tail[first:].tolist())

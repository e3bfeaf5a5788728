"""The one reader of users' tables: CSV, TSV, text in columns, and workbooks."""

import re
import unicodedata
from collections import Counter
from collections.abc import Callable, Sequence
from functools import cached_property
from itertools import islice, zip_longest
from pathlib import Path
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from evo.cells import Decimal, is_missing, is_number, read_numbers, shown_decimal
from evo.errors import InputError, unknown_name
from evo.table_grid import Grid, read_grid
from evo.table_layout import Row, find_layout, is_statistic, is_total, stated_count
from evo.table_sources import SAMPLE_ROWS, SheetSource, TextSource, check_size, open_source

__all__ = ["DataTable", "LabelledMatrix", "read_table"]

_NUMERIC_SHARE = 0.8
_UNIT_SUFFIX = re.compile(r"\s*[(\[][^()\[\]]*[)\]]$")


def read_table(
    path: str | Path, *, header: bool | None = None, decimal: Decimal | None = None, sheet: str | None = None
) -> "DataTable":
    """Read a table. Whether it has a `header`, its `decimal` mark and its `sheet` are found unless given."""
    if decimal not in (None, ".", ","):
        raise InputError(f"decimal must be '.' or ',', not {decimal!r}")
    return DataTable(open_source(path, sheet), header, decimal)


class LabelledMatrix(NamedTuple):
    """`values` (n × n) has NaN in empty cells; `error(row, column, problem)` names one of its cells."""

    labels: list[str] | None
    values: NDArray[np.float64]
    error: Callable[[int, int, str], InputError]


class DataTable:
    """Named columns of a user's file. Rows count from 0, and leave out titles, blank rows and footers.

    `names` are the header's, or "column 1", "column 2", ... if `has_header` is false.
    `source` names the file, and the sheet if there are several, for use in messages.
    `notes` are sentences for the user on whatever was skipped or chosen.
    """

    def __init__(
        self, source: TextSource | SheetSource, header: bool | None, decimal: Decimal | None
    ) -> None:
        self._source, self.source = source, source.name
        rows = (Row(line, [cell.strip() for cell in cells]) for line, cells in source.rows())
        top = list(islice((row for row in rows if any(row.cells)), SAMPLE_ROWS))
        if not top or not (layout := find_layout(top, source.separator, header)).data:
            raise InputError(f"{source.name}: the table has no rows of data")
        if (count := stated_count(layout)) and count == _rows_from(source, layout.data[1].line):
            layout = layout._replace(skipped=layout.skipped + layout.data[:1], data=layout.data[1:])
        self._layout = layout
        self._given_decimal = decimal
        check_size(source.name, source.row_count() * len(layout.shape), bytes_a_cell=16)
        self._decimal = decimal or self._table_decimal()
        self.has_header = self._layout.header is not None
        self._positions = self._name_columns()
        self.names = tuple(self._positions)
        skipped = self._layout.skipped + ([] if self._plain else self._grid.skipped)
        self.notes = source.notes + [self._skip_note(row) for row in skipped]

    def __len__(self) -> int:
        return len(self._plain[0] if self._plain else self._grid.lines)

    def __repr__(self) -> str:
        return f"<DataTable {self.source}: {len(self):,} rows of {', '.join(self.names)}>"

    def find(self, *aliases: str) -> str | None:
        """The column that the first known alias names, or None.

        Letter case, spaces, punctuation and a unit in brackets count only where they tell columns apart.
        """
        for spelling in (str, _folded, _without_unit):
            for alias in aliases:
                wanted = alias if spelling is str else _folded(alias)
                matches = [name for name in self.names if spelling(name) == wanted]
                if len(matches) > 1:
                    raise InputError(f"{self.source}: {alias!r} could be column {' or '.join(matches)}")
                if matches:
                    return matches[0]
        return None

    def column(self, name: str) -> str:
        """The column that `name` stands for, as in `find`; an error offers the nearest names."""
        found = name if name in self._positions else self.find(name)
        if found is None:
            reason = "" if self.has_header else " (no header was found)"
            raise InputError(f"{self.source}: {unknown_name('column', name, self.names)}{reason}")
        return found

    def text(self, name: str) -> list[str]:
        """The cells of a column as they were written, without the spaces round them."""
        position = self._positions[self.column(name)]
        if self._plain and self._plain[position].dtype == object:
            return list(map(str.strip, self._plain[position]))
        return list(self._grid.cells[:, position].tolist())

    def is_numeric(self, name: str) -> bool:
        """Whether a column is meant as numbers: it may have gaps, or a slip that `numbers` will name."""
        if self._plain_numbers(name) is not None:
            return True
        cells = list(filter(None, self.text(name)))
        given = [cell for cell in cells[:: len(cells) // 2000 + 1] if not is_missing(cell)]
        numbers = sum(map(is_number, given))
        return numbers >= _NUMERIC_SHARE * len(given) > 0 or numbers == len(given) - 1 > 1

    def numbers(self, name: str, *, allow_empty: bool = False) -> NDArray[np.float64]:
        """A column (rows) of finite numbers, and of NaN in its empty cells if those are allowed."""
        values = self._read(name)
        for row in np.flatnonzero(np.isinf(values) if allow_empty else ~np.isfinite(values))[:1]:
            raise self.error(
                row, name, "expected a finite number" if np.isinf(values[row]) else "expected a number"
            )
        return values

    def matrix(self, names: Sequence[str] | None = None, *, allow_empty: bool = False) -> NDArray[np.float64]:
        """The `numbers` (rows × names) of several columns; by default, of all."""
        names = self.names if names is None else names
        values = np.empty((len(self), len(names)))
        for index, name in enumerate(names):
            values[:, index] = self.numbers(name, allow_empty=allow_empty)
        return values

    def labelled_matrix(self) -> LabelledMatrix:
        """The table as a square matrix, with labels above it, beside it, both or neither."""
        columns, first_row = list(self.names), 0
        across = columns if self.has_header else None
        down = None
        if len(columns) == len(self) + 1 or not self.is_numeric(columns[0]) or self._has_corner():
            down, columns = self.text(columns[0]), columns[1:]
            across = columns if self.has_header else None
            if self._has_corner():
                across, down, first_row = [self.text(name)[0] for name in columns], down[1:], 1
        unlabelled_column = down and not across and self.is_numeric(self.names[0])
        if not 0 < len(columns) == len(self) - first_row or unlabelled_column:
            raise self._not_square(len(self) - first_row, columns if across or not down else self.names)
        if down and across:
            columns = [columns[index] for index in self._match_labels(down, across, first_row)]
        values = np.column_stack([self._read(name)[first_row:] for name in columns])
        return LabelledMatrix(
            down or across, values, lambda row, column, why: self.error(row + first_row, columns[column], why)
        )

    def line(self, row: int) -> int:
        """The line of the file, or row of the sheet, that holds `row`."""
        return int(self._grid.lines[row])

    def error(self, row: int, name: str, problem: str) -> InputError:
        """The error to raise for a cell: its file, line, column, `problem` ("expected ...") and value."""
        name = self.column(name)
        cell = self._grid.cells[row, self._positions[name]]
        column = f"column {name!r}" if self.has_header else name
        found = repr(_shortened(cell)) if cell else "an empty cell"
        place = f"{self.source}, {self._source.row_word} {self.line(row)}, {column}"
        return InputError(f"{place}: {problem}, found {found}")

    @cached_property
    def _grid(self) -> Grid:
        return read_grid(self._source, self._layout)

    @cached_property
    def _plain(self) -> list[NDArray[Any]] | None:
        """The columns as NumPy parses them. A clean file needs no `_grid`, which holds a string a cell."""
        header, _, data, shape = self._layout
        decimal = self._decimal or (None if self._source.separator == ";" else ".")
        if not isinstance(self._source, TextSource) or decimal is None or "9" not in shape or " " in shape:
            return None
        if header is not None and len(header.cells) != len(shape):
            return None
        columns = self._source.plain_columns(data[0].line, shape, decimal)
        labels = [column[-1].strip() for column in columns or () if column.dtype == object]
        return None if any(is_total(label) or is_statistic(label) for label in labels) else columns

    def _name_columns(self) -> dict[str, int]:
        """The position of each column that has a name or a cell."""
        header = self._layout.header.cells if self._layout.header else []
        used = [True] * len(self._plain) if self._plain else list(map(any, self._grid.cells.T))
        titles = [" ".join(title.split()) for title in header] + [""] * (len(used) - len(header))
        repeats, seen = Counter(titles), Counter[str]()
        positions: dict[str, int] = {}
        for position, title in enumerate(titles):
            if title or used[position]:
                seen[title] += 1
                name = f"{title} ({seen[title]})" if repeats[title] > 1 else title
                name = name if title else f"column {len(positions) + 1}"
                while name in positions:
                    name += "'"
                positions[name] = position
        return positions

    def _skip_note(self, row: Row) -> str:
        text = _shortened(" ".join(row.filled))
        return f"{self._source.row_word.title()} {row.line} ({text!r}) was not read as data."

    def _plain_numbers(self, name: str) -> NDArray[np.float64] | None:
        column = self._plain[self._positions[self.column(name)]] if self._plain else None
        return None if column is None or column.dtype == object else column

    def _read(self, name: str) -> NDArray[np.float64]:
        """A column's numbers, infinite ones too, with NaN where they are missing."""
        if (plain := self._plain_numbers(name)) is not None:
            return plain.copy()
        cells = self.text(name)
        decimal = self._column_decimal(name, cells)
        values = read_numbers(cells, decimal)
        for row in np.flatnonzero(np.isnan(values)).tolist():
            if not is_missing(cells[row]):
                mark = f" with a decimal {'point' if decimal == '.' else 'comma'}, like the others"
                raise self.error(row, name, "expected a number" + (mark if is_number(cells[row]) else ""))
        return values

    def _table_decimal(self) -> Decimal | None:
        """The mark on which the columns of the first rows agree."""
        columns = zip_longest(*(row.cells for row in self._layout.data), fillvalue="")
        marks = set(map(shown_decimal, columns)) - {None}
        if isinstance(self._source, SheetSource):
            # A workbook's own numbers have a point, whatever was typed into its text cells.
            marks.discard(".")
        return marks.pop() if len(marks) == 1 else None

    def _column_decimal(self, name: str, cells: list[str]) -> Decimal:
        """The column's own mark, or else the table's. Where nothing shows it, 1,234 is not guessed."""
        separator = self._source.separator
        if decimal := self._given_decimal or shown_decimal(cells) or self._decimal:
            return decimal
        # Those who separate by semicolons write decimal commas; the rest write points.
        likely: Decimal = "," if separator == ";" else "."
        other = "." if separator == ";" else ","
        for row, cell in enumerate(cells):
            if other in cell and is_number(cell):
                choices = f"{cell.replace(other, likely)} or {cell.replace(other, '')}"
                doubt = f"nothing shows whether {other!r} marks decimals or thousands"
                raise self.error(row, name, f"{doubt}; expected {choices}")
        return likely

    def _has_corner(self) -> bool:
        """Whether the first row holds a matrix's labels, which passed for data by being numbers."""
        first = self._layout.data[0].cells
        corner = first[self._positions[self.names[0]]]
        if self.has_header or is_number(corner):
            return False
        return [cell for cell in first if cell and cell is not corner] == self.text(self.names[0])[1:]

    def _not_square(self, rows: int, columns: Sequence[str]) -> InputError:
        return InputError(
            f"{self.source}: expected a square matrix, found {rows:,} rows and {len(columns):,} columns"
        )

    def _match_labels(self, down: list[str], across: list[str], first_row: int) -> list[int]:
        """For each row's label, the place of the column that has it."""
        if list(map(_without_unit, down)) == list(map(_without_unit, across)):
            return list(range(len(down)))
        places = {_folded(label): place for place, label in enumerate(across)}
        order = [places.pop(_folded(label), -1) for label in down]
        if -1 in order:
            row = order.index(-1) + first_row
            raise self.error(row, self.names[0], "expected each of the labels above the matrix once")
        return order


def _rows_from(source: TextSource | SheetSource, line: int) -> int:
    return sum(any(map(str.strip, cells)) for _, cells in source.rows(line))


def _folded(name: str) -> str:
    return re.sub(r"[\W_]", "", unicodedata.normalize("NFKC", name).casefold()) or name


def _without_unit(name: str) -> str:
    return _folded(_UNIT_SUFFIX.sub("", unicodedata.normalize("NFKC", name)))


def _shortened(text: str) -> str:
    return text if len(text) <= 60 else text[:57] + "..."

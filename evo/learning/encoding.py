"""A table's columns as a matrix of features: numbers as they are, text as an indicator for each category."""

import re
import unicodedata
from collections import Counter
from collections.abc import Sequence
from contextlib import suppress
from pathlib import Path
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from evo.cells import is_missing, is_number
from evo.errors import InputError, check_memory
from evo.learning.wording import counted, listed
from evo.tables import DataTable, read_table

MOST_CATEGORIES = 30

_MOST_LEVELS = 10
# Squares and sums of squares of such numbers still fit in a float.
_LARGEST_NUMBER = 1e100
_COUNTER_NAME = re.compile(
    r"(?i:(.*[ _.])?id|index|no\.?|nr\.?|.* n[or]\.|row|#|unnamed: 0|.*[编序学]号)|.*[a-z]I[dD]"
)
# Letter case tells genotypes and grades apart: Aa is not AA, and A may not be a.
_CASED_CODE = re.compile(r".|((.)\2)+")


class Encoding(NamedTuple):
    """The `numeric` columns, and the `categories` of each text column. It is learned without the target."""

    numeric: list[str]
    categories: dict[str, list[str]]

    @classmethod
    def of(cls, table: DataTable, features: Sequence[str]) -> "Encoding":
        numeric = [name for name in features if holds_amounts(table, name)]
        counts = {name: Counter(respelled(table.text(name))) for name in features if name not in numeric}
        common = {name: sorted(dict(count.most_common(MOST_CATEGORIES))) for name, count in counts.items()}
        return cls(numeric, common)

    @property
    def labels(self) -> list[str]:
        """A name for each column of the matrix, the numeric ones first."""
        return self.numeric + [
            f"{name} = {value or '(empty)'}" for name, values in self.categories.items() for value in values
        ]

    def matrix(self, table: DataTable, columns: dict[str, str]) -> NDArray[np.float64]:
        """The features (rows × labels), NaN in gaps. `columns` gives each one's name in `table`."""
        check_memory("learning from the table", 5 * 8 * len(table) * len(self.labels))
        blocks = [bounded_numbers(table, columns[name])[:, None] for name in self.numeric]
        for name, values in self.categories.items():
            blocks.append(np.eye(len(values) + 1)[_codes(table.text(columns[name]), values), :-1])
        return np.hstack(blocks)

    def unknown(self, table: DataTable, columns: dict[str, str]) -> dict[str, int]:
        """For each text column that has any, the count of cells that fall in none of its categories."""
        counts = {
            name: _codes(table.text(columns[name]), values).count(len(values))
            for name, values in self.categories.items()
        }
        return {name: count for name, count in counts.items() if count}


def holds_amounts(table: DataTable, name: str) -> bool:
    """Whether a column is numbers. A few values, among them a recurring one such as "3+", are categories."""
    if not table.is_numeric(name):
        return False
    with suppress(InputError):
        table.numbers(name, allow_empty=True)
        return True
    counts = Counter(table.text(name))
    words = [count for cell, count in counts.items() if not (is_number(cell) or is_missing(cell))]
    return len(counts) > _MOST_LEVELS or min(words, default=0) < 2


def _codes(cells: list[str], values: list[str]) -> list[int]:
    """The place of each cell among `values`, by another letter case if need be; or `len(values)`."""
    places = {_word(value): code for code, value in enumerate(values)}
    codes = {cell: places.get(_word(cell), len(values)) for cell in set(cells)}
    return [codes[cell] for cell in cells]


def respelled(cells: list[str]) -> list[str]:
    """`cells`, with "yes", "Yes" and "YES" all in whichever spelling is commonest."""
    usual: dict[str, str] = {}
    spelling = {cell: usual.setdefault(_word(cell), cell) for cell, _ in Counter(cells).most_common()}
    return [spelling[cell] for cell in cells]


def _word(cell: str) -> str:
    plain = unicodedata.normalize("NFKC", cell)
    return plain if _CASED_CODE.fullmatch(plain.casefold()) else plain.casefold()


def read_naming(path: str | Path, names: Sequence[str], sheet: str | None = None) -> DataTable:
    """A table whose header may look like data, as "0,1,2,target" does: holding all `names` settles it."""
    table = read_table(path, sheet=sheet)
    if not table.has_header and names and not all(map(table.find, names)):
        with suppress(InputError):
            headed = read_table(path, sheet=sheet, header=True)
            if all(map(headed.find, names)) and (len(names) == len(headed.names) or _is_named(headed)):
                return headed
    return table


def _is_named(table: DataTable) -> bool:
    """Whether the header is more than a row of data that happens to hold the 3 of `--target 3`."""
    counts = table.names == tuple(map(str, range(len(table.names))))
    return counts or any(not is_number(name) and name not in table.text(name) for name in table.names)


def match_columns(table: DataTable, wanted: Sequence[str]) -> dict[str, str]:
    """The column of a second `table` for each of `wanted`: by name or, without a header, by position."""
    if table.has_header:
        return {name: table.column(name) for name in wanted}
    if len(table.names) != len(wanted):
        raise InputError(
            f"{table.source}: no header, and {counted(len(table.names), 'column')}; expected {listed(wanted)}"
        )
    return dict(zip(wanted, table.names, strict=True))


def bounded_numbers(table: DataTable, name: str) -> NDArray[np.float64]:
    """A column's numbers, with NaN in its empty cells."""
    values = table.numbers(name, allow_empty=True)
    for row in np.flatnonzero(np.abs(values) > _LARGEST_NUMBER)[:1]:
        raise table.error(row, name, f"expected a number of at most {_LARGEST_NUMBER:g}")
    return values


def why_useless(table: DataTable, name: str) -> str | None:
    """Why a column should not be a feature unless it is asked for, if there is a reason."""
    if holds_amounts(table, name):
        values = table.numbers(name, allow_empty=True)
        values = values[~np.isnan(values)]
        # In a table sorted by class, a row counter would give the answer away.
        unnamed = name == "column 1" and table.has_header
        counts_rows = (values % 1 == 0).all() and len(np.unique(values)) == len(values)
        return "it numbers the rows" if (unnamed or _COUNTER_NAME.fullmatch(name)) and counts_rows else None
    cells = [cell for cell in table.text(name) if cell]
    distinct = len(set(cells))
    if all(map(is_missing, cells)) and distinct < 2:
        return "it is empty"
    if distinct == len(cells) > 1 or distinct > max(MOST_CATEGORIES, len(table) / 2):
        return f"it is text, such as {cells[0][:30]!r}, that seldom or never repeats"
    return None

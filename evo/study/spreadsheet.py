"""Columns as CSV that a spreadsheet opens safely."""

import csv
import io
import itertools
import re
from collections.abc import Iterator, Mapping
from typing import Any

import numpy as np

from evo.errors import InputError

_ROWS_AT_A_TIME = 20_000
_FORMULA = re.compile(r"\s*[=+\-@]|[\t\r]")
_NUMBER = re.compile(r"[-+]?(\d+\.?\d*|\.\d+)([eE][-+]?\d+)?")


def row_count(columns: Mapping[str, Any]) -> int:
    """The length that all `columns` share."""
    lengths = {len(values) for values in columns.values()}
    if len(lengths) > 1:
        raise InputError(f"the columns {', '.join(columns)} of a table differ in length")
    return min(lengths, default=0)


def csv_pieces(columns: Mapping[str, Any]) -> Iterator[str]:
    """The CSV text of `columns`, a block of rows at a time. Numbers keep every digit; NaN is left empty."""
    texts = [values for values in columns.values() if not _is_numeric(values)]
    if not all(str(cell).isascii() for cell in itertools.chain(columns, *texts)):
        yield "\ufeff"  # Without this mark, Excel reads UTF-8 as the local code page.
    yield _lines([map(_cell, columns)])
    for start in range(0, row_count(columns), _ROWS_AT_A_TIME):
        block = [values[start : start + _ROWS_AT_A_TIME] for values in columns.values()]
        yield _lines(zip(*map(_cells, block), strict=True))


def _lines(rows: Any) -> str:
    text = io.StringIO()
    csv.writer(text, lineterminator="\n").writerows(rows)
    return text.getvalue()


def _is_numeric(values: Any) -> bool:
    return isinstance(values, np.ndarray) and values.dtype.kind in "biuf"


def _cells(values: Any) -> list[Any]:
    if _is_numeric(values) and not np.isnan(values).any():
        return list(values.tolist())
    return [_cell(value) for value in values]


def _cell(value: Any) -> Any:
    value = value.item() if isinstance(value, np.generic) else value
    if isinstance(value, float) and value != value:
        return None
    if not isinstance(value, str):
        return value
    # A spreadsheet runs text that looks like a formula, unless an apostrophe leads it.
    text = f"'{value}" if _FORMULA.match(value) and not _NUMBER.fullmatch(value) else value
    return text.replace("\r", "\n")

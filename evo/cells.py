"""Numbers as people write them in the cells of a table."""

import math
import re
import unicodedata
from collections.abc import Callable, Iterable, Sequence
from typing import Literal

import numpy as np
from numpy.typing import NDArray

Decimal = Literal[".", ","]

_MISSING = frozenset(
    ["", "na", "n/a", "n.a.", "#n/a", "<na>", "nan", "null", "none", "?", ".", "-", "--", "–", "—"]
)
_COMMON_GAPS = frozenset(["", "NA", "?"])
_SWAP_MARKS = str.maketrans(",.", ".,")
# Numbers copied from a web page bring invisible marks with them.
_PLAIN_SIGNS = str.maketrans("−–’", "--'", "\u200b\u200e\u200f\u202a\u202c\ufeff")
_ACCOUNTANTS_MINUS = re.compile(r"\(([^()]+)\)|(.*\d)-")
_FORMATTED = re.compile(
    r"""(?P<sign>[-+]?) \ ? (?:[$€£¥₹]\ ?)? (?P<late_sign>-?)
        (?P<whole> [1-9]\d{0,2} (?P<group>[,'\ ]) (?:\d{2,3}(?P=group))* \d{3} | \d*)
        (?P<fraction> \.\d*)?
        (?P<exponent> [eE][-+]?\d+ | [dD][-+]\d+)?
        \ ? (?P<unit> [%°$€£¥₹]?)""",
    re.VERBOSE,
)


def is_missing(cell: str) -> bool:
    """Whether `cell` is empty, or one of the usual marks for a missing number."""
    return cell.casefold() in _MISSING


def is_number(cell: str) -> bool:
    """Whether `cell` is a number with either decimal mark."""
    return not (math.isnan(read_number(cell, ".")) and math.isnan(read_number(cell, ",")))


def read_number(cell: str, decimal: Decimal) -> float:
    """The value of `cell`, or NaN. Digits may be grouped; a percentage is a fraction, as in a spreadsheet."""
    if decimal == ",":
        cell = cell.translate(_SWAP_MARKS)
    try:
        # To Python, but to nobody else, 1_2 is twelve.
        return math.nan if "_" in cell else float(cell)
    except ValueError:
        return _read_formatted(unicodedata.normalize("NFKC", cell).translate(_PLAIN_SIGNS))


def _read_formatted(cell: str) -> float:
    if owed := _ACCOUNTANTS_MINUS.fullmatch(cell):
        cell = "-" + (owed[1] or owed[2])
    parts = _FORMATTED.fullmatch(cell)
    if parts is None:
        return math.nan
    whole = parts["whole"].replace(parts["group"] or ",", "")
    exponent = "e" + parts["exponent"][1:] if parts["exponent"] else ""
    try:
        value = float(parts["sign"] + parts["late_sign"] + whole + (parts["fraction"] or "") + exponent)
    except ValueError:
        return math.nan
    return value / 100 if parts["unit"] == "%" else value


def plain_reader(decimal: Decimal) -> Callable[[str], float]:
    """A quick `read_number` for bare numbers and gaps, which raises ValueError on anything else."""

    def with_point(cell: str) -> float:
        if "_" in cell:
            raise ValueError(cell)
        return math.nan if cell in _COMMON_GAPS else float(cell)

    return with_point if decimal == "." else lambda cell: with_point(cell.replace(".", "_").replace(",", "."))


def read_numbers(cells: Sequence[str], decimal: Decimal) -> NDArray[np.float64]:
    """`read_number` of each cell."""
    try:
        return np.fromiter(map(plain_reader(decimal), cells), np.float64, len(cells))
    except ValueError:
        return np.array([read_number(cell, decimal) for cell in cells])


def shown_decimal(cells: Iterable[str]) -> Decimal | None:
    """The decimal mark of the first cell that can be read in one way only: 0,125 or 1.5, but not 1,125."""
    for cell in cells:
        if "." in cell or "," in cell:
            fails_with_point = math.isnan(read_number(cell, "."))
            if fails_with_point != math.isnan(read_number(cell, ",")):
                return "," if fails_with_point else "."
    return None

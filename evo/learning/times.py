"""A table's column of times, as numbers that can be ordered and subtracted."""

import re
from collections.abc import Callable
from datetime import UTC, datetime
from functools import partial

import numpy as np
from numpy.typing import NDArray

from evo.tables import DataTable

_DAYS = [
    "%Y-%m-%d",
    "%d-%m-%Y",
    "%m-%d-%Y",
    "%d-%m-%y",
    "%m-%d-%y",
    "%d-%b-%Y",
    "%b-%d-%Y",
    "%d-%B-%Y",
    "%B-%d-%Y",
]
_FORMATS = [day + hour for day in _DAYS for hour in ("", "-%H:%M", "-%H:%M:%S")]
_FORMATS += ["%Y", "%Y-%m", "%m-%Y", "%b-%Y", "%B-%Y"]
_DIVIDERS = re.compile(r"[\s,./年月日-]+")
_PACKED = re.compile(r"(19\d\d|20\d\d)(0[1-9]|1[0-2])(0[1-9]|[12]\d|3[01])?")
_QUARTER = re.compile(r"(\d{4})-?[Qq]([1-4])")


def holds_dates(table: DataTable, name: str) -> bool:
    """Whether a column of times is dates. 202412 is one: as a number it lies 89 steps before the next."""
    return not table.is_numeric(name) or all(map(_PACKED.fullmatch, table.text(name)))


def read_times(table: DataTable, name: str) -> NDArray[np.float64]:
    """A column of numbers as they are, or of dates as days. 01/02/2024 is never guessed."""
    if not holds_dates(table, name):
        return table.numbers(name)
    cells = table.text(name)
    parsers: list[Callable[[str], datetime]] = [datetime.fromisoformat]
    parsers += [partial(_parse, form) for form in _FORMATS]
    readings = []
    for parser in parsers:
        readings.append(_days(cells, parser))
        if len(readings[0]) == len(cells):
            return np.array(readings[0])
    whole = [days for days in readings if len(days) == len(cells)]
    if not whole:
        raise table.error(max(map(len, readings)), name, "expected a number, or dates written in one way")
    for row in np.flatnonzero(np.ptp(whole, axis=0))[:1]:
        raise table.error(row, name, "nothing shows whether day or month is first; expected 2024-01-31")
    return np.array(whole[0])


def _parse(form: str, cell: str) -> datetime:
    plain = _DIVIDERS.sub("-", cell).strip("-")
    if packed := _PACKED.fullmatch(plain):
        plain = "-".join(filter(None, packed.groups()))
    if quarter := _QUARTER.fullmatch(plain):
        plain = f"{quarter[1]}-{3 * int(quarter[2]) - 2}"
    return datetime.strptime(plain, form)


def _days(cells: list[str], parser: Callable[[str], datetime]) -> list[float]:
    """Days since 1970, as far as `parser` can read the cells."""
    days = []
    for cell in cells:
        try:
            moment = parser(cell)
        except ValueError:
            break
        days.append(moment.replace(tzinfo=moment.tzinfo or UTC).timestamp() / 86400)
    return days

"""Instances from files of any kind."""

import math
import re
import warnings
from collections.abc import Sequence
from dataclasses import replace
from pathlib import Path
from typing import Any

from evo.cells import is_number
from evo.errors import InputError, refuse_unknown
from evo.tables import DataTable, read_table
from evo.text import read_bytes, read_text
from evo.tsp.angles import LATITUDE, LONGITUDE
from evo.tsp.instance import EARTH_RADIUS, Instance
from evo.tsp.metric import Indices
from evo.tsp.stop_columns import Layout
from evo.tsp.stop_table import instance_from_table
from evo.tsp.tsplib import TsplibFile, read_tour

_KEYWORD = re.compile(
    rb"(?:\A\W*|[\r\n][ \t]*)(NODE_COORD_SECTION|EDGE_WEIGHT_(?:TYPE|SECTION)|TOUR_SECTION"
    rb"|DIMENSION(?=[ \t]*:[ \t]*\d+[ \t]*[\r\n]))"
)
_HEAD_BYTES = 20_000


def read(path: str | Path, **options: Any) -> Instance | Indices:
    """What a file holds: an instance or, for a TSPLIB tour file, its order counted from 0.

    The options are `read_instance`'s. Whatever had to be assumed is also given as a warning.
    """
    if _tsplib_keywords(path) - {b"DIMENSION"} == {b"TOUR_SECTION"}:
        refuse_unknown(options, (), "option for a tour file")
        return read_tour(path)
    instance = read_instance(path, **options)
    for sentence in instance.assumptions:
        warnings.warn(f"{path}: {sentence}", stacklevel=2)
    return instance


def read_instance(
    path: str | Path,
    *,
    base: Sequence[float] | None = None,
    layout: Layout = "auto",
    columns: Sequence[str] | None = None,
    sheet: str | None = None,
    radius: float = EARTH_RADIUS,
) -> Instance:
    """The instance in a TSPLIB file or a table. Its `assumptions` say what had to be guessed.

    For tables: `base` is one more stop, (x, y) or (longitude, latitude), that comes first and starts the
    route; `layout` says what the numbers are; `columns` which columns hold them; `sheet` is a workbook's;
    and `radius` is the globe's in kilometres.
    """
    if not _tsplib_keywords(path):
        instance = instance_from_table(_read_stops(path, sheet), layout, columns, base, radius)
        if radius != EARTH_RADIUS and not instance.geographic:
            raise InputError(f"{path}: --radius is for latitudes and longitudes; this table shows none")
    elif base is not None or columns or sheet or layout != "auto" or radius != EARTH_RADIUS:
        raise InputError(f"{path}: a TSPLIB file takes no --base, --layout, --columns, --sheet or --radius")
    else:
        instance = TsplibFile(path, read_text(path)).instance()
    return replace(instance, name=Path(path).stem, start=None if base is None else 0)


def _read_stops(path: str | Path, sheet: str | None) -> DataTable:
    """The table. To its reader 33.9°S is a word, so a first stop that is written so passes for a header."""
    table = read_table(path, sheet=sheet)
    titles = [title for title in table.names if table.has_header and not is_number(title)]
    if all(any(not math.isnan(angle.read(title)) for title in titles) for angle in (LATITUDE, LONGITUDE)):
        return read_table(path, sheet=sheet, header=False)
    return table


def _tsplib_keywords(path: str | Path) -> set[bytes]:
    """The telling keywords that begin lines near the top of a file, which may be a workbook."""
    # UTF-16 puts zero bytes between a keyword's letters.
    return set(_KEYWORD.findall(read_bytes(path)[:_HEAD_BYTES].replace(b"\0", b"").upper()))

"""What `evo compare` is told on the command line: which values to try, and what to judge them by."""

import re
from collections.abc import Sequence

from evo.errors import InputError
from evo.records import Measure


def parse_vary(texts: Sequence[str]) -> dict[str, list[str]]:
    """The values in each `PARAMETER=A,B`. A value that has commas of its own goes in brackets."""
    grid: dict[str, list[str]] = {}
    for text in texts or [""]:
        name, _, listed = text.partition("=")
        name = name.strip().replace("-", "_")
        if not name or not listed.strip():
            raise InputError(f"--vary takes PARAMETER=A,B, not {text!r}")
        values = grid.setdefault(name, [])
        for piece in map(str.strip, re.findall(r"(?:\[[^\]]*\]|\([^)]*\)|[^,])+", listed)):
            # In gaussian:rate=0.1,sigma=2 the second piece is one more setting, not one more operator.
            if values and ":" in values[-1] and re.match(r"\w+=", piece):
                values[-1] += f",{piece}"
            else:
                values.append(piece)
    return grid


def parse_measure(text: str) -> Measure:
    """The measure in `NAME:max` or `NAME:min`."""
    name, _, direction = text.rpartition(":")
    if direction not in ("max", "min"):
        raise InputError(f"--measure takes NAME:max or NAME:min, not {text!r}")
    return Measure(name, maximize=direction == "max")

"""Latitudes and longitudes: their range, and the ways that people write them."""

import math
import re
from collections.abc import Iterable
from typing import NamedTuple

_COMPASS = {"NORTH": "N", "SOUTH": "S", "EAST": "E", "WEST": "W"}
_COMPASS |= {"北纬": "N", "南纬": "S", "东经": "E", "西经": "W"}
_NUMBER = r"\d+(?:\.\d+)?"
_ANGLE = re.compile(
    rf"""(?P<before>[-NSEW]?) \s*
         (?P<degrees>{_NUMBER})
         (?: [°º˚:\s]+ (?P<minutes>{_NUMBER})
             (?: ['′’:\s]+ (?P<seconds>{_NUMBER}) ["″”'′’]* | ['′’]? ) | \s*[°º˚]? )
         \s* (?P<after>[NSEW]?)""",
    re.VERBOSE,
)


class Degrees(NamedTuple):
    """An angle on the globe, how far from zero it may be, and the letters for its two directions."""

    name: str
    limit: float
    positive: str
    negative: str

    def __str__(self) -> str:
        return f"a {self.name} from -{self.limit:g} to {self.limit:g}"

    def counts_backward(self, title: str) -> bool:
        """Whether a column's title says that its degrees are south, or west."""
        words = {_COMPASS.get(word, word) for word in re.findall(r"[^\W\d_]+", title.upper())}
        return self.negative in words and self.positive not in words

    def are_directions(self, cells: Iterable[str]) -> bool:
        """Whether the filled `cells`, of which there are some, all name one of the two directions."""
        letters = {_COMPASS.get(cell.upper(), cell.upper()) for cell in set(cells) if cell}
        return bool(letters) and letters <= {self.positive, self.negative}

    def read(self, cell: str) -> float:
        """The degrees in a cell such as -33.87, 33.87°S or S 33°52′12″; NaN if it holds no such angle."""
        parts = _ANGLE.fullmatch(cell.upper().replace(",", ".").replace("−", "-"))
        if parts is None:
            return math.nan
        sign = {"": 1, self.positive: 1, "-": -1, self.negative: -1}.get(parts["before"] + parts["after"])
        *whole, last = (part for part in parts.group("degrees", "minutes", "seconds") if part)
        values = [float(part) for part in (*whole, last)]
        if sign is None or "." in "".join(whole) or max(values[1:], default=0) > 60:
            return math.nan
        return sign * sum(value / 60**place for place, value in enumerate(values))


LATITUDE = Degrees("latitude", 90, "N", "S")
# East of the date line, some count on to 360 and some back from 0.
LONGITUDE = Degrees("longitude", 360, "E", "W")

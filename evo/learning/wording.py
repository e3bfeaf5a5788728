"""Small pieces of the sentences in notes and findings."""

from collections.abc import Sequence

_MOST_LISTED = 12


def counted(count: int, noun: str) -> str:
    """Such as "1 row", "1,200 rows" or "2 classes"."""
    plural = "es" if noun.endswith("s") else "s"
    return f"{count:,} {noun}{'' if count == 1 else plural}"


def part_of(count: int, whole: int, noun: str) -> str:
    """Such as "2 of the 3 rows", "each of the 3 rows" or "the row"."""
    if whole == 1:
        return f"the {noun}"
    return f"{'each' if count == whole else f'{count:,}'} of the {counted(whole, noun)}"


def listed(words: Sequence[str], conjunction: str = "and") -> str:
    """Such as "a, b and c"; a long list is cut short."""
    if len(words) > _MOST_LISTED:
        words = [*words[: _MOST_LISTED - 1], f"{len(words) - _MOST_LISTED + 1:,} more"]
    return f"{', '.join(words[:-1])} {conjunction} {words[-1]}" if len(words) > 1 else "".join(words)


def amount(value: float) -> str:
    """Four significant digits, but a large number in full: 0.1235, 62,782."""
    return f"{value:,.0f}" if 1000 <= abs(value) < 1e12 else f"{value:.4g}"


def point(coordinates: Sequence[float]) -> str:
    """Such as "(7, 2)"."""
    return f"({', '.join(f'{value:g}' for value in coordinates)})"

"""Fonts for the letters that matplotlib's own lacks."""

import re
import warnings
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from typing import Any

from matplotlib import font_manager
from matplotlib.ft2font import FT2Font


@contextmanager
def missing_letters() -> Iterator[set[int]]:
    """Gather the code points that matplotlib warns of within the block. Other warnings pass."""
    letters: set[int] = set()
    show = warnings.showwarning

    def gather(message: Warning | str, *where: Any) -> None:
        if glyph := re.match(r"Glyph (\d+) .*missing", str(message)):
            letters.add(int(glyph[1]))
        else:
            show(message, *where)

    with warnings.catch_warnings():
        warnings.filterwarnings("always", "Glyph .*missing")
        warnings.showwarning = gather  # type: ignore[assignment]
        yield letters


def fonts_for(letters: set[int]) -> list[str]:
    """Families on this machine that together have as many of `letters` as can be had."""
    # Matplotlib's own list is cached for good, so it lacks any font that was installed later.
    files = sorted(font_manager.findSystemFonts(), key=_plainest_first) if letters else []
    families, wanted = [], set(letters)
    for file in files:
        # Bitmap fonts, and damaged ones, cannot be drawn with.
        with suppress(OSError, RuntimeError):
            font = FT2Font(file)
            if found := set(filter(font.get_char_index, wanted)):
                font_manager.fontManager.addfont(file)
                families.append(font.family_name)
                wanted -= found
        if not wanted:
            break
    return families


def _plainest_first(file: str) -> tuple[bool, bool, bool, str]:
    name = file.casefold()
    # A last-resort font claims every letter, and draws a box for each.
    return "lastresort" in name, "sans" not in name, "regular" not in name, name

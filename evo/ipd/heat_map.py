"""Strategies along the axes of a figure: their labels, and a matrix with a row and a column for each."""

from __future__ import annotations

from typing import TYPE_CHECKING, Any

from numpy.typing import NDArray

from evo.plotting import shorten

if TYPE_CHECKING:
    from matplotlib.axes import Axes
    from matplotlib.image import AxesImage

MOST_LABELS = 100
"""More names than this do not fit along an axis."""


def heat_map_size(names: list[str]) -> tuple[float, float]:
    """The inches that `draw_heat_map` needs."""
    rows = min(len(names), MOST_LABELS)
    return 6.5 + 0.06 * rows, 5 + 0.065 * rows


def draw_heat_map(axes: Axes, matrix: NDArray[Any], names: list[str], **style: Any) -> AxesImage:
    """Draw `matrix` (strategies × strategies). `style` is for `imshow`."""
    image = axes.imshow(matrix, aspect="auto", interpolation="nearest", **style)
    if len(names) <= MOST_LABELS:
        size, labels = 9 if len(names) < 25 else 6.5, list(map(shorten, names))
        axes.set_xticks(range(len(names)), labels, rotation=90, fontsize=size)
        axes.set_yticks(range(len(names)), labels, fontsize=size)
    axes.grid(False)
    return image

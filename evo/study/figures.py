"""A report's charts and animations, as image files."""

import io
import textwrap
from typing import Any

import matplotlib as mpl
import numpy as np
from matplotlib import ticker
from matplotlib.axes import Axes
from matplotlib.colors import to_rgb
from matplotlib.figure import Figure
from PIL import Image

from evo.plotting import PALETTE
from evo.records import Animation, Chart
from evo.study.fonts import fonts_for, missing_letters

_DOTS_AN_INCH = 120
_TITLE_CHARACTERS_AN_INCH = 10.5
_ANIMATION_WIDTH = 500
_STYLE: dict[Any, Any] = {
    "axes.prop_cycle": f"cycler(color={list(PALETTE)})",
    "axes.spines.right": False,
    "axes.spines.top": False,
    "axes.titlesize": 10,
    "axes.formatter.useoffset": False,
    "legend.fontsize": 9,
    "legend.frameon": False,
    # A user's name with a dollar sign in it is text, not a formula.
    "text.parse_math": False,
    "text.usetex": False,
}


def chart_png(chart: Chart) -> bytes:
    """Draw `chart` in the house style; again, if it needs letters that only another font has."""
    with missing_letters() as letters:
        image = _drawn(chart, [])
    if fonts := fonts_for(letters):
        with missing_letters():
            image = _drawn(chart, fonts)
    return image


def _drawn(chart: Chart, further_fonts: list[str]) -> bytes:
    with mpl.rc_context(_STYLE | {"font.family": ["DejaVu Sans", *further_fonts]}):
        figure = Figure(figsize=chart.size, dpi=_DOTS_AN_INCH, layout="constrained")
        chart.draw(figure.subplots(*chart.panels, subplot_kw={"projection": chart.projection}))
        title = textwrap.fill(chart.title, int(chart.size[0] * _TITLE_CHARACTERS_AN_INCH))
        figure.suptitle(title, x=0.01, horizontalalignment="left", fontweight="bold", fontsize=11)
        for axes in figure.axes:
            _write_plain_powers(axes)
        if len(figure.axes) == 1 and not figure.legends:
            _add_legend(figure, figure.axes[0])
        image = io.BytesIO()
        figure.savefig(image, format="png", metadata={"Software": None}, pil_kwargs={"compress_level": 3})
        return image.getvalue()


def animation_gif(animation: Animation) -> bytes:
    """The frames of `animation`, enlarged so that each cell can be seen."""
    frames = np.asarray(animation.frames(), dtype=np.uint8)
    scale = max(1, _ANIMATION_WIDTH // max(frames.shape[1:]))
    palette = [round(255 * part) for colour in animation.colours for part in to_rgb(colour)]
    pictures = []
    for frame in frames:
        pictures.append(Image.fromarray(frame.repeat(scale, axis=0).repeat(scale, axis=1)))
        pictures[-1].putpalette(palette)
    image = io.BytesIO()
    duration = 1000 / animation.frames_per_second
    pictures[0].save(
        image, "GIF", save_all=True, append_images=pictures[1:], duration=duration, loop=0, optimize=False
    )
    return image.getvalue()


def _write_plain_powers(axes: Axes) -> None:
    """A logarithmic axis writes its labels as formulas, which are turned off."""
    for axis in (axes.xaxis, axes.yaxis):
        if isinstance(axis.get_major_formatter(), ticker.LogFormatterMathtext):
            axis.set_major_formatter("{x:g}")
        if isinstance(axis.get_minor_formatter(), ticker.LogFormatterMathtext):
            axis.set_minor_formatter(_MinorLabels())


class _MinorLabels(ticker.LogFormatter):
    """Labels the same minor ticks as matplotlib would."""

    def __call__(self, x: float, pos: int | None = None) -> str:
        return f"{x:g}" if super().__call__(x, pos) else ""


def _add_legend(figure: Figure, axes: Axes) -> None:
    """Put labels that have no legend yet under the chart, where they hide nothing."""
    handles, labels = axes.get_legend_handles_labels()
    if labels and axes.get_legend() is None:
        across = int(figure.get_figwidth() * 13 // (max(map(len, labels)) + 7))
        figure.legend(handles, labels, loc="outside lower center", ncols=max(1, min(across, len(labels))))

import warnings
from pathlib import Path

import matplotlib as mpl
import pytest
from matplotlib import font_manager

import evo
from evo.study.figures import chart_png

# These letters are in the STIX font that matplotlib ships, but not in its usual one.
STIX = str(Path(mpl.get_data_path(), "fonts/ttf/STIXGeneral.ttf"))
RARE_LETTERS = "\N{LEFT WHITE PARENTHESIS}", "\N{RIGHT WHITE PARENTHESIS}"


def picture_of(label):
    return chart_png(evo.Chart("name", "title", lambda axes: axes.set_xlabel(label), size=(2, 2)))


@pytest.mark.filterwarnings("error")
@pytest.mark.parametrize("has_the_font", [True, False])
def test_rare_letters_are_told_apart_where_the_machine_has_a_font(has_the_font, monkeypatch, tmp_path):
    damaged = tmp_path / "DamagedSans.ttf"
    damaged.write_text("not a font")
    monkeypatch.setattr(font_manager, "findSystemFonts", lambda: [str(damaged)] + [STIX] * has_the_font)
    first, second = map(picture_of, RARE_LETTERS)
    assert (first != second) == has_the_font


def test_a_scenarios_own_warnings_are_not_swallowed():
    with pytest.warns(UserWarning, match="mine"):
        chart_png(evo.Chart("name", "title", lambda axes: warnings.warn("mine", stacklevel=1)))

"""An evolved strategy in words and as a picture."""

from __future__ import annotations

import itertools
from collections.abc import Iterable
from typing import TYPE_CHECKING, NamedTuple

import numpy as np

from evo.ipd.automata import Automaton, Machine, MemoryOne, Table
from evo.ipd.game import OUTCOMES, C, D
from evo.plotting import BLUE, GREY, ORANGE, SKY

if TYPE_CHECKING:
    from matplotlib.axes import Axes

_PEACE = 30
"""The rounds of mutual cooperation before a test defection, and of their cooperation after it."""
_PROMPT = 3
"""An answer to a defection comes within so many rounds."""
_SURE = 0.99
_COLOURS = (SKY, ORANGE)
_MOST_LABELLED_STATES = 24


class Character(NamedTuple):
    """Axelrod's three virtues. In the last two, a stochastic strategy is judged by its likelier move."""

    nice: bool
    """Never the first to defect."""
    provocable: bool
    """Answers a defection that breaks a long peace."""
    forgiving: bool
    """Cooperates again if they do so ever after."""

    @property
    def adjectives(self) -> str:
        held = [virtue for virtue in self._fields if getattr(self, virtue)]
        lacking = [virtue for virtue in self._fields if virtue not in held]
        return (
            "neither {}, {} nor {}",
            "{}, but neither {} nor {}",
            "{} and {}, but not {}",
            "{}, {} and {}",
        )[len(held)].format(*held, *lacking)


def character(player: Automaton) -> Character:
    # A peace of as many rounds as there are states has been everywhere that it will go.
    unprovoked = _chances(player, 0, [C] * len(player.arrays.cooperates))
    provoked = _chances(player, _PEACE, [D] + [C] * _PEACE)
    return Character(
        min(unprovoked) >= _SURE, min(provoked[1 : 1 + _PROMPT]) < 0.5, min(provoked[-10:]) >= 0.5
    )


def describe(player: Automaton) -> str:
    """How `player` behaves, as a sentence that begins with "It"."""
    (chance,), traits = _chances(player, 0, [C]), character(player)
    opening = {0.0: "D", 1.0: "C"}.get(chance, f"C {chance:.0%} of the time")
    never, usually = ("never", "") if player.deterministic else ("hardly ever", "usually ")
    clauses = [
        f"is {never} the first to defect" if traits.nice else "defects unprovoked",
        usually
        + ("strikes back when a peace is broken" if traits.provocable else "lets a broken peace pass"),
        usually
        + ("cooperates again if they do" if traits.forgiving else "does not settle back into cooperation"),
    ]
    return f"It opens with {opening}, {clauses[0]}, {clauses[1]}, and {clauses[2]}."


def _chances(player: Automaton, peace: int, their_moves: Iterable[int]) -> list[float]:
    """Its chance of C on each round after `peace` rounds of CC, if it always makes its likelier move."""
    arrays, chances = player.arrays, []
    state = arrays.players["start"][0]
    for _ in range(peace):
        state = arrays.successor[4 * state]
    for theirs in their_moves:
        chances.append(float(arrays.cooperates[state]))
        state = arrays.successor[4 * state + 2 * (C if chances[-1] >= 0.5 else D) + theirs]
    return chances


def picture_caption(player: Automaton) -> str:
    if isinstance(player, Machine):
        return (
            "Each state that it can reach, with the move made there. It starts in the ringed state. "
            "Solid blue arrows follow their C, and dashed orange ones their D; where none leaves, it stays."
        )
    if isinstance(player, Table):
        return (
            "Its move (blue C, orange D) after each history; an outcome is its own move, then theirs. It "
            "opens as if it had just seen the boxed history. Entries that its games never reach are left "
            "to drift."
        )
    return "An outcome is its own move, then theirs."


def picture_size(player: Automaton) -> tuple[float, float]:
    tall = isinstance(player, Machine) or (isinstance(player, Table) and player.memory > 3)
    return 8, 5 if tall else 3.2


def draw_strategy(axes: Axes, player: Automaton) -> None:
    axes.grid(False)
    if isinstance(player, Table):
        _draw_table(axes, player)
    elif isinstance(player, Machine):
        _draw_machine(axes, player)
    elif isinstance(player, MemoryOne):
        bars = axes.bar(["opening", *OUTCOMES], [player.opening, *player.chances], color=SKY)
        axes.bar_label(bars, fmt="%.2f")
        axes.set(xlabel="last outcome", ylabel="chance of cooperating", ylim=(0, 1.1))


def _draw_table(axes: Axes, table: Table) -> None:
    from matplotlib.colors import ListedColormap
    from matplotlib.patches import Rectangle

    recent = max(1, table.memory // 2)
    moves = table.genome[: 4**table.memory].reshape(-1, 4**recent).T
    small = table.memory <= 3
    axes.pcolormesh(
        moves, cmap=ListedColormap(_COLOURS), vmin=C, vmax=D, edgecolors="white", linewidth=1.5 * small
    )
    if small:
        for (row, column), move in np.ndenumerate(moves):
            axes.text(column + 0.5, row + 0.5, "CD"[move], ha="center", va="center", in_layout=False)
    corner = divmod(table.arrays.players["start"][0], 4**recent)
    axes.add_patch(Rectangle(corner, 1, 1, fill=False, linewidth=2.5, clip_on=False, zorder=3))
    for axis, rounds, joint in ((axes.xaxis, table.memory - recent, "\n"), (axes.yaxis, recent, " ")):
        labels = [joint.join(history) for history in itertools.product(OUTCOMES, repeat=rounds)]
        stride = max(1, len(labels) // 16)
        axis.set_ticks(np.arange(len(labels))[::stride] + 0.5, labels[::stride], fontsize="small")
    axes.set_xlabel("the outcomes before that, oldest on top" if table.memory > 1 else "")
    axes.set_ylabel("the last outcome" if recent == 1 else f"the last {recent} outcomes")
    axes.invert_yaxis()
    axes.tick_params(length=0)
    axes.spines[:].set_visible(False)


def _draw_machine(axes: Axes, machine: Machine) -> None:
    reached = [0]
    for state in reached:
        reached += [link for link in dict.fromkeys(machine.states[state][1:]) if link not in reached]
    angles = np.pi - 2 * np.pi * np.arange(len(reached)) / len(reached)
    places = dict(zip(reached, zip(np.cos(angles), np.sin(angles), strict=True), strict=True))
    width = min(30, 360 / len(reached))
    for state, place in places.items():
        move, *links = machine.states[state]
        ring = "black" if state == 0 else GREY
        axes.scatter(
            *place, width**2, _COLOURS["CD".index(move)], edgecolors=ring, linewidths=2.5 * (state == 0)
        )
        if len(reached) <= _MOST_LABELLED_STATES:
            axes.text(*place, move, ha="center", va="center")
        for link, colour, line, bend in zip(links, (BLUE, ORANGE), ("-", "--"), (0.1, 0.25), strict=True):
            if link != state:
                arrow = {
                    "arrowstyle": "-|>",
                    "color": colour,
                    "linestyle": line,
                    "connectionstyle": f"arc3,rad={bend}",
                }
                gap = {"shrinkA": width / 2 + 1, "shrinkB": width / 2 + 1}
                axes.annotate("", places[link], place, arrowprops=arrow | gap)
    axes.set(xlim=(-1.2, 1.2), ylim=(-1.25, 1.25))
    axes.set_axis_off()

"""The terms of a variable as genes. Whatever the genes, the terms stay in order and keep their cover."""

from itertools import pairwise

import numpy as np

from evo.fuzzy.shapes import SHAPES, Floats
from evo.fuzzy.variables import Term, Variable

LEAST_COVER = 0.05
"""A value is covered if it belongs to some term at least to this degree."""

_MOST_DOUBLINGS = 2.0
# Neighbouring centres stay apart by this share of an even spacing.
_SPACING = 0.05


class Partition:
    """Each term moves its centre and stretches about it: each side on its own if its shape allows.

    Centres are dealt out in the terms' first order, and neighbours that would leave a gap are widened.
    A gap that was there at the start may be meant, as between "rancid" and "delicious", so it may stay but
    not grow in proportion. A lone term, such as a "high" that rules also negate, need cover nothing.
    """

    def __init__(self, variable: Variable) -> None:
        self.variable = variable
        terms, span = variable.terms, variable.high - variable.low
        self._centres = np.array([_centre(term, variable) for term in terms])
        self.order = np.argsort(self._centres, kind="stable")
        """The terms from left to right."""
        self._reach = np.array([_reach(t, c, span) for t, c in zip(terms, self._centres, strict=True)])
        # The column of each term's left and right stretch. Only widths and slopes bind the two together.
        sides = np.array([1 + set(SHAPES[term.shape].roles).isdisjoint("ws") for term in terms], dtype=int)
        self._stretch_genes = np.column_stack([sides.cumsum() - sides, sides.cumsum() - 1])
        stretch = np.full(sides.sum(), _MOST_DOUBLINGS)
        places = (self._centres[self.order] - variable.low) / span
        self.genes = np.hstack([[0 * places, places, np.ones_like(places)], np.outer([-1, 0, 1], stretch)])
        """(3 × genes): the least, the starting and the greatest value of each."""

    def parameters(self, genes: Floats) -> list[Floats]:
        """For `genes` (individuals × genes), each term's (individuals × parameters)."""
        count = len(self.order)
        centres = np.empty((len(genes), count))
        stretch = 2.0 ** genes[:, count:]
        centres[:, self.order] = self._spread(genes[:, :count])
        if count > 1:
            self._cover(centres, stretch)
            self._hold_end(centres, stretch, self.order[0], 0, self.variable.low)
            self._hold_end(centres, stretch, self.order[-1], 1, self.variable.high)
        return [
            _moved(term, self._centres[k], centres[:, [k]], stretch[:, self._stretch_genes[k]])
            for k, term in enumerate(self.variable.terms)
        ]

    def _spread(self, places: Floats) -> Floats:
        count, low, high = len(self.order), self.variable.low, self.variable.high
        margins = np.arange(count) * _SPACING / max(count, 1)
        apart = np.maximum.accumulate(np.sort(places) - margins, axis=1) + margins
        places = np.minimum(apart, 1 - margins[::-1])
        return np.asarray(low * (1 - places) + high * places)

    def _cover(self, centres: Floats, stretch: Floats) -> None:
        """Widen terms, in place, until they reach their neighbours and the ends of the range."""
        old, low, high = self._centres, self.variable.low, self.variable.high
        for term, side, end in ((self.order[0], 0, low), (self.order[-1], 1, high)):
            if self._reach[term, side] == 0:  # A vertical edge cannot widen, so it may not draw back.
                centres[:, term] = np.clip(centres[:, term], min(end, old[term]), max(end, old[term]))
            self._widen(stretch, [term], [side], abs(old[term] - end), np.abs(centres[:, term] - end))
        for left, right in pairwise(self.order):
            gaps = centres[:, right] - centres[:, left]
            self._widen(stretch, [left, right], [1, 0], old[right] - old[left], gaps)

    def _hold_end(self, centres: Floats, stretch: Floats, outer: int, side: int, end: float) -> None:
        """Widen the `outer` term, in place, until no other has overtaken it at its `end` of the range.

        Otherwise a broad "low" could outweigh a narrow "high" on the very highest values.
        """
        genes, reach = self._stretch_genes[:, side], self._reach[:, side]
        # Distances to the end are in units of each term's reach: of like shapes, the nearest is the highest.
        with np.errstate(divide="ignore", invalid="ignore"):
            before, now = np.abs(self._centres - end) / reach, np.abs(centres - end) / reach
            now /= stretch[:, genes]
            nearest = now[:, before > before[outer]].min(axis=1, initial=np.inf)
            stretch[:, genes[outer]] *= np.fmax(1, now[:, outer] / nearest)

    def _widen(
        self, stretch: Floats, terms: list[int], sides: list[int], old_gap: float, gaps: Floats
    ) -> None:
        """Have those `sides` of `terms` span `gaps` whole, or the share that they spanned of `old_gap`."""
        genes, reach = self._stretch_genes[terms, sides], self._reach[terms, sides]
        if reach.any():
            needed = gaps * reach.sum() / max(reach.sum(), old_gap)
            stretch[:, genes] *= np.maximum(1, needed / (stretch[:, genes] * reach).sum(axis=1))[:, None]


def _centre(term: Term, variable: Variable) -> float:
    """The middle of the term's highest stretch within the range."""
    x = np.sort(np.r_[variable.grid(1001), np.clip(term.parameters, variable.low, variable.high)])
    degrees = term.degree(x)
    highest = degrees == degrees.max()
    start = highest.argmax()
    end = start + np.r_[highest[start:], False].argmin() - 1
    return float(x[start] + x[end]) / 2


def _reach(term: Term, centre: float, span: float) -> Floats:
    """How far to the left and right of `centre` the term keeps LEAST_COVER, erring on the short side."""
    steps = np.geomspace(1e-6, 10, 4000) * span
    covered = term.degree(centre + np.outer([-1, 1], steps)) > LEAST_COVER
    return np.asarray(np.r_[0, steps][covered.cumprod(axis=1).sum(axis=1)])


def _moved(term: Term, old: float, centres: Floats, stretch: Floats) -> Floats:
    """The parameters of `term` about `centres` (individuals × 1), with `stretch` (individuals × sides)."""
    values = np.array(term.parameters)
    roles = np.resize(list(SHAPES[term.shape].roles), len(values))
    factor = stretch[:, (values > old).astype(int)]
    places = centres + factor * (values - old)
    scaled = np.where(roles == "w", values * factor, np.where(roles == "s", values / factor, values))
    return np.asarray(np.where(roles == "x", places, scaled))

"""Merit: one finite number an individual, higher being better.

Directions, several objectives, constraints and failed evaluations are all settled here, so that no
operator has to know of them.
"""

from typing import TypeAlias

import numpy as np
from numpy.typing import NDArray

Merit: TypeAlias = NDArray[np.float64]

# Past this, sums of squares overflow, so such values are ranked instead of being used as they are.
_HUGE = 1e150


def merit_of(signed: NDArray[np.float64], violation: NDArray[np.float64] | None = None) -> Merit:
    """The merit of `signed` fitness (individuals × objectives), in which more is better.

    One objective is its own merit; several give front, then crowding. Below every feasible individual
    come the infeasible, by their `violation`, and last those with NaN.
    """
    if signed.shape[1] == 1:
        score = signed[:, 0]
        if violation is None and np.count_nonzero(np.abs(score) <= _HUGE) == len(score):
            return score
        failed = np.isnan(score)
    else:
        if violation is None and np.count_nonzero(np.abs(signed) <= _HUGE) == signed.size:
            return _front_then_crowding(signed)
        failed = np.isnan(signed.min(axis=1))
        sound = ~failed if violation is None else ~failed & (violation == 0)
        score = np.zeros(len(signed))
        score[sound] = _front_then_crowding(signed[sound].clip(-_HUGE, _HUGE))
    return _in_tiers(score, np.zeros(len(score)) if violation is None else violation, failed)


def proportions(merit: Merit) -> Merit:
    """Shares of a roulette wheel: merit itself, less the worst if any is negative; equal if all are 0."""
    worst = merit.min()
    shares = merit - worst if worst < 0 else merit
    return shares if shares.any() else np.ones(len(merit))


def _in_tiers(score: Merit, violation: NDArray[np.float64], failed: NDArray[np.bool_]) -> Merit:
    feasible = ~failed & (violation == 0)
    ordinary = feasible & (np.abs(score) <= _HUGE)
    if ordinary.all():
        return score
    floor, ceiling = (score[ordinary].min(), score[ordinary].max()) if ordinary.any() else (1.0, 1.0)
    # Staying at or above zero, where the scores do, leaves their roulette shares as they are.
    depth = floor if floor > 0 else max(ceiling - floor, -floor) or 1.0
    merit = score.copy()
    above = feasible & (score > _HUGE)
    if above.any():
        merit[above] = ceiling + (abs(ceiling) + depth) * _graded(score[above])
    below = ~ordinary & ~above
    if below.any():
        badness = np.where(failed, np.inf, -score), np.where(failed, 0, violation), failed
        merit[below] = floor - depth * _graded(*(key[below] for key in badness))
    return merit


def _graded(*keys: NDArray[np.float64] | NDArray[np.bool_]) -> Merit:
    """Ranks scaled into (0, 1], by the last key first. Equals share a rank."""
    stacked = np.array(keys)
    order = np.lexsort(stacked)
    ordered = stacked[:, order]
    ranks = np.ones(len(order))
    ranks[order[1:]] += (ordered[:, 1:] != ordered[:, :-1]).any(axis=0).cumsum()
    return np.asarray(ranks / ranks.max())


def _front_then_crowding(signed: NDArray[np.float64]) -> Merit:
    """NSGA-II's order (Deb et al. 2002): the whole part counts fronts, and the fraction is crowding."""
    import moocore

    if not len(signed):
        return np.zeros(0)
    front = moocore.pareto_rank(-signed)
    last = np.bincount(front).cumsum() - 1
    first = np.concatenate([[0], last[:-1] + 1])
    crowding = np.zeros(len(signed))
    for objective in signed.T:
        order = np.lexsort((objective, front))
        values = objective[order]
        extent = np.maximum(values[last] - values[first], 1 / _HUGE)
        gaps = np.empty(len(values))
        gaps[1:-1] = (values[2:] - values[:-2]) / extent[front[order[1:-1]]]
        # An inner point gains at most 1 from each objective, so the ends of a front always come first.
        gaps[first] = gaps[last] = signed.shape[1] + 1
        crowding[order] += gaps
    return np.asarray(front.max() - front + crowding / (crowding + 1))

"""Selection: who becomes a parent. Neighbours in the answer mate, so it comes in random order."""

import numpy as np
from numpy.random import Generator

from evo.errors import check_count, check_number, unknown_name
from evo.operators.base import Indices, selection
from evo.operators.loci import below
from evo.operators.merit import Merit, proportions


@selection
def roulette(merit: Merit, count: int, rng: Generator) -> Indices:
    """Draw in proportion to merit, with replacement. If any merit is negative, the worst is subtracted."""
    return _spin(proportions(merit), rng.random(count))


@selection
def stochastic_universal(merit: Merit, count: int, rng: Generator) -> Indices:
    """Roulette's expected numbers with the least spread: one spin, evenly spaced pointers (Baker 1987)."""
    return _spin(proportions(merit), _even_pointers(count, rng))


@selection
def sigma_scaling(
    merit: Merit,
    count: int,
    rng: Generator,
    *,
    sigmas: float = 1.0,
    cap: float | None = None,
    draws: str = "universal",
) -> Indices:
    """Expect 1 + z / `sigmas` matings, from 0 up to `cap`; `draws` are "universal" or "roulette"."""
    if draws not in ("universal", "roulette"):
        raise unknown_name("way to draw", draws, ["universal", "roulette"])
    # Subtracting the worst first keeps equal merits exactly equal to their mean.
    centred = merit - merit.min()
    centred -= centred.sum() / len(merit)
    spread = np.sqrt(centred @ centred / len(merit)) * check_number("sigmas", sigmas, positive=True)
    expected = np.maximum(1 + centred / (spread or 1.0), 0)
    if cap is not None:
        expected = np.minimum(expected, check_number("cap", cap, positive=True))
    return _spin(expected, rng.random(count) if draws == "roulette" else _even_pointers(count, rng))


@selection
def rank(merit: Merit, count: int, rng: Generator, *, pressure: float = 2.0) -> Indices:
    """Expect `pressure` matings (1 to 2) for the best, falling linearly with rank. Ties share their ranks."""
    pressure = check_number("pressure", pressure, 1, 2)
    ordered = np.sort(merit)
    middle = (ordered.searchsorted(merit, "left") + ordered.searchsorted(merit, "right") - 1) / 2
    standing = middle / (len(merit) - 1) if len(merit) > 1 else np.ones(1)
    return _spin(2 - pressure + 2 * (pressure - 1) * standing, _even_pointers(count, rng))


@selection
def tournament(merit: Merit, count: int, rng: Generator, *, size: int = 3) -> Indices:
    """Take the best of `size` individuals drawn at random, with replacement."""
    size = check_count("size", size, most=10_000)
    entrants = below(len(merit), (count, size), rng)
    winners: Indices = entrants.take(merit.take(entrants).argmax(axis=1) + np.arange(0, entrants.size, size))
    return winners


@selection
def truncation(merit: Merit, count: int, rng: Generator, *, share: float = 0.5) -> Indices:
    """Take the best `share` of the population, each equally often. Ties are broken at random."""
    kept = max(1, round(len(merit) * check_number("share", share, most=1, positive=True)))
    shuffled = rng.permutation(len(merit))
    best = shuffled[np.argsort(-merit[shuffled], kind="stable")[:kept]]
    return rng.permutation(np.resize(best, count))


@selection
def everyone(merit: Merit, count: int, rng: Generator) -> Indices:
    """Take each individual once, whatever its merit; the pressure must come from survival."""
    return rng.permutation(len(merit)).take(np.arange(count), mode="wrap")


def _even_pointers(count: int, rng: Generator) -> Merit:
    return (rng.permutation(count) + rng.random()) / count


def _spin(shares: Merit, pointers: Merit) -> Indices:
    """Who holds the wheel at each of `pointers`, which run from 0 to 1."""
    edges = shares.cumsum()
    return np.asarray(edges[:-1].searchsorted(pointers * edges[-1], side="right"))

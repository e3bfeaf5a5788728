"""The 1980 tournament, the dynamics and the lattice, beside the axelrod library and plain NumPy."""

import itertools
import os
import sys
import tempfile
from collections.abc import Iterator
from functools import partial
from unittest import mock

import axelrod
import numpy as np

from benchmarks.harness import Row, best_time, time_process
from evo import ipd
from evo.ipd.engine import play_games
from evo.ipd.roster import Roster
from evo.ipd.tournaments import LENGTHS_1980
from evo.threads import core_count, limit_threads

PEER = f"axelrod {axelrod.__version__}"
RATE = {"unit": "rounds/s", "more_is_better": True}
NOWAK_MAY = [[1, 0], [1.9, 0]]


def run() -> Iterator[Row]:
    with limit_threads(1):
        yield from tournaments()
        yield from dynamics()
        yield from lattices()
        yield from guests()
    yield from scaling()
    yield from processes()


def library_entries() -> list[type]:
    """The library's versions of the entries of 1980."""
    second = [kind for kind in axelrod.all_strategies if kind.__name__.startswith("SecondBy")]
    return [
        *second,
        axelrod.TitForTat,
        axelrod.TitFor2Tats,
        axelrod.Grudger,
        axelrod.GoByMajority,
        axelrod.Random,
    ]


def tournaments() -> Iterator[Row]:
    pairs = list(itertools.combinations_with_replacement(library_entries(), 2))
    matches = [axelrod.Match((first(), second()), turns=151, seed=1) for first, second in pairs]
    library = len(pairs) * 151 / best_time(lambda: [match.play() for match in matches], 1, warm_up=False)

    roster, rng = Roster.of(ipd.SECOND_TOURNAMENT), np.random.default_rng(1)
    first, second = (np.repeat(side, len(LENGTHS_1980)) for side in np.triu_indices(63))
    lengths = np.resize(LENGTHS_1980, len(first))
    rounds = int(lengths.sum())
    seconds = best_time(lambda: play_games(roster, roster, first, second, lengths, 0, rng))
    note = f"the library has {len(library_entries())} versions of entries"
    yield Row(
        "the 63 entries, every game played", rounds / seconds, PEER, library, goal=450, note=note, **RATE
    )
    for repetitions in (10, 100):
        seconds = best_time(lambda count=repetitions: ipd.Tournament().play(count, seed=1), 2)
        work, note = f"Tournament().play({repetitions})", "deterministic pairs count each time, and play once"
        yield Row(work, repetitions * rounds / seconds, PEER, library, goal=450, note=note, **RATE)
    seconds = best_time(lambda: ipd.Tournament(noise=0.01).play(10, seed=1), 2)
    yield Row("Tournament(noise=0.01).play(10)", 10 * rounds / seconds, **RATE)
    for size in (63, 630):
        tables = list(rng.integers(0, 2, (size, 70)))
        seconds = best_time(lambda players=tables: ipd.Tournament(players, 151).play(), 2)
        yield Row(f"a tournament of {size} tables", size * (size + 1) / 2 * 151 / seconds, **RATE)


def dynamics() -> Iterator[Row]:
    scores = ipd.Tournament().play(5, seed=1).matrix
    for generations in (1000, 10_000):
        ours = best_time(partial(ipd.ecology, scores, generations))
        theirs = best_time(partial(numpy_ecology, scores, generations), 2)
        yield Row(f"ecology, 63 strategies, {generations:,} generations", ours, "NumPy", theirs)

    kinds = [axelrod.TitForTat, axelrod.Defector, axelrod.Cooperator, axelrod.Grudger]
    process = axelrod.MoranProcess([kind() for kind in kinds * 5], turns=20, mutation_rate=0.01, seed=1)
    library = 20 / best_time(lambda: list(itertools.islice(process, 20)), 1)
    four = ipd.Tournament(["tit_for_tat", "always_defect", "always_cooperate", "grudger"], 20).play().matrix
    births = {"unit": "births/s", "more_is_better": True}
    ours = 20_000 / best_time(lambda: ipd.moran(four, [5] * 4, 1000, mutation=0.01, seed=1))
    note = "the library scores every pair afresh at each birth"
    yield Row("moran, 4 strategies, 20 individuals", ours, PEER, library, note=note, **births)
    for each in (3, 30):
        seconds = best_time(partial(ipd.moran, scores, [each] * 63, 1000, mutation=0.001, seed=1), 2)
        yield Row(f"moran, 63 strategies, {63 * each:,} individuals", 63_000 * each / seconds, **births)
    for population in (200, 2000):
        seconds = best_time(partial(ipd.fixation_probabilities, scores, population))
        yield Row(f"fixation_probabilities, 63 × 63, {population:,} individuals", seconds)


def numpy_ecology(scores: np.ndarray, generations: int) -> list[np.ndarray]:
    history = [np.full(len(scores), 1 / len(scores))]
    for _ in range(generations):
        grown = history[-1] * (scores @ history[-1])
        history.append(grown / grown.sum())
    return history


def lattices() -> Iterator[Row]:
    for size in (100, 316):
        grid = ipd.scatter(2, size, shares=[0.9, 0.1], seed=1)
        ours = best_time(partial(ipd.lattice, NOWAK_MAY, grid, 400), 2)
        theirs = best_time(partial(numpy_lattice, grid == 0, 400), 1)
        note = "the peer handles this game alone"
        yield Row(f"lattice, {size} × {size}, 400 generations", ours, "NumPy", theirs, note=note)
        seconds = best_time(partial(ipd.lattice, NOWAK_MAY, grid, 100, update="asynchronous", seed=1), 1)
        yield Row(f"lattice, {size} × {size}, 100 asynchronous generations", seconds)


def numpy_lattice(cooperates: np.ndarray, generations: int) -> list[float]:
    def over_neighbourhood(combine: np.ufunc, cells: np.ndarray) -> np.ndarray:
        for axis in (0, 1):
            cells = combine(combine(cells, np.roll(cells, 1, axis)), np.roll(cells, -1, axis))
        return cells

    shares = []
    for _ in range(generations):
        earned = over_neighbourhood(np.add, cooperates.astype(np.int8)) * np.where(cooperates, 1, 1.9)
        best = [
            over_neighbourhood(np.maximum, np.where(kind, earned, -1)) for kind in (cooperates, ~cooperates)
        ]
        cooperates = best[0] > best[1]
        shares.append(cooperates.mean())
    return shares


def guests() -> Iterator[Row]:
    guest = ipd.from_axelrod("Gradual")
    for rounds in (151, 1510):
        ours = best_time(partial(ipd.play, guest, "gladstein", rounds))
        players = axelrod.Gradual(), axelrod.SecondByGladstein()
        theirs = best_time(lambda pair=players, turns=rounds: axelrod.Match(pair, turns=turns).play())
        yield Row(f"axelrod's Gradual as an opponent, {rounds:,} rounds", ours, PEER, theirs, goal=1)


def scaling() -> Iterator[Row]:
    tournament, seconds = ipd.Tournament(), []
    for threads in (core_count(), 1):
        with limit_threads(threads):
            seconds.append(best_time(lambda: tournament.play(40, seed=1), 2))
    yield Row(f"40 repetitions on {core_count()} threads", seconds[0], "evo on one", seconds[1])


def processes() -> Iterator[Row]:
    def start_up(players: str) -> float:
        return time_process(
            sys.executable, "-c", f"from evo import ipd; ipd.Tournament({players!r}, 1).play()"
        )[0]

    whole, one = (min(start_up(players) for _ in range(3)) for players in ("second_tournament", "borufsen"))
    yield Row("what loading all 63 adds to a warm start", whole - one, note="the goal is under 1 s")
    with tempfile.TemporaryDirectory() as cache, mock.patch.dict(os.environ, NUMBA_CACHE_DIR=cache):
        seconds = start_up("second_tournament")
    yield Row("first compilation of the game and all 63", seconds, note="the goal is under 60 s")

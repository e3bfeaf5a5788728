"""Games, populations and Axelrod's two experiments, beside the axelrod library and DEAP."""

import itertools
import os
import random
import tempfile
from collections.abc import Callable, Iterator
from functools import partial
from pathlib import Path
from unittest import mock

import axelrod
import numpy as np
from axelrod.strategies.lookerup import Plays
from deap import algorithms, base, tools

from benchmarks.harness import Row, best_time, time_evo
from evo import ipd
from evo.threads import limit_threads

PEER = f"axelrod {axelrod.__version__}"
RATE = {"unit": "rounds/s", "more_is_better": True}
ROUNDS = 151
ACTIONS = C, D = axelrod.Action.C, axelrod.Action.D
# The library has three of our eight. Five quick entries of the same tournament stand in for the others.
LIBRARY_EIGHT = [
    axelrod.SecondByGraaskampKatzen,
    axelrod.SecondByGladstein,
    axelrod.SecondByTranquilizer,
    axelrod.SecondByWmAdams,
    axelrod.SecondByWhite,
    axelrod.SecondByRowsam,
    axelrod.SecondByColbert,
    axelrod.SecondByEatherley,
]


def run() -> Iterator[Row]:
    with limit_threads(1):
        yield from round_robins()
        yield from against_the_eight()
        yield from single_games()
        yield from exact_payoffs()
        yield from files()
    yield from experiments()


def random_tables(count: int, memory: int = 3) -> np.ndarray:
    return np.random.default_rng(count).integers(2, size=(count, ipd.table_length(memory)))


def library_table(bits: list[int]) -> axelrod.Player:
    """The library's own lookup table of memory three. It opens with three moves, where ours imagines six."""
    moves = [ACTIONS[bit] for bit in bits]
    return axelrod.LookerUp(
        pattern=moves[:64], parameters=Plays(3, 3, 0), initial_actions=tuple(moves[64::2])
    )


def library_score(
    first: axelrod.Player, second: axelrod.Player, rounds: int = ROUNDS, **rules: float
) -> float:
    match = axelrod.Match((first, second), turns=rounds, seed=1, **rules)
    match.play()
    return match.final_score()[0]


def library_rate(firsts: list[axelrod.Player], seconds: list[axelrod.Player], **rules: float) -> float:
    """Rounds a second, when each of `firsts` meets each of `seconds`."""
    pairs = list(itertools.product(firsts, seconds))
    return len(pairs) * ROUNDS / best_time(lambda: [library_score(*pair, **rules) for pair in pairs], 3)


def round_robins() -> Iterator[Row]:
    """A round robin of n has n (n + 1) / 2 games, since one game gives both players' scores."""

    def ours(genomes: np.ndarray, **options: object) -> float:
        games = len(genomes) * (len(genomes) + 1) / 2
        return games * ROUNDS / best_time(partial(ipd.round_robin, genomes, **options), 3)

    tables = [library_table(bits) for bits in random_tables(16).tolist()]
    library = library_rate(tables[:8], tables[8:])
    for count, goal in ((20, None), (1000, 25_000), (10_000, 25_000)):
        yield Row(
            f"round_robin, {count:,} tables", ours(random_tables(count)), PEER, library, goal=goal, **RATE
        )
    yield Row("round_robin, 1,000 tables of memory six", ours(random_tables(1000, 6)), **RATE)

    library, rng = library_rate(tables[:8], tables[8:], noise=0.01), np.random.default_rng(1)
    for count in (100, 1000):
        rate = ours(random_tables(count), noise=0.01)
        yield Row(f"round_robin, {count:,} tables, 1% noise", rate, PEER, library, **RATE)

    players = [axelrod.MemoryOnePlayer(tuple(chances)) for chances in rng.random((16, 4))]
    library = library_rate(players[:8], players[8:])
    for count in (100, 1000):
        rate = ours(rng.random((count, 5)), representation="memory_one")
        yield Row(f"round_robin, {count:,} memory-one strategies", rate, PEER, library, **RATE)

    players = [axelrod.EvolvableFSMPlayer(num_states=8, seed=seed) for seed in range(16)]
    library = library_rate(players[:8], players[8:])
    for count in (100, 1000):
        rate = ours(rng.integers([2, 8, 8] * 8, size=(count, 24)), representation="machine")
        yield Row(f"round_robin, {count:,} machines of 8 states", rate, PEER, library, **RATE)


def against_the_eight() -> Iterator[Row]:
    tables = [library_table(bits) for bits in random_tables(10).tolist()]
    library = library_rate(tables, [kind() for kind in LIBRARY_EIGHT])
    for count, goal in ((20, None), (1000, 500), (10_000, 500)):
        seconds = best_time(partial(ipd.against, random_tables(count), "representatives"), 3)
        work, note = f"against, {count:,} tables × the eight", "the library has three; five others stand in"
        yield Row(work, count * 8 * ROUNDS / seconds, PEER, library, goal=goal, note=note, **RATE)


def single_games() -> Iterator[Row]:
    for rounds in (ROUNDS, 10 * ROUNDS):
        ours = best_time(partial(ipd.play, "tit_for_tat", "gladstein", rounds), 50)
        theirs = best_time(partial(library_score, axelrod.TitForTat(), axelrod.SecondByGladstein(), rounds))
        yield Row(f"play, {rounds:,} rounds", ours, PEER, theirs)

        script = "".join(random.Random(rounds).choices("CD", k=rounds))
        ours = best_time(partial(ipd.replay, "gladstein", script), 50)
        scripted = axelrod.MockPlayer([ACTIONS["CD".index(move)] for move in script])
        theirs = best_time(partial(library_score, axelrod.SecondByGladstein(), scripted, rounds))
        yield Row(f"replay, {rounds:,} rounds", ours, PEER, theirs)

    def compile_and_play() -> None:
        ipd.play(ipd.coded(lambda game: ipd.D if game.u < 0.1 else game.their_last), "tit_for_tat")

    yield Row("compiling a user's coded strategy", best_time(compile_and_play, 3))


def exact_payoffs() -> Iterator[Row]:
    for memory in (3, 5):
        first, second = random_tables(2, memory)
        for function in (ipd.expected_scores, ipd.long_run_scores):
            seconds = best_time(partial(function, first, second, noise=0.01), 3)
            yield Row(f"{function.__name__}, tables of memory {memory}, 1% noise", seconds)
    for count in (20, 200):
        seconds = best_time(partial(ipd.round_robin, random_tables(count), noise=0.01, exact=True), 1)
        yield Row(f"round_robin, {count} tables, 1% noise, exact", seconds)


def files() -> Iterator[Row]:
    with tempfile.TemporaryDirectory() as folder:
        for memory in (3, 6):
            table, path = ipd.Table(random_tables(1, memory)[0]), Path(folder, "table.json")
            yield Row(f"save_strategy, memory {memory}", best_time(partial(ipd.save_strategy, table, path)))
            yield Row(f"strategy from a file, memory {memory}", best_time(partial(ipd.strategy, path)))


class Fitness(base.Fitness):
    weights = (1.0,)


class Individual(list):
    def __init__(self, bits: list[int]) -> None:
        super().__init__(bits)
        self.fitness = Fitness()


def library_generation(score: Callable[[list[axelrod.Player]], list[float]]) -> float:
    """The seconds that DEAP and the library take over one generation of 20, a few generations into a run."""
    toolbox = base.Toolbox()
    toolbox.register("mate", tools.cxOnePoint)
    toolbox.register("mutate", tools.mutFlipBit, indpb=1 / 140)
    population = [Individual(bits) for bits in random_tables(20).tolist()]

    def breed() -> None:
        scores = score([library_table(individual) for individual in population])
        for individual, points in zip(population, scores, strict=True):
            individual.fitness.values = (points,)
        parents = tools.selStochasticUniversalSampling(population, len(population))
        population[:] = algorithms.varAnd(parents, toolbox, cxpb=1, mutpb=1)

    random.seed(1)
    return best_time(breed, 4)


def library_fixed(tables: list[axelrod.Player]) -> list[float]:
    opponents = [kind() for kind in LIBRARY_EIGHT]
    return [np.mean([library_score(table, opponent) for opponent in opponents]) for table in tables]


def library_coevolve(tables: list[axelrod.Player]) -> list[float]:
    points, twins = np.zeros((len(tables), len(tables))), [table.clone() for table in tables]
    for row, column in itertools.combinations_with_replacement(range(len(tables)), 2):
        match = axelrod.Match((tables[row], twins[column]), turns=ROUNDS)
        match.play()
        points[row, column], points[column, row] = match.final_score()
    return points.mean(axis=1).tolist()


def experiments() -> Iterator[Row]:
    peer, note = f"DEAP + {PEER}", "one core, report included; the peer's is 2,000 times its best generation"
    for scenario, score, goal in (
        ("ipd_fixed", library_fixed, 100),
        ("ipd_coevolve", library_coevolve, None),
    ):
        seconds, _ = time_evo("run", scenario, "--seed", "1", "--jobs", "1")
        yield Row(
            f"evo run {scenario}", seconds, peer, 2000 * library_generation(score), goal=goal, note=note
        )
    with tempfile.TemporaryDirectory() as cache, mock.patch.dict(os.environ, NUMBA_CACHE_DIR=cache):
        seconds, _ = time_evo("run", "ipd_coevolve", repeats=1)
    yield Row("evo run ipd_coevolve, the first time", seconds, note="with compilation; the goal is 15 s")

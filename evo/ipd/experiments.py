"""What the two experiments share: Axelrod's genetic algorithm, and the choosing and testing of a champion.

Whatever is selected for its score is lucky in that score, so every stage here plays fresh games.
"""

from collections.abc import Callable
from typing import Any

import numpy as np
from deap.base import Toolbox
from numpy.random import Generator
from numpy.typing import NDArray

from evo import operators
from evo.genomes import Bits, Integers, Space
from evo.ipd.catalog import strategy
from evo.ipd.environments import Environment, cooperation
from evo.ipd.game import SWAPPED, Rules
from evo.ipd.populations import outcomes_against
from evo.ipd.roster import Roster, Strategy
from evo.ipd.saving import from_json, to_json
from evo.ipd.tournaments import LENGTHS_1980, SECOND_TOURNAMENT, Tournament
from evo.records import Outcome, Outcomes
from evo.search.population import Population
from evo.search.result import Result
from evo.search.toolbox import make_toolbox

# The rounds played against each opponent, where chance plays a part, at each stage.
_ROUNDS_IN_HEATS = 600
_ROUNDS_IN_FINAL = 7_500
_ROUNDS_IN_TEST = 150_000
_FIELD_REPETITIONS = 5
_NEWCOMER_REPETITIONS = 100


def axelrod_toolbox(space: Space, fitness: Callable[..., Any]) -> Toolbox:
    """Sigma scaling, on average one cut a pair and half a mutation a child, and no elitism."""
    toolbox = make_toolbox(space, maximize=fitness)
    toolbox.cxpb = 1.0
    toolbox.register("select", operators.sigma_scaling)
    toolbox.register("mate", operators.per_locus, rate=1 / space.length)
    if isinstance(space, Bits):
        mutation = operators.flip_bits
    else:
        mutation = operators.random_reset if isinstance(space, Integers) else operators.gaussian
    toolbox.register("mutate", mutation, rate=0.5 / space.length)
    toolbox.register("survive", operators.generational)
    return toolbox


def record_leader(population: Population) -> dict[str, NDArray[Any]]:
    """For `record=`: the fittest genome of a generation, which `judge_run` needs."""
    return {"leader": population.genomes[population.leader]}


def judge_run(result: Result, environment: Environment, rng: Generator) -> Outcome:
    """A run's outcome. Its best is the first of its generations' leaders to do best in `environment`."""
    history = dict(result.history)
    leaders = history.pop("leader")
    found = _fittest(leaders, environment, _ROUNDS_IN_HEATS, rng)
    numbers = {
        "final_mean": float(history["mean"][-1]),
        "final_median": float(history["median"][-1]),
        "final_cooperation": float(history["cooperation"][-1]),
        "best_generation": int(history["generation"][found]),
    }
    return Outcome(numbers, {"best": leaders[found], "population": result.population}, history)


def crown_champion(
    outcomes: Outcomes, environment: Environment, panel: Environment, rng: Generator
) -> Outcome:
    """Choose among the runs' bests in `environment`. Test it and tit for tat there, and on a `panel`."""
    parameters, finalists = environment.parameters, outcomes.arrays("best")
    run = _fittest(finalists, environment, _ROUNDS_IN_FINAL, rng)
    champion = parameters.family.strategy(finalists[run], name=f"evolved_{parameters.representation}")
    rivals = [Roster.of([player]) for player in (champion, strategy("tit_for_tat"))]
    at_home = np.concatenate([_test(rival, environment, rng) for rival in rivals])
    on_panel = (
        at_home if panel is environment else np.concatenate([_test(rival, panel, rng) for rival in rivals])
    )
    fitness = environment.fitness(at_home)
    mutual = environment.fitness(
        np.eye(4)[:, None].repeat(len(environment.weights), 1) * parameters.rules.mean_rounds
    )
    numbers = {
        "champion": to_json(champion),
        "champion_run": run + 1,
        "champion_fitness": float(fitness[0]),
        "tit_for_tat_fitness": float(fitness[1]),
        "tit_for_tat_cooperation": float(cooperation(at_home[1].sum(axis=0))),
        "mutual_cooperation": float(mutual[0]),
        "mutual_defection": float(mutual[3]),
        "weighted": environment.weighted,
    }
    arrays = {
        "opponents": np.array([opponent.name for opponent in panel.opponents.strategies]),
        "champion_points": parameters.rules.points(on_panel[0]),
        "opponent_points": parameters.rules.points(on_panel[0][:, SWAPPED]),
        "tit_for_tat_points": parameters.rules.points(on_panel[1]),
    }
    return Outcome(numbers, arrays)


def enter_in_field(crowned: Outcome, rng: Generator) -> Outcome:
    """Add to `crowned` what its champion, and each entry, scores against the 63 under the rules of 1980."""
    field, tit_for_tat = Roster.of(SECOND_TOURNAMENT), strategy("tit_for_tat")
    scores = Tournament(SECOND_TOURNAMENT).play(_FIELD_REPETITIONS, rng).matrix.mean(axis=1)
    # The two figures that the report sets side by side deserve more games than the rest.
    theirs = _points_in_field(tit_for_tat, field, rng)
    scores[SECOND_TOURNAMENT.index(tit_for_tat)] = theirs.mean()
    arrays = {
        "field_names": np.array([entry.name for entry in SECOND_TOURNAMENT]),
        "field_scores": scores,
        "champion_field_points": _points_in_field(from_json(crowned.numbers["champion"]), field, rng),
        "tit_for_tat_field_points": theirs,
    }
    return Outcome(crowned.numbers, {**crowned.arrays, **arrays})


def _fittest(genomes: NDArray[Any], environment: Environment, rounds: int, rng: Generator) -> int:
    """The first row of `genomes` that does best over about so many `rounds` against each opponent."""
    first_rows: dict[bytes, int] = {}
    for row, genome in enumerate(genomes):
        first_rows.setdefault(genome.tobytes(), row)
    rows = list(first_rows.values())
    players = environment.parameters.family.roster(genomes[rows])
    fitness = environment.fitness(environment.outcomes(players, rng, _games(rounds, environment)))
    return rows[int(np.isclose(fitness, fitness.max(), rtol=1e-12, atol=0).argmax())]


def _test(player: Roster, environment: Environment, rng: Generator) -> NDArray[np.float64]:
    return environment.outcomes(player, rng, _games(_ROUNDS_IN_TEST, environment))


def _games(rounds: int, environment: Environment) -> int:
    # Against many opponents the errors average out, so fewer games with each will do.
    each = rounds * min(1, 16 / len(environment.opponents))
    return max(1, min(round(each / environment.parameters.rules.mean_rounds), rounds // 10))


def _points_in_field(player: Strategy, field: Roster, rng: Generator) -> NDArray[np.float64]:
    """Mean points a game against each entry, over the five lengths of 1980."""
    roster = Roster.of([player])
    outcomes = [
        outcomes_against(roster, field, Rules(length), rng, games=_NEWCOMER_REPETITIONS)[0]
        for length in LENGTHS_1980
    ]
    return Rules().points(np.mean(outcomes, axis=0))

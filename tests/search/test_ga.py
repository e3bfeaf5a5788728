import numpy as np
import pytest
from matplotlib.figure import Figure

import evo
from evo import operators as ops

ones = evo.vectorized(lambda rows: rows.sum(axis=1))


def one_max(length=30):
    return evo.make_toolbox(evo.Bits(length), maximize=ones)


def expected_offspring(length):
    """The exact mean of the (1+1) EA on OneMax, from its Markov chain, the first string included."""
    from scipy.stats import binom

    wait = np.zeros(length + 1)
    for good in reversed(range(length)):
        gained, lost = (binom.pmf(range(count + 1), count, 1 / length) for count in (length - good, good))
        ahead = np.convolve(gained, lost[::-1])[good + 1 :]
        wait[good] = (1 + ahead @ wait[good + 1 :]) / ahead.sum()
    return 1 + binom.pmf(range(length + 1), length, 0.5) @ wait


def test_the_one_plus_one_ea_takes_as_long_as_theory_says():
    assert expected_offspring(100) == pytest.approx(1069, abs=2)
    toolbox = one_max(12)
    toolbox.register("mutate", ops.flip_bits)
    made = [evo.evolve(toolbox, 1, target=12, seed=seed).offspring for seed in range(400)]
    assert np.mean(made) == pytest.approx(expected_offspring(12), abs=3 * np.std(made) / 20)


@pytest.mark.parametrize("size", [1, 2, 3, 21])
def test_any_population_works_even_when_all_are_equal(size):
    toolbox = evo.make_toolbox(evo.Bits(1), maximize=lambda _: 0)
    toolbox.register("select", ops.sigma_scaling)
    result = evo.evolve(toolbox, size, 5, seed=1)
    assert (len(result.population), result.offspring, result.fitness) == (size, 5 * size, 0)


def test_the_history_describes_each_generation():
    seen = []
    result = evo.evolve(one_max(), 10, 6, seed=1, callback=lambda p: seen.append(p.genomes.sum(axis=1)))
    for column, statistic in {"best": np.max, "mean": np.mean, "median": np.median, "worst": np.min}.items():
        assert result.history[column] == pytest.approx(statistic(seen, axis=1))
    assert result.history["generation"].tolist() == [1, 2, 3, 4, 5, 6]
    assert result.best_generation == 1 + result.history["best"].argmax()


def test_records_and_traits_become_columns():
    fitness = evo.vectorized(lambda rows: evo.Scores(rows.sum(axis=1), first=rows[:, 0]))
    toolbox = evo.make_toolbox(evo.Bits(20), maximize=fitness)
    history = evo.evolve(toolbox, 10, 8, seed=1, record=lambda p: {"by_hand": p.genomes[:, 0].mean()}).history
    assert history["first"] == pytest.approx(history["by_hand"])


@pytest.mark.parametrize(
    ("controls", "reason", "generations"),
    [
        ({}, "generations", 100),
        ({"patience": 7}, "patience", 8),
        ({"callback": lambda population: population.generation == 3}, "callback", 3),
        ({"time_limit": 1e-9}, "time_limit", 1),
        ({"generations": 5000, "cxpb": 0, "mutpb": 0}, "converged", 1001),
    ],
)
def test_stop_rules(controls, reason, generations):
    result = evo.evolve(evo.make_toolbox(evo.Bits(9), maximize=lambda _: 1), 4, seed=1, **controls)
    assert (result.stopped_by, len(result.history["best"])) == (reason, generations)


@pytest.mark.parametrize(
    ("stepwise", "whole"),
    [(evo.GA, evo.evolve), (evo.DE, evo.differential_evolution), (evo.CMAES, evo.cma_es)],
)
def test_ask_and_tell_equal_the_whole_run(stepwise, whole):
    space = evo.Reals(-1, 1, 5)
    search = stepwise(evo.make_toolbox(space, minimize=True), 8, generations=12, seed=1)
    while not search.done:
        search.tell([x @ x for x in search.ask()])
    result = whole(evo.make_toolbox(space, minimize=lambda x: x @ x), 8, generations=12, seed=1)
    np.testing.assert_equal(vars(search.result()), vars(result))


def test_a_wrong_tell_loses_nothing():
    search = evo.GA(evo.make_toolbox(evo.Bits(5), maximize=True), 4)
    with pytest.raises(evo.InputError, match="must follow ask"):
        search.tell([1, 2, 3, 4])
    asked = search.ask()
    with pytest.raises(evo.InputError, match="for 4 genomes"):
        search.tell([1, 2, 3])
    search.tell([1, 9, 3, 4])
    assert search.result().best.tolist() == asked[1].tolist()


def test_a_relative_fitness_scores_parents_again_beside_their_children():
    sizes = []

    def lead(rows, rng):
        sizes.append(len(rows))
        return rows.sum(axis=1) - rows.sum(axis=1).mean()

    toolbox = evo.make_toolbox(evo.Bits(10), maximize=evo.relative(lead))
    assert evo.evolve(toolbox, 6, 3, seed=1).best_generation == 3
    assert sizes == [6, 12, 12]
    with pytest.raises(evo.InputError, match="lone individual"):
        toolbox.evaluate(toolbox.individual())


def test_several_objectives_give_the_pareto_front():
    def leading_ones_trailing_zeros(bits):
        return bits.cumprod().sum(), -(1 - bits)[::-1].cumprod().sum()

    toolbox = evo.make_toolbox(evo.Bits(6), maximize=leading_ones_trailing_zeros, weights=(1, -1))
    result = evo.evolve(toolbox, 40, 60, seed=1)
    assert result.front_fitness.tolist() == [[n, n - 6] for n in range(6, -1, -1)]
    assert result.front.sum(axis=1).tolist() == [6, 5, 4, 3, 2, 1, 0]
    assert result.plot(Figure().subplots()).get_title() == "7 solutions on the Pareto front"


def test_an_operator_gets_the_space_and_generation_that_it_declares():
    seen = []

    @evo.mutation
    def fill(genomes, rng, *, space, generation):
        seen.append((space.length, generation))
        genomes[:] = 1

    toolbox = one_max(7)
    toolbox.register("improve", fill)
    result = evo.evolve(toolbox, 40, 3, seed=1)
    assert seen == [(7, 1), (7, 2), (7, 3)]
    assert result.history["worst"].tolist() == [7, 7, 7]
    assert result.plot(Figure().subplots()).get_title() == "Best fitness 7, in generation 1"


@pytest.mark.parametrize(
    ("controls", "message"),
    [
        ({"population": 0}, "population must be a whole number of at least 1"),
        ({"population": 10**12}, "GB of memory"),
        ({"cxpb": 1.5}, "cxpb must be a number from 0 to 1"),
        ({"seed": -1}, "seed must be"),
        ({"target": np.nan}, "target must be a finite number"),
        ({"initial": [[2] * 30]}, "initial: .* neither 0 nor 1"),
        ({"constraints": lambda bits: bits.sum() < 3}, "True or False"),
        ({"record": lambda population: {"best": 1}}, "new columns"),
    ],
)
def test_mistakes_are_named(controls, message):
    with pytest.raises(evo.InputError, match=message):
        evo.evolve(one_max(), **controls)

"""Differential evolution, CMA-ES and annealing."""

import numpy as np
import pytest
from scipy.optimize import rosen

import evo
from evo import operators as ops
from evo.search.cooling import Cooling, calibrate


@pytest.mark.parametrize("search", [evo.differential_evolution, evo.cma_es])
def test_rosenbrocks_valley_is_followed_to_its_end(search):
    toolbox = evo.make_toolbox(evo.Reals(-2, 2, 3), minimize=evo.vectorized(lambda x: rosen(x.T)))
    result = search(toolbox, target=1e-8, generations=3000, seed=1)
    assert result.best == pytest.approx(1, abs=1e-3)


@pytest.mark.parametrize("search", [evo.differential_evolution, evo.cma_es, evo.anneal])
def test_an_optimum_on_a_bound_among_whole_and_fixed_genes(search):
    space = evo.Mixed(x=evo.Reals(0, 1), n=evo.Integers(0, 20), fixed=evo.Reals(2, 2))
    toolbox = evo.make_toolbox(space, maximize=lambda genes: genes["x"] - abs(genes["n"] - 13))
    best = search(toolbox, max_evaluations=3000, seed=1).best
    assert best == pytest.approx({"x": 1, "n": 13, "fixed": 2}, abs=0.01)


def test_cma_es_stops_when_its_steps_vanish():
    toolbox = evo.make_toolbox(evo.Reals(-1, 1, 2), minimize=lambda x: x @ x)
    assert evo.cma_es(toolbox, generations=100_000, seed=1).stopped_by == "converged"


@pytest.mark.parametrize("search", [evo.differential_evolution, evo.cma_es])
def test_arithmetic_on_bits_is_refused(search):
    with pytest.raises(evo.InputError, match="needs Reals"):
        search(evo.make_toolbox(evo.Bits(4), maximize=sum))


def test_chains_at_one_temperature_reach_the_boltzmann_distribution():
    toolbox = evo.make_toolbox(evo.Bits(4), minimize=evo.vectorized(lambda rows: rows.sum(axis=1)))
    toolbox.register("mutate", ops.flip_one_bit)
    result = evo.anneal(toolbox, chains=5000, steps=1, start_temperature=2, final_temperature=2, seed=1)
    assert result.population.mean() == pytest.approx(1 / (1 + np.exp(1 / 2)), abs=0.01)


@pytest.mark.parametrize("scale", [1e-9, 1e9])
def test_annealing_calibrates_itself_to_any_scale(scale):
    corners = np.exp(2j * np.pi * np.arange(14) / 14) * scale
    length = evo.vectorized(
        lambda orders: np.abs(corners[orders] - corners[np.roll(orders, 1, 1)]).sum(axis=1)
    )
    result = evo.anneal(evo.make_toolbox(evo.Permutation(14), minimize=length), chains=2, moves=20, seed=1)
    assert result.stopped_by == "final_temperature"
    assert result.fitness == pytest.approx(28 * np.sin(np.pi / 14) * scale)


@pytest.mark.parametrize(("shape", "expected"), [("geometric", [9, 3, 1]), ("linear", [9, 5, 1])])
def test_the_history_shows_the_schedule(shape, expected):
    options = {"start_temperature": 9, "final_temperature": 1, "cooling": shape, "chains": 2}
    result = evo.anneal(evo.make_toolbox(evo.Bits(9), maximize=sum), steps=3, moves=4, **options)
    assert result.history["temperature"][1:] == pytest.approx(expected)
    assert result.offspring == 2 + 2 * 3 * 4


def test_annealing_stops_after_steps_without_change():
    result = evo.anneal(evo.make_toolbox(evo.Bits(9), maximize=lambda _: 1), chains=1, moves=2, patience=5)
    assert (result.stopped_by, len(result.history["best"])) == ("patience", 6)


def test_calibration_meets_the_acceptance_asked_for(rng):
    costs = rng.normal(size=300)
    assert np.exp(-costs[costs > 0] / calibrate(costs, 0.3)).mean() == pytest.approx(0.3, abs=1e-3)


def test_cooling_by_a_factor_stops_above_its_floor():
    assert Cooling.by_factor(8, 0.5, steps=100, floor=0.9).temperatures() == pytest.approx([8, 4, 2, 1])

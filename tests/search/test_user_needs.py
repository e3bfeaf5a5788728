"""The traps that users of evolutionary libraries keep meeting, one test for each."""

import itertools
import random
import subprocess
import sys
import tracemalloc

import numpy as np
import pytest
from deap import tools

import evo
from evo import operators as ops
from evo.search.slots import SLOTS
from evo.study.catalogue import built_in_operators

SPACES = evo.Bits(12), evo.Reals(-1, 1, 12), evo.Integers(-9, 9, 12), evo.Permutation(12)


def ramp(genome):
    return genome @ np.arange(len(genome))


def logging(function, log):
    def logged(genome):
        log.append((genome.copy(), function(genome)))
        return log[-1][1]

    return logged


def one_max(length=20, **options):
    return evo.make_toolbox(evo.Bits(length), maximize=lambda bits: bits.sum(), **options)


@pytest.mark.parametrize("operator", built_in_operators().values(), ids=repr)
def test_a_seed_repeats_a_run_and_the_callers_random_state_is_untouched(operator):
    slot = next(slot for slot, kind in SLOTS.items() if kind == operator.kind)
    for space in (space for space in SPACES if isinstance(space, operator.spaces)):
        toolbox = evo.make_toolbox(space, maximize=ramp)
        toolbox.register(slot, operator)
        before = random.getstate(), np.random.get_state()[1].tolist()  # noqa: NPY002
        first, again, other = (evo.evolve(toolbox, 11, 5, seed=seed).population for seed in (1, 1, 2))
        assert np.array_equal(first, again)
        assert not np.array_equal(first, other)
        assert before == (random.getstate(), np.random.get_state()[1].tolist())  # noqa: NPY002
        evo.check_operator(operator, space)


def test_a_fitness_that_draws_from_the_global_generators_repeats_too():
    toolbox = evo.make_toolbox(evo.Bits(9), maximize=lambda _: random.random() + np.random.rand())  # noqa: NPY002
    assert evo.evolve(toolbox, 6, 4, seed=3).fitness == evo.evolve(toolbox, 6, 4, seed=3).fitness


def test_ten_generations_and_ten_more_are_twenty(tmp_path):
    evo.evolve(one_max(60), 10, 10, seed=1, checkpoint=tmp_path / "state")
    resumed = evo.evolve(one_max(60), 10, 20, seed=1, checkpoint=tmp_path / "state")
    whole = evo.evolve(one_max(60), 10, 20, seed=1)
    np.testing.assert_equal(vars(resumed), vars(whole))


@pytest.mark.parametrize(("goal", "best"), [("maximize", 5), ("minimize", 1)])
def test_nan_ranks_worst_and_is_counted(goal, best):
    scores = iter([5, np.nan, 1])
    result = evo.evolve(evo.make_toolbox(evo.Bits(4), **{goal: lambda _: next(scores)}), 3, 1)
    assert (result.fitness, result.failures, result.history["mean"][0]) == (best, 1, 3)


def test_nothing_but_nan_is_an_error():
    with pytest.raises(evo.InputError, match="every fitness was NaN"):
        evo.evolve(evo.make_toolbox(evo.Bits(4), maximize=lambda _: np.nan), 4, 3)


def test_an_exception_shows_the_genome_unless_it_is_to_be_caught():
    toolbox = evo.make_toolbox(evo.Bits(3), maximize=lambda bits: 1 / (3 - int(bits.sum())))
    with pytest.raises(ZeroDivisionError) as raised:
        evo.evolve(toolbox, 50, 5, seed=1)
    assert "[1, 1, 1]" in raised.value.__notes__[0]
    with pytest.raises(ZeroDivisionError):
        evo.evolve(toolbox, 50, 5, seed=1, catch=KeyError)
    result = evo.evolve(toolbox, 50, 5, seed=1, catch=ArithmeticError)
    assert result.fitness == 1
    assert result.failures > 0


@pytest.mark.parametrize("form", [float, int, np.float32, np.int8, np.array, lambda x: (x,), lambda x: [x]])
def test_every_form_of_a_number_works(form):
    toolbox = evo.make_toolbox(evo.Bits(5), maximize=lambda bits: form(bits.sum()))
    assert evo.evolve(toolbox, 30, 10, seed=1).fitness == 5


@pytest.mark.parametrize(
    ("function", "message"),
    [
        (lambda _: None, "returned None"),
        (lambda _: "3", "returned '3'"),
        (lambda _: 1j, "expected a real number"),
        (lambda _: (1, 2), "a length of 2, and the toolbox expects 1"),
        (evo.vectorized(lambda rows: rows.sum()), r"shape \(\) for 10 genomes"),
        (evo.vectorized(lambda rows: rows.sum(axis=0)), r"shape \(5,\) for 10 genomes"),
    ],
)
def test_a_wrong_answer_is_named(function, message):
    with pytest.raises(evo.InputError, match=message):
        evo.evolve(evo.make_toolbox(evo.Bits(5), maximize=function), 10, 2)


@pytest.mark.parametrize(
    ("function", "expected"),
    [(lambda b: -b.sum(), -300), (lambda b: (2 * (b - 1) - 1).sum(), -300), (lambda b: b @ b, 300)],
)
def test_arithmetic_on_bits_is_ordinary(function, expected):
    toolbox = evo.make_toolbox(evo.Bits(300), maximize=function)
    assert evo.evolve(toolbox, 1, 1, initial=np.ones(300)).fitness == expected


def test_a_lucky_score_does_not_rule_an_elitist_run():
    noise = evo.noisy(lambda bits, rng: bits.sum() + rng.normal(0, 10))
    results = [evo.evolve(evo.make_toolbox(evo.Bits(20), maximize=noise), 20, 30, seed=s) for s in range(12)]
    # The luckiest of a run's 1,200 scores is about 30 too high.
    assert np.mean([result.fitness - result.best.sum() for result in results]) == pytest.approx(0, abs=3)
    assert np.mean([result.history["mean"][-1] for result in results]) < 20 + 10


@pytest.mark.parametrize("declare", [lambda function: function, evo.vectorized])
def test_a_fitness_that_edits_its_genome_does_no_harm(declare):
    def vandal(genes):
        total = genes.sum(axis=-1)
        genes[:] = 0
        return total

    result = evo.evolve(evo.make_toolbox(evo.Reals(1, 2, 5), maximize=declare(vandal)), 10, 5, seed=1)
    assert result.population.sum(axis=1) == pytest.approx(result.population_fitness)


def parents_picked(select, scores, **goal):
    """The share of a generation that copies each of two kinds of parent, scored as given."""
    toolbox = evo.make_toolbox(evo.Bits(1), **{next(iter(goal)): lambda bit: scores[bit[0]]})
    toolbox.register("select", select)
    toolbox.register("survive", ops.generational)
    result = evo.evolve(toolbox, 200, 2, cxpb=0, mutpb=0, initial=[[0], [1]] * 100, seed=1)
    return np.bincount(result.population.ravel(), minlength=2) / 200


@pytest.mark.parametrize("select", [ops.roulette, tools.selRoulette, tools.selStochasticUniversalSampling])
def test_roulette_favours_the_better_and_always_fills_the_generation(select):
    assert parents_picked(select, (1, 9), minimize=True)[0] > 0.85
    assert parents_picked(select, (1, 9), maximize=True) == pytest.approx([0.1, 0.9], abs=0.07)
    assert parents_picked(select, (-1, -9), maximize=True)[0] > 0.85
    assert parents_picked(select, (0, 0), maximize=True) == pytest.approx([0.5, 0.5], abs=0.12)


@pytest.mark.parametrize("mate", [tools.cxOnePoint, tools.cxTwoPoint])
def test_deaps_slice_swaps_give_complementary_children(mate):
    toolbox = one_max(10)
    toolbox.register("select", ops.everyone)
    toolbox.register("mate", mate)
    toolbox.register("survive", ops.generational)
    children = evo.evolve(toolbox, 2, 2, cxpb=1, mutpb=0, initial=[[0] * 10, [1] * 10], seed=1).population
    assert children.sum(axis=0).tolist() == [1] * 10
    assert 0 < children[0].sum() < 10


@pytest.mark.parametrize(
    ("mutate", "settings"),
    [
        (ops.gaussian, {"sigma": 50, "rate": 1}),
        (ops.polynomial, {"rate": 1}),
        (ops.swap, {}),
        (tools.mutGaussian, {"mu": 0, "sigma": 50, "indpb": 1}),
    ],
)
@pytest.mark.parametrize("kind", [evo.Reals, evo.Integers])
def test_genes_stay_within_bounds_even_where_low_equals_high(mutate, settings, kind):
    space, seen = kind([-1, 4, 10], [1, 4, 20]), []
    toolbox = evo.make_toolbox(space, maximize=logging(ramp, seen))
    toolbox.register("mate", ops.blend, alpha=3)
    toolbox.register("mutate", mutate, **settings)
    evo.evolve(toolbox, 20, 10, seed=1)
    genomes = np.array([genome for genome, _ in seen])
    assert ((space.low <= genomes) & (genomes <= space.high)).all()
    assert genomes.dtype == space.dtype


def test_integers_and_categories_arrive_as_themselves():
    def score(genes):
        return len(range(genes["layers"])) * {"relu": 1, "tanh": 2}[genes["activation"]]

    space = evo.Mixed(layers=evo.Integers(1, 5), activation=["relu", "tanh"])
    assert evo.evolve(evo.make_toolbox(space, maximize=score), 20, 10, seed=1).best == {
        "layers": 5,
        "activation": "tanh",
    }


@pytest.mark.parametrize(
    ("slot", "operator", "message"),
    [
        ("mutate", ops.flip_bits, r"flip_bits does not suit genomes of Permutation\(8\)"),
        ("mate", ops.one_point, r"one_point does not suit genomes of Permutation\(8\)"),
        ("mate", tools.cxOnePoint, r"cxOnePoint .*Permutation\(8\).*the genome \[\d.* each of 0 to 7 once"),
        ("mutate", evo.mutation(lambda genomes, rng: genomes.fill(3)), r"the genome \[3, 3, 3"),
    ],
)
def test_an_operator_that_breaks_a_permutation_is_named(slot, operator, message):
    toolbox = evo.make_toolbox(evo.Permutation(8), maximize=ramp)
    toolbox.register(slot, operator)
    with pytest.raises(evo.InputError, match=message):
        evo.evolve(toolbox, 10, 5, seed=1)


@pytest.mark.parametrize("scale", [1, 1e7, 1e200])
@pytest.mark.parametrize("search", [evo.evolve, evo.differential_evolution, evo.cma_es, evo.anneal])
def test_feasible_wins_at_any_scale(scale, search):
    toolbox = evo.make_toolbox(evo.Reals(0, 1, 2), maximize=lambda x: scale * x.sum())
    result = search(toolbox, constraints=lambda x: 1e-6 * (x.sum() - 0.5), max_evaluations=1000, seed=1)
    assert result.feasible
    assert 0.48 < result.best.sum() <= 0.5


def test_an_impossible_constraint_gives_the_least_violating():
    result = evo.evolve(one_max(8, constraints=lambda bits: bits.sum() + 1), 30, 30, seed=1)
    assert (result.feasible, result.violation, result.best.sum()) == (False, 1, 0)


@pytest.mark.parametrize("budget", [1, 99, 150, 1001])
@pytest.mark.parametrize("search", [evo.evolve, evo.differential_evolution, evo.cma_es, evo.anneal])
def test_calls_are_counted_within_the_budget_and_the_best_is_the_best_ever(budget, search):
    calls = []
    toolbox = evo.make_toolbox(evo.Reals(-1, 1, 6), minimize=logging(lambda x: np.sin(9 * x).sum(), calls))
    toolbox.register("survive", ops.generational)
    result = search(toolbox, max_evaluations=budget, seed=1)
    assert budget / 2 <= result.evaluations == len(calls) <= budget
    best, fitness = min(calls, key=lambda call: call[1])
    assert (result.fitness, result.best.tolist()) == (fitness, best.tolist())


def test_a_child_equal_to_its_parent_costs_nothing():
    result = evo.evolve(one_max(), 10, 5, cxpb=0, mutpb=0)
    assert (result.evaluations, result.offspring) == (10, 50)


@pytest.mark.parametrize(
    ("mistake", "nearest"),
    [
        (lambda: evo.evolve(one_max(), generatons=5), "generations"),
        (lambda: evo.anneal(one_max(), step=5), "steps"),
        (lambda: evo.make_toolbox(evo.Bits(3), maximise=sum), "maximize"),
        (lambda: evolve_with("mutate", ops.flip_bits, rat=0.1), "rate"),
        (lambda: evolve_with("mutate", tools.mutFlipBit, indp=0.1), "indpb"),
        (lambda: evolve_with("mutation", ops.flip_bits), "mutate"),
    ],
)
def test_a_misspelling_is_met_with_the_nearest_name(mistake, nearest):
    with pytest.raises(evo.InputError, match=f"did you mean {nearest}"):
        mistake()


def evolve_with(slot, operator, **settings):
    toolbox = one_max()
    toolbox.register(slot, operator, **settings)
    return evo.evolve(toolbox)


@pytest.mark.parametrize("search", [evo.evolve, evo.differential_evolution, evo.cma_es, evo.anneal])
def test_a_known_solution_joins_the_first_population(search):
    needle = evo.make_toolbox(evo.Reals(0, 1, 3), maximize=lambda x: x.tolist() == [0.1, 0.2, 0.3])
    result = search(needle, initial=[0.1, 0.2, 0.3], generations=3, seed=1)
    assert (result.fitness, result.best_generation) == (1, 1)


def test_a_run_stops_at_its_target_and_can_be_watched(capsys):
    watched = []
    result = evo.evolve(one_max(), 20, target=20, progress=lambda p: watched.append(p.generation), seed=1)
    assert (result.stopped_by, result.fitness) == ("target", 20)
    assert watched == list(range(1, result.best_generation + 1))
    evo.evolve(one_max(), 20, target=20, progress=True, seed=1)
    assert "best 20" in capsys.readouterr().err


def test_workers_take_lambdas_from_a_main_module_without_a_guard():
    program = """
import multiprocessing, random, evo
multiprocessing.set_start_method("spawn")
offset = 3
for fitness in (
    lambda bits: bits.sum() + offset + random.random(),
    evo.noisy(lambda bits, rng: bits.sum() + rng.random()),
    evo.vectorized(lambda rows: rows.sum(axis=1) + offset),
):
    toolbox = evo.make_toolbox(evo.Bits(30), maximize=fitness)
    serial, shared = (evo.evolve(toolbox, 11, 5, seed=1, workers=count) for count in (1, 2))
    print(serial.fitness == shared.fitness and (serial.population == shared.population).all())
"""
    ran = subprocess.run([sys.executable, "-c", program], capture_output=True, text=True, check=True)
    assert ran.stdout.split() == ["True"] * 3


def test_history_costs_a_few_numbers_a_generation():
    toolbox, peaks = evo.make_toolbox(evo.Bits(100), maximize=evo.vectorized(lambda rows: rows[:, 0])), []
    for generations in (2, 200, 1200):
        tracemalloc.start()
        evo.evolve(toolbox, 50, generations, seed=1)
        peaks.append(tracemalloc.get_traced_memory()[1])
        tracemalloc.stop()
    *_, (short, long) = itertools.pairwise(peaks)
    assert (long - short) / 1000 < 200


def test_a_lucky_sample_does_not_meet_a_target():
    toolbox = evo.make_toolbox(
        evo.Bits(20), maximize=evo.noisy(lambda bits, rng: bits.sum() + rng.normal(0, 10))
    )
    assert evo.evolve(toolbox, 30, 20, target=35, seed=1).stopped_by == "generations"
    assert evo.evolve(toolbox, 30, 200, target=15, seed=1).stopped_by == "target"


def test_constraints_that_raise_show_the_genome_or_are_caught():
    toolbox = evo.make_toolbox(evo.Bits(8), maximize=sum, constraints=lambda bits: -1 // int(1 - bits[0]))
    with pytest.raises(ZeroDivisionError) as raised:
        evo.evolve(toolbox, seed=1)
    assert "genome [1, " in raised.value.__notes__[0]
    assert evo.evolve(toolbox, 30, 30, catch=ZeroDivisionError, seed=1).best.tolist() == [0] + [1] * 7


def test_the_front_of_named_genes_has_a_solution_for_each_point():
    space = evo.Mixed({"the x": evo.Integers(0, 5)}, kind=["a"])
    toolbox = evo.make_toolbox(space, minimize=lambda genes: (genes["the x"], -genes["the x"]), objectives=2)
    assert evo.evolve(toolbox, 30, 10, seed=1).front == [{"the x": x, "kind": "a"} for x in range(6)]

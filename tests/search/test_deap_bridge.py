"""DEAP's operators in our loop, ours in DEAP's loops, and plain DEAP toolboxes."""

import array
import functools
import operator
import random

import numpy as np
import pytest
from deap import algorithms, base, creator, gp, tools

import evo
from evo import operators as ops
from evo.search.slots import SLOTS
from evo.study.catalogue import built_in_operators

BITS, REALS, INTEGERS, ORDERS = evo.Bits(16), evo.Reals(0, 1, 16), evo.Integers(0, 9, 16), evo.Permutation(16)
BOUNDED = {"eta": 10, "low": 0, "up": 1}

STOCK = [
    (BITS, "mate", tools.cxOnePoint, {}),
    (BITS, "mate", tools.cxTwoPoint, {}),
    (BITS, "mate", tools.cxUniform, {"indpb": 0.5}),
    (ORDERS, "mate", tools.cxOrdered, {}),
    (ORDERS, "mate", tools.cxPartialyMatched, {}),
    (ORDERS, "mate", tools.cxUniformPartialyMatched, {"indpb": 0.3}),
    (REALS, "mate", tools.cxBlend, {"alpha": 0.5}),
    (REALS, "mate", tools.cxSimulatedBinary, {"eta": 2}),
    (REALS, "mate", tools.cxSimulatedBinaryBounded, BOUNDED),
    (BITS, "mutate", tools.mutFlipBit, {"indpb": 0.1}),
    (REALS, "mutate", tools.mutGaussian, {"mu": 0, "sigma": 0.3, "indpb": 0.2}),
    (REALS, "mutate", tools.mutPolynomialBounded, BOUNDED | {"indpb": 0.2}),
    (INTEGERS, "mutate", tools.mutUniformInt, {"low": 0, "up": 9, "indpb": 0.1}),
    (ORDERS, "mutate", tools.mutShuffleIndexes, {"indpb": 0.1}),
    (ORDERS, "mutate", tools.mutInversion, {}),
    (BITS, "select", tools.selTournament, {"tournsize": 3}),
    (BITS, "select", tools.selRoulette, {}),
    (BITS, "select", tools.selStochasticUniversalSampling, {}),
    (BITS, "select", tools.selLexicase, {}),
    (BITS, "select", tools.selEpsilonLexicase, {"epsilon": 1}),
    (BITS, "select", tools.selAutomaticEpsilonLexicase, {}),
    (BITS, "select", tools.selTournamentDCD, {}),
    (
        BITS,
        "select",
        tools.selDoubleTournament,
        {"fitness_size": 3, "parsimony_size": 1.4, "fitness_first": True},
    ),
    (BITS, "survive", tools.selBest, {}),
    (BITS, "survive", tools.selNSGA2, {}),
    (BITS, "survive", tools.selSPEA2, {}),
]


def ramp(genome):
    return genome @ np.arange(len(genome))


@pytest.mark.parametrize(("space", "slot", "function", "settings"), STOCK, ids=[s[2].__name__ for s in STOCK])
def test_a_stock_operator_alone_makes_progress(space, slot, function, settings):
    toolbox = evo.make_toolbox(space, maximize=ramp)
    toolbox.register("select", ops.everyone)
    toolbox.register("survive", ops.generational if slot == "select" else ops.elitist)
    toolbox.register(slot, function, **settings)
    chances = {"cxpb": float(slot != "mutate"), "mutpb": float(slot == "mutate")}
    result, again = (evo.evolve(toolbox, 40, 12, seed=1, **chances) for _ in range(2))
    assert result.history["mean"][-1] > 1.08 * result.history["mean"][0]
    assert result.population_fitness == pytest.approx([ramp(genome) for genome in result.population])
    assert np.array_equal(result.population, again.population)


def test_nsga3_spreads_a_front():
    toolbox = evo.make_toolbox(REALS, minimize=lambda x: (x[0], 1 - x[0] + x[1]), objectives=2)
    toolbox.register("survive", tools.selNSGA3, ref_points=tools.uniform_reference_points(2, 11))
    front = evo.evolve(toolbox, 24, 40, seed=1).front_fitness
    assert np.ptp(front[:, 0]) > 0.8
    assert np.median(front.sum(axis=1)) < 1.05


@pytest.mark.parametrize("survival", [tools.selBest, tools.selNSGA2, tools.selSPEA2, ops.elitist])
def test_survival_is_refused_as_selection(survival):
    toolbox = evo.make_toolbox(BITS, maximize=ramp)
    toolbox.register("select", survival)
    with pytest.raises(evo.InputError, match="'survive'"):
        evo.evolve(toolbox)


@pytest.mark.parametrize("ours", built_in_operators().values(), ids=repr)
def test_ours_run_in_deaps_loops_under_its_seed(ours):
    space = next(space for space in (BITS, REALS, ORDERS) if isinstance(space, ours.spaces))
    toolbox = evo.make_toolbox(space, maximize=ramp)
    slot = next(slot for slot, kind in SLOTS.items() if kind == ours.kind)
    toolbox.register("select" if slot == "survive" else slot, ours)

    def run(loop, *settings):
        random.seed(1)
        population = toolbox.population(n=30)
        start = np.mean([toolbox.evaluate(individual) for individual in population])
        loop(population, toolbox, *settings, 10, verbose=False)
        assert [i.fitness.values[0] for i in population] == pytest.approx(
            list(map(ramp, space.encode(population)))
        )
        return population, np.mean([individual.fitness.values for individual in population]) / start

    loops = [(algorithms.eaMuPlusLambda, 30, 40, 0.5, 0.4), (algorithms.eaSimple, 0.7, 0.3)]
    for loop in loops[:1] if slot == "survive" else loops:
        population, gain = run(*loop)
        assert population == run(*loop)[0]
        assert gain > 1.03 or ours is ops.everyone


def test_constraints_hold_in_deaps_loop():
    toolbox = evo.make_toolbox(BITS, maximize=ramp, constraints=lambda bits: bits.sum() - 3)
    toolbox.register("select", tools.selBest)
    random.seed(1)
    population, _ = algorithms.eaMuPlusLambda(
        toolbox.population(n=30), toolbox, 30, 60, 0.5, 0.5, 40, verbose=False
    )
    assert population[0] == [0] * 13 + [1] * 3


def test_a_decorator_on_our_operator_is_not_skipped():
    def clearing_first_gene(mutate):
        @functools.wraps(mutate)
        def wrapper(individual):
            (mutant,) = mutate(individual)
            mutant[0] = 0
            return (mutant,)

        return wrapper

    toolbox = evo.make_toolbox(BITS, maximize=lambda bits: bits.sum())
    toolbox.register("survive", ops.generational)
    toolbox.decorate("mutate", clearing_first_gene)
    assert not evo.evolve(toolbox, 20, 10, seed=1).population[:, 0].any()


def individual_class(container, weights=(1.0,), **attributes):
    """A class from `creator`, which is left as it was found."""
    creator.create("TestFitness", base.Fitness, weights=weights)
    creator.create("TestIndividual", container, fitness=creator.TestFitness, **attributes)
    made = creator.TestIndividual
    del creator.TestFitness, creator.TestIndividual
    return made


def plain_toolbox(kind, genes, evaluate, mate=tools.cxTwoPoint, mutate=None):
    toolbox = base.Toolbox()
    toolbox.register("individual", tools.initIterate, kind, genes)
    toolbox.register("population", tools.initRepeat, list, toolbox.individual)
    toolbox.register("evaluate", evaluate)
    toolbox.register("select", tools.selTournament, tournsize=3)
    toolbox.register("mate", mate)
    toolbox.register("mutate", mutate or functools.partial(tools.mutFlipBit, indpb=0.05))
    return toolbox


def random_bits():
    return random.choices((0, 1), k=30)


def run_plain(toolbox, **controls):
    return evo.evolve(toolbox, 60, **{"cxpb": 0.6, "mutpb": 0.3, "seed": 1} | controls)


@pytest.mark.parametrize(
    ("container", "more"), [(list, {}), (np.ndarray, {}), (array.array, {"typecode": "b"})]
)
def test_a_plain_toolbox_runs_unchanged(container, more):
    kind = individual_class(container, **more)
    toolbox = plain_toolbox(kind, random_bits, lambda bits: (sum(bits),))
    result = run_plain(toolbox, target=30, generations=200)
    assert (result.stopped_by, type(result.best), list(result.best)) == ("target", kind, [1] * 30)
    assert all(individual.fitness.values == (sum(individual),) for individual in result.population)
    assert result.evaluations == run_plain(toolbox, target=30, generations=200).evaluations


def test_slice_swaps_lose_no_genes_of_numpy_individuals():
    kind = individual_class(np.ndarray)
    toolbox = plain_toolbox(kind, random_bits, lambda bits: (0,))
    toolbox.register("select", ops.everyone)
    parents = [kind([0] * 30), kind([1] * 30)]
    children = evo.evolve(toolbox, 2, 2, cxpb=1, mutpb=0, initial=parents).population
    assert (children[0] + children[1]).tolist() == [1] * 30
    assert 0 < sum(children[0]) < 30


def test_sets_with_two_objectives():
    def mate(first, second):
        shared = set(first)
        first &= second
        second |= shared
        return first, second

    def mutate(items):
        items ^= {random.randrange(6)}
        return (items,)

    kind = individual_class(set, weights=(-1.0, 1.0))
    toolbox = plain_toolbox(
        kind, lambda: [random.randrange(6)], lambda s: (len(s), sum(s) + len(s)), mate, mutate
    )
    toolbox.register("select", tools.selRandom)
    toolbox.register("survive", tools.selNSGA2)
    assert list(run_plain(toolbox, generations=150).front) == [set(range(6 - size, 6)) for size in range(7)]


def test_genetic_programming_with_a_height_limit():
    primitives = gp.PrimitiveSet("main", 1)
    for function in (operator.add, operator.sub, operator.mul):
        primitives.addPrimitive(function, 2)

    def error(tree):
        program = gp.compile(tree, primitives)
        return (sum(abs(program(x) - x**3 - x) for x in range(-3, 4)),)

    grow = functools.partial(gp.genHalfAndHalf, min_=1, max_=2)
    mutate = functools.partial(gp.mutUniform, expr=grow, pset=primitives)
    kind = individual_class(gp.PrimitiveTree, weights=(-1.0,))
    toolbox = plain_toolbox(kind, lambda: grow(primitives), error, gp.cxOnePoint, mutate)
    for slot in ("mate", "mutate"):
        toolbox.decorate(slot, gp.staticLimit(operator.attrgetter("height"), 4))
    result = run_plain(toolbox, target=0, generations=100)
    assert gp.compile(result.best, primitives)(10) == 1010
    assert max(tree.height for tree in result.population) <= 4


def test_delta_penalty():
    toolbox = plain_toolbox(individual_class(list), random_bits, lambda bits: (sum(bits),))
    toolbox.decorate("evaluate", tools.DeltaPenalty(lambda bits: sum(bits) <= 17, -1))
    assert sum(run_plain(toolbox, generations=20).best) == 17


def test_an_individuals_own_attributes_are_cloned_with_it():
    kind = individual_class(array.array, (-1.0,), typecode="d", strategy=None)

    def with_strategy():
        individual = kind(random.uniform(-3, 3) for _ in range(4))
        individual.strategy = array.array("d", [1] * 4)
        return individual

    mutate = functools.partial(tools.mutESLogNormal, c=1, indpb=0.5)
    toolbox = plain_toolbox(kind, list, lambda x: (np.dot(x, x),), tools.cxESTwoPoint, mutate)
    toolbox.register("population", tools.initRepeat, list, with_strategy)
    result = run_plain(toolbox, generations=40, mutpb=1)
    assert result.fitness < 0.01
    assert len({id(individual.strategy) for individual in result.population}) == 60


def test_our_operators_keep_the_types_of_a_plain_toolboxs_genes():
    kind = individual_class(list)
    toolbox = plain_toolbox(
        kind, lambda: random.sample("abcde", 5), lambda w: (w == [*"edcba"],), mutate=ops.swap
    )
    assert run_plain(toolbox, cxpb=0, mutpb=1, target=1).best == [*"edcba"]


def test_what_a_plain_toolbox_cannot_do(tmp_path):
    toolbox = plain_toolbox(individual_class(list), random_bits, lambda bits: (sum(bits),))
    with pytest.raises(evo.InputError, match="needs cxpb= and mutpb="):
        evo.evolve(toolbox)
    with pytest.raises(evo.InputError, match="would need pickle"):
        run_plain(toolbox, checkpoint=tmp_path / "state")


@pytest.mark.parametrize("is_registered", [True, False])
def test_evaluate_and_its_penalty_see_decoded_genomes(is_registered):
    def closeness(x):
        return -abs(x.sum() - 7)

    toolbox = evo.make_toolbox(evo.BinaryReals(0, 10, 1, gray=True), maximize=is_registered or closeness)
    if is_registered:
        toolbox.register("evaluate", closeness)
    assert evo.evolve(toolbox, 30, 30, seed=1).best == pytest.approx(7, abs=0.01)
    toolbox.decorate("evaluate", tools.DeltaPenalty(lambda x: x[0] < 5, -100))
    assert 4.99 < evo.evolve(toolbox, 30, 30, seed=1).best[0] < 5


@pytest.mark.parametrize("passed_on", [lambda genome: genome, tuple])
def test_a_decorator_may_pass_a_decoded_genome_on_to_a_vectorized_function(passed_on):
    toolbox = evo.make_toolbox(evo.RandomKeys(6), maximize=evo.vectorized(lambda rows: rows @ np.arange(6)))
    toolbox.decorate("evaluate", lambda evaluate: lambda genome: evaluate(passed_on(genome)))
    result = evo.evolve(toolbox, 30, 40, seed=1)
    assert (result.best.tolist(), result.fitness) == ([0, 1, 2, 3, 4, 5], 55)


def test_deaps_traps_are_guarded_behind_a_decorator_that_hides_the_name():
    toolbox = plain_toolbox(individual_class(np.ndarray), random_bits, lambda bits: (bits.sum(),))
    toolbox.decorate("mate", tools.History().decorator)
    toolbox.register("select", lambda individuals, count: individuals)
    # With no selection or mutation, crossover only moves the ones about.
    assert np.ptp(run_plain(toolbox, generations=10, mutpb=0).history["mean"]) == 0

    toolbox = evo.make_toolbox(BITS, minimize=sum)
    toolbox.register("survive", ops.generational)
    toolbox.register("select", tools.selRoulette)
    toolbox.decorate("select", lambda select: lambda *arguments: select(*arguments))
    assert evo.evolve(toolbox, 100, 20, seed=1).history["mean"][-1] < 6


def test_a_callback_cannot_harm_plain_individuals():
    def scribble(population):
        for individual in population.genomes:
            individual[:] = [0] * 30

    toolbox = plain_toolbox(individual_class(list), random_bits, lambda bits: (sum(bits),))
    assert run_plain(toolbox, generations=5, callback=scribble).best == run_plain(toolbox, generations=5).best


@pytest.mark.parametrize("weights", [1, -1, (-1.0,)])
def test_minimize_minimizes_whichever_way_its_weight_is_signed(weights):
    assert evo.evolve(evo.make_toolbox(BITS, minimize=sum, weights=weights), 30, 30, seed=1).fitness == 0


def test_mixed_weights_under_minimize_are_ambiguous():
    with pytest.raises(evo.InputError, match="both signs"):
        evo.make_toolbox(BITS, minimize=sum, weights=(1, -1))

import random

import numpy as np
import pytest
from deap import tools

import evo


@evo.mutation
def unseeded(genomes, rng):
    genomes[:, random.randrange(genomes.shape[1])] ^= 1


@evo.mutation
def not_in_place(genomes, rng):
    return 1 - genomes


@evo.mutation(on=evo.Permutation)
def duplicating(genomes, rng):
    genomes[:, 0] = genomes[:, 1]


@evo.selection
def one_short(merit, count, rng):
    return np.arange(count - 1)


@evo.survival
def out_of_range(parent_merit, child_merit, rng):
    return np.arange(len(parent_merit)) - 1


@pytest.mark.parametrize(
    ("operator", "message"),
    [
        (unseeded, "two answers for one seed"),
        (not_in_place, "change them in place"),
        (duplicating, "each of 0 to 11 once"),
        (one_short, "expected 4 indices"),
        (out_of_range, "outside 0 to 7"),
        (tools.cxOnePoint, "name its kind"),
    ],
)
def test_each_fault_is_named_with_its_operator(operator, message):
    with pytest.raises(evo.InputError, match=f"{operator.__name__}.*{message}"):
        evo.check_operator(operator)


def test_a_deap_operator_is_judged_on_the_space_given():
    evo.check_operator(tools.cxOnePoint, evo.Bits(8), kind="crossover")
    with pytest.raises(evo.InputError, match="cxOnePoint"):
        evo.check_operator(tools.cxOnePoint, evo.Permutation(8), kind="crossover")

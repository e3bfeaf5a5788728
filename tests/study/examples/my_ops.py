"""One mutation in each style."""

import random

import evo


@evo.mutation(on=evo.Bits)
def fill(genomes, rng, *, bit=1):
    genomes[:] = bit


def set_one(individual):
    individual[random.randrange(len(individual))] = 1
    return (individual,)

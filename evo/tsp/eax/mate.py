"""Edge assembly as the `mate` of any toolbox of permutations."""

import os
from functools import lru_cache

import numpy as np
from numpy.random import Generator
from numpy.typing import ArrayLike

from evo.errors import InputError, check_count
from evo.genomes import Genomes, Permutation
from evo.operators.base import crossover
from evo.text import read_bytes
from evo.tsp.eax.links import to_links, to_tour
from evo.tsp.eax.population import new_population
from evo.tsp.eax.run import Breeder
from evo.tsp.files import read_instance
from evo.tsp.graph import split_tour, unsplit_tour
from evo.tsp.instance import Instance, as_instance
from evo.tsp.problem import reduce

# An instance keeps its neighbour lists from one generation to the next.
_problem_of = lru_cache(maxsize=1)(reduce)


@lru_cache(maxsize=1)
def _instance_in(path: str, content: bytes) -> Instance:
    """The file's instance, parsed again only if its `content` has changed."""
    return read_instance(path)


@crossover(on=Permutation)
def edge_assembly(
    first: Genomes, second: Genomes, rng: Generator, *, instance: Instance | ArrayLike, children: int = 30
) -> None:
    """Shorten each route with a few edges of the other (EAX); `instance` may also be points or a file.

    Each parent gives way to the best of its `children`, or stays if all are longer. The best gains most
    for the diversity that it costs among all the rows.
    """
    brood = check_count("children", children, most=2**31)
    if isinstance(instance, str | os.PathLike):
        instance = _instance_in(str(instance), read_bytes(str(instance)))
    problem = _problem_of(as_instance(instance))
    if first.shape != second.shape:
        raise InputError(f"the parents must have one shape, not {first.shape} and {second.shape}")
    tours, symmetric = problem.to_tours(np.concatenate([first, second])), problem.closed_metric.symmetric
    if problem.size < 3 or not len(tours):
        return
    graph = problem.undirected_graph
    rings = tours if symmetric else map(split_tour, tours)
    population = new_population(graph, np.array([to_links(ring) for ring in rings]))
    rows = np.arange(len(tours))
    parents = np.column_stack([rows, np.roll(rows, len(first))])
    Breeder(graph, len(rows), rng).advance(population, parents, brood, block2=False)
    heirs = [to_tour(links) if symmetric else unsplit_tour(to_tour(links)) for links in population.links]
    first[:], second[:] = np.split(problem.to_orders(heirs), 2)

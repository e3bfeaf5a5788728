"""Track a schema under the textbook GA, against the schema theorem's bound.

If m strings match the schema, with mean fitness f_H against the population's f̄, the next generation is
expected to hold at least m·(f_H/f̄)·(1 − pc·δ/(L−1))·(1 − pm)^order of them, where δ is the distance between
its outermost fixed bits and L the length of a string. The bound is on the average, so single runs cross it.
"""

from __future__ import annotations

from dataclasses import dataclass
from functools import cached_property
from typing import Any, Literal

import numpy as np

import evo
from evo.errors import check_chance, check_count


@dataclass(frozen=True)
class Parameters(evo.GAParameters):
    generations: int = 30
    cxpb: float = 0.7
    schema: str = "1**0*"
    """The pattern of 0, 1 and *. Stars are added up to --bits."""
    pm: float = 0.01
    """The chance that a bit flips."""
    bits: int = 22
    """The length of a string, unless the schema is longer."""
    fitness: Literal["wave", "ones"] = "wave"
    """x + |sin 32x|, as in function_max, or the number of ones."""

    def __post_init__(self) -> None:
        super().__post_init__()
        check_chance("--pm", self.pm)
        check_count("--generations", self.generations, least=2)

    @cached_property
    def pattern(self) -> evo.problems.Schema:
        return evo.problems.Schema(self.schema, check_count("--bits", self.bits, most=100_000))


RUNS = 100
MEASURE = evo.Measure("final_instances", curve="instances")


def replicate(parameters: Parameters, rng: np.random.Generator) -> evo.Outcome:
    schema, pc, pm = parameters.pattern, parameters.cxpb, parameters.pm
    if parameters.fitness == "wave":
        space: evo.Bits = evo.problems.wave_space(schema.length)
        fitness = evo.vectorized(evo.problems.wave)
    else:
        space, fitness = evo.Bits(schema.length), evo.vectorized(lambda bits: bits.sum(axis=1))

    def track(population: evo.Population) -> dict[str, float]:
        bound = schema.bound(population.genomes, population.fitness[:, 0], pc, pm)
        return {"instances": schema.matches(population.genomes).sum(), "bound_on_next": bound}

    result = parameters.evolve(evo.problems.textbook_toolbox(space, fitness, pc, pm), rng, record=track)
    return evo.Outcome({"final_instances": result.history["instances"][-1]}, history=result.history)


def report(parameters: Parameters, outcomes: evo.Outcomes) -> evo.Report:
    schema = parameters.pattern
    counts, bounds = outcomes.curves("instances"), outcomes.curves("bound_on_next")[:, :-1]
    surplus = counts[:, 1:] - bounds
    above = np.count_nonzero(surplus.mean(axis=0) >= 0)
    held = f"The mean count is at or above the bound in {above} of {bounds.shape[1]} generations"
    first, last = counts[:, [0, -1]].mean(axis=0)
    findings = [
        f"{held}, by {surplus.mean():+.2f} strings on average.",
        f"The schema {schema.pattern} (order {schema.order}, defining length {schema.defining_length}) goes"
        f" from {first:.1f} instances to {last:.1f}, of {parameters.population}.",
    ]
    if any(getattr(parameters, s) is not None for s in ("select", "mate", "mutate", "survive", "mutpb")):
        findings.append("The bound is that of the textbook's operators, and need not hold for those given.")

    def draw(axes: Any) -> None:
        generations = np.arange(counts.shape[1]) + 1
        evo.plotting.draw_runs(axes, generations, counts)
        label = "the theorem's bound, from the generation before"
        axes.plot(
            generations[1:], bounds.mean(axis=0), "--", color=evo.plotting.RED, linewidth=2, label=label
        )
        axes.set(xlabel="generation", ylabel="strings that match the schema")

    summary = {"schema": schema.pattern, "order": schema.order, "defining_length": schema.defining_length}
    return evo.Report(
        title="The schema theorem",
        findings=findings,
        summary=summary | {"mean_count": counts.mean(axis=0), "mean_bound": [None, *bounds.mean(axis=0)]},
        charts=[evo.Chart("schema", held, draw)],
    )

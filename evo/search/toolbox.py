"""A DEAP toolbox for a space and a fitness function, filled with good defaults."""

from collections.abc import Callable
from functools import partial
from typing import Any, Literal

import numpy as np
from deap.base import Toolbox

from evo import operators
from evo.errors import InputError, check_count, check_number, refuse_unknown
from evo.genomes import Bits, Box, Integers, Mixed, Permutation, Reals, Space
from evo.operators.deap_calls import deap_generator
from evo.randomness import globals_restored
from evo.search.individuals import Individual
from evo.search.objective import Objective

Goal = Callable[..., Any] | Literal[True] | None


class Evaluate(Objective):
    """The `evaluate` slot: it takes a genome, stored or decoded, and always answers with a tuple."""

    def __init__(self, function: Callable[..., Any], space: Space) -> None:
        super().__init__(function)
        self.space = space

    def __call__(self, *arguments: Any, **keywords: Any) -> Any:
        return self.score_alone(arguments[0], self.space, **keywords)


def make_toolbox(
    space: Space,
    *,
    maximize: Goal = None,
    minimize: Goal = None,
    objectives: int | None = None,
    weights: tuple[float, ...] | None = None,
    constraints: Callable[..., Any] | None = None,
    **unknown: Any,
) -> Toolbox:
    """A `deap.base.Toolbox` that will `maximize` or `minimize` a function of genomes from `space`.

    A function that returns several values needs `objectives=`, their number, or DEAP's `weights=`: under
    `maximize`, -1 minimises that objective. `constraints` is a function whose values are ≤ 0 when satisfied.
    For ask and tell, which need no function, say `maximize=True` or `minimize=True`.
    """
    refuse_unknown(unknown, ["maximize", "minimize", "objectives", "weights", "constraints"])
    if not isinstance(space, Space):
        raise InputError(f"the first argument must be a space, such as evo.Bits(100), not {space!r}")
    if (maximize is None) == (minimize is None):
        raise InputError("give the fitness function as either maximize= or minimize=")
    goal = maximize if minimize is None else minimize
    weights = _signed(weights, objectives, is_minimized=minimize is not None)

    toolbox = Toolbox()
    toolbox.space, toolbox.constraints = space, constraints
    toolbox.register("individual", new_individual, toolbox, weights)
    toolbox.register("population", new_population, toolbox)
    if goal is not True and goal is not None:
        toolbox.register("evaluate", Evaluate(goal, space))
    _register_choices(toolbox, space, len(weights), is_noisy=isinstance(goal, Objective) and goal.noisy)
    _register_variation(toolbox, space)
    return toolbox


def _signed(weights: Any, objectives: int | None, *, is_minimized: bool) -> tuple[float, ...]:
    """Weights as DEAP means them: positive to maximise, negative to minimise."""
    if weights is None:
        weights = (1.0,) * check_count("objectives", 1 if objectives is None else objectives)
    given = [check_number("a weight", weight) for weight in np.ravel(np.array(weights, dtype=object))]
    if objectives not in (None, len(given)):
        raise InputError(f"there are {objectives} objectives but {len(given)} weights")
    if is_minimized and min(given, default=0) < 0 < max(given):
        raise InputError("for weights of both signs, give the function as maximize=; -1 then minimises")
    return tuple(-abs(weight) if is_minimized else weight for weight in given)


def _register_choices(toolbox: Toolbox, space: Space, objectives: int, *, is_noisy: bool) -> None:
    # Fronts and bits lose their variety fastest, so they get the gentler tournaments.
    size = 2 if objectives > 1 else 3 if isinstance(space, Bits) else 4
    toolbox.register("select", operators.tournament, size=size)
    if objectives > 1:
        toolbox.register("survive", operators.nsga2)
    elif is_noisy or isinstance(space, Reals | Permutation):
        # Copies do these genomes no harm. Under noise or co-evolution, how common a genome is matters.
        toolbox.register("survive", operators.elitist)
    else:
        toolbox.register("survive", operators.distinct_elitist)


def _register_variation(toolbox: Toolbox, space: Space) -> None:
    toolbox.cxpb, toolbox.mutpb = 0.9, 1.0
    if isinstance(space, Bits):
        mate, mutate = operators.uniform, operators.flip_bits
    elif isinstance(space, Permutation):
        mate, mutate = operators.order, operators.inversion
    elif isinstance(space, Integers) and space.span.max() < 10:
        mate, mutate = operators.uniform, operators.random_reset
    elif isinstance(space, Mixed):
        mate, mutate = operators.uniform, operators.polynomial
    elif isinstance(space, Box):
        mate, mutate = operators.sbx, operators.polynomial
    else:
        return
    toolbox.register("mate", mate)
    toolbox.register("mutate", mutate)


def new_individual(toolbox: Toolbox, weights: tuple[float, ...]) -> Individual:
    """One random individual, for DEAP's loops."""
    genes = toolbox.space.sample(1, deap_generator())[0].tolist()
    return Individual(genes, toolbox.space, weights, toolbox.constraints)


def new_population(toolbox: Toolbox, n: int) -> list[Any]:
    """`n` random individuals, for DEAP's loops."""
    return [toolbox.individual() for _ in range(n)]


def weights_of(toolbox: Toolbox) -> tuple[float, ...]:
    """The weights on `individual().fitness`: positive to maximise, negative to minimise."""
    if not hasattr(toolbox, "individual") and not hasattr(toolbox, "population"):
        raise InputError(f"expected a toolbox with 'individual' or 'population', not {toolbox!r}")
    maker, arguments, _ = unwrap(getattr(toolbox, "individual", list))
    if maker is new_individual:
        weights = arguments[1]
    else:
        with globals_restored():
            sample = toolbox.individual() if hasattr(toolbox, "individual") else toolbox.population(n=1)[0]
        if not hasattr(sample, "fitness"):
            raise InputError("the toolbox's individuals have no fitness, so their direction is unknown")
        weights = sample.fitness.weights
    if not len(weights) or not all(check_number("a weight", weight) for weight in weights):
        raise InputError(f"each objective needs a weight above or below 0, not {weights}")
    return tuple(weights)


def unwrap(slot: Any) -> tuple[Any, tuple[Any, ...], dict[str, Any]]:
    """The innermost function of a toolbox slot, with the arguments registered for it.

    Its type says whether it is ours. An attribute would not: `toolbox.decorate` copies attributes to the
    user's wrapper, and the wrapper would be skipped.
    """
    arguments: tuple[Any, ...] = ()
    settings: dict[str, Any] = {}
    while isinstance(slot, partial):
        slot, arguments, settings = slot.func, slot.args + arguments, slot.keywords | settings
    return slot, arguments, settings

"""A test that a user's operator keeps the contract."""

import functools
import itertools
from collections.abc import Callable
from typing import Any

import numpy as np
from deap.base import Toolbox
from numpy.typing import NDArray

from evo.errors import InputError, refuse_unknown
from evo.genomes import Bits, Permutation, Reals, Space
from evo.operators.base import Kind, Operator
from evo.randomness import globals_restored, seed_globals
from evo.search.population import Population
from evo.search.slots import SLOTS, Choice, Variation
from evo.search.storage import Rows
from evo.search.toolbox import unwrap

_SIZES = (4, 7, 40)
_SEEDS = range(6)


def check_operator(
    operator: Callable[..., Any], space: Space | None = None, *, kind: Kind | None = None, **settings: Any
) -> None:
    """Raise an InputError unless `operator`, with these `settings`, is sound on genomes of `space`.

    It is tried on populations of several sizes. It must give valid genomes or indices, of the right shape,
    and the same ones for the same seed. A DEAP-style function needs its `kind` to be named.
    """
    inner = unwrap(operator)[0]
    name = getattr(inner, "__name__", type(inner).__name__)
    kind = inner.kind if isinstance(inner, Operator) else kind
    if kind is None:
        raise InputError(f"{name} has no decorator of evo's, so name its kind, as in kind='mutation'")
    refuse_unknown([kind], list(SLOTS.values()), "kind of operator")
    slot = next(slot for slot, its_kind in SLOTS.items() if its_kind == kind)
    toolbox = Toolbox()
    toolbox.space = space or _suitable_space(inner)
    toolbox.register(slot, _with_stirred_globals(inner), **unwrap(operator)[2] | settings)
    is_choice = slot in ("select", "survive")
    with globals_restored():
        for size, seed in itertools.product(_SIZES if is_choice else (1, *_SIZES), _SEEDS):
            first, second = ((_choose if is_choice else _vary)(toolbox, slot, size, seed) for _ in range(2))
            if not np.array_equal(first, second):
                raise InputError(f"{name} gave two answers for one seed; it must draw only from its rng")


def _suitable_space(operator: object) -> Space:
    suits = operator.spaces if isinstance(operator, Operator) else (Space,)
    for space in (Bits(12), Reals(-1, 1, 12), Permutation(12)):
        if isinstance(space, suits):
            return space
    raise InputError("name the space on which to check the operator")


def _with_stirred_globals(operator: Any) -> Any:
    """A search seeds the global generators, which hides an operator's use of them in place of its `rng`."""
    if not isinstance(operator, Operator):
        return operator
    stirs = itertools.count()

    def stirred(*arguments: Any, **settings: Any) -> Any:
        seed_globals(next(stirs))
        return operator.function(*arguments, **settings)

    return Operator(operator.kind, functools.wraps(operator.function)(stirred), operator.spaces)


def _vary(toolbox: Toolbox, slot: str, size: int, seed: int) -> NDArray[Any]:
    rng = np.random.default_rng(seed)
    groups = [toolbox.space.sample(size, rng) for _ in range(2 if slot == "mate" else 1)]
    Variation(toolbox, slot, Rows(toolbox, (1.0,)))(rng, 2, *groups)
    return np.array(groups)


def _choose(toolbox: Toolbox, slot: str, size: int, seed: int) -> NDArray[Any]:
    rng = np.random.default_rng(seed)
    count = size if slot == "select" else 2 * size
    # Positive, negative and all-zero merit in turn.
    fitness = rng.random((count, 1)) * (1, -1, 0)[seed % 3]
    pool = Population(toolbox.space.sample(count, rng), fitness, np.ones(1))
    return Choice(toolbox, slot, Rows(toolbox, (1.0,)), size)(pool, size, rng, 2)

"""Random numbers inside kernels: a stream of its own for each task, so that threads cannot reorder draws."""

from typing import TypeAlias

import numpy as np
from numpy.random import Generator
from numpy.typing import NDArray

from evo.tsp.inner import inlined

Stream: TypeAlias = NDArray[np.uint64]


def streams(rng: Generator, count: int) -> Stream:
    """(count, 1): each row is the state of one stream."""
    return rng.integers(2**64, size=(count, 1), dtype=np.uint64)


@inlined
def below(stream: Stream, bound: int) -> int:
    """A uniform whole number below `bound` (at most 2**32), by SplitMix64 (Steele et al., 2014)."""
    stream[0] += np.uint64(0x9E3779B97F4A7C15)
    bits = stream[0]
    bits = (bits ^ (bits >> np.uint64(30))) * np.uint64(0xBF58476D1CE4E5B9)
    bits = (bits ^ (bits >> np.uint64(27))) * np.uint64(0x94D049BB133111EB)
    return int(np.int64(((bits >> np.uint64(32)) * np.uint64(bound)) >> np.uint64(32)))

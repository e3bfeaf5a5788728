"""Orders of stops as users give them: checked, and measured leg by leg."""

import numpy as np
from numpy.typing import ArrayLike

from evo.errors import InputError
from evo.tsp.inner import entry
from evo.tsp.metric import Floats, Indices, Metric, distance

_NONE = -1


def as_floats(name: str, values: ArrayLike) -> Floats:
    """A copy of the `values` that a user gave as `name`, if they are real numbers."""
    try:
        if not np.iscomplexobj(values):
            floats = np.array(values, dtype=np.float64)
            if hasattr(values, "filled"):
                # What lies under a masked array's mask is no value, and NaN is refused by every caller.
                floats[np.ma.getmaskarray(np.asanyarray(values))] = np.nan
            return floats
    except (TypeError, ValueError, OverflowError):
        pass
    hint = "; evo.tsp.read opens a file" if isinstance(values, str) or hasattr(values, "__fspath__") else ""
    raise InputError(f"{name} must be real numbers, in rows of equal length{hint}")


def checked_orders(orders: ArrayLike, size: int, ndim: int) -> Indices:
    """A copy of one order (`ndim` 1) or of rows of them (2), if each holds each of `size` stops once."""
    stops = as_floats("an order", orders)
    if stops.ndim != ndim or stops.shape[-1] != size:
        fault = f"has shape {stops.shape}" + (", not a row a route" if ndim == 2 else "")
    elif (place := _first_fault(stops.ravel(), np.empty(size, np.int64))) != _NONE:
        stop = stops.flat[place]
        fault = f"{'repeats' if 0 <= stop < size and stop % 1 == 0 else 'holds'} {stop:.15g}"
    else:
        return stops.astype(np.int64, order="C")
    raise InputError(f"an order must hold each of the {size:,} stops once, counted from 0; this {fault}")


def leg_lengths(metric: Metric, orders: Indices, closed: bool) -> Floats:
    """The legs of `checked_orders`, along the last axis; if `closed`, with the leg home."""
    legs = np.empty(orders.shape)
    _measure_legs(metric, orders.ravel(), legs.ravel())
    return legs if closed else legs[..., :-1]


@entry
def _first_fault(stops: Floats, last_seen: Indices) -> int:
    """The place in `stops`, which holds orders end to end, of the first that is no stop or is repeated."""
    size = len(last_seen)
    for stop in range(size):
        last_seen[stop] = _NONE
    for first in range(0, len(stops), size):
        for place in range(first, first + size):
            if not 0 <= stops[place] < size:
                return place
            stop = int(stops[place])
            if stop != stops[place] or last_seen[stop] >= first:
                return place
            last_seen[stop] = place
    return _NONE


@entry
def _measure_legs(metric: Metric, stops: Indices, legs: Floats) -> None:
    for first in range(0, len(stops), metric.size):
        last = first + metric.size - 1
        for place in range(first, last):
            legs[place] = distance(metric, stops[place], stops[place + 1])
        legs[last] = distance(metric, stops[last], stops[first]) if last > first else 0.0

"""The error for a user's mistake, and the checks that every part shares."""

import difflib
import math
import numbers
import os
from collections.abc import Collection, Iterable
from pathlib import Path


class InputError(ValueError):
    """A mistake in what the user gave. Its message is one line that names the cause."""


class ReplicateError(RuntimeError):
    """Replicates of a study failed. The message has their numbers and the first traceback."""


def unknown_name(kind: str, name: object, known: Iterable[str]) -> InputError:
    """The error to raise for a `name` that is not among `known`, offering the nearest names."""
    by_folded = {choice.casefold(): choice for choice in known}
    nearest = difflib.get_close_matches(str(name).casefold(), by_folded)
    if nearest:
        offer = f"did you mean {' or '.join(by_folded[folded] for folded in nearest)}?"
    elif by_folded:
        shown = list(by_folded.values())
        offer = f"choose from {', '.join(shown[:20])}{', ...' if len(shown) > 20 else ''}"
    else:
        offer = "there are none"
    return InputError(f"unknown {kind} {name!r}; {offer}")


def refuse_unknown(given: Iterable[str], known: Collection[str], kind: str = "parameter") -> None:
    """Raise the error for the first of the `given` names that is not `known`."""
    for name in given:
        if name not in known:
            raise unknown_name(kind, name, known)


def check_count(name: str, value: object, least: int = 1, most: int | None = None) -> int:
    """`value` as an int, if it is a whole number from `least` to `most`."""
    if type(value) is int or (isinstance(value, numbers.Integral) and not isinstance(value, bool)):
        count = int(value)
        if least <= count and (most is None or count <= most):
            return count
    span = f"of at least {least:,}" if most is None else f"from {least:,} to {most:,}"
    raise InputError(f"{name} must be a whole number {span}, not {_shown(value)}")


def check_number(
    name: str, value: object, least: float = -math.inf, most: float = math.inf, *, positive: bool = False
) -> float:
    """`value` as a float, if it is a finite number from `least` to `most`, and above zero if `positive`."""
    if type(value) is float or (isinstance(value, numbers.Real) and not isinstance(value, bool)):
        number = math.inf if isinstance(value, int) and value.bit_length() > 1023 else float(value)
        if math.isfinite(number) and least <= number <= most and (number > 0 or not positive):
            return number
    if most < math.inf:
        span = f"a number above 0 and up to {most:g}" if positive else f"a number from {least:g} to {most:g}"
    elif least > -math.inf:
        span = f"a number of at least {least:g}"
    else:
        span = "a number above 0" if positive else "a finite number"
    raise InputError(f"{name} must be {span}, not {_shown(value)}")


def check_chance(name: str, value: object) -> float:
    """`value` as a float, if it is a probability."""
    return check_number(name, value, 0, 1)


def check_memory(what: str, size: float) -> None:
    """Refuse `what` at once if its `size` in bytes cannot fit in this process's memory."""
    # Asking the system costs more than a small job does.
    if size > 1e8 and size > (limit := _memory_limit()):
        raise InputError(
            f"{what} would need about {size / 1e9:,.1f} GB of memory, and there are {limit / 1e9:,.1f} GB"
        )


def _memory_limit() -> float:
    if os.name != "posix":
        return 2.0**38
    import resource

    limits = [os.sysconf("SC_PAGE_SIZE") * os.sysconf("SC_PHYS_PAGES")]
    limits += [resource.getrlimit(kind)[0] for kind in (resource.RLIMIT_AS, resource.RLIMIT_DATA)]
    container = Path("/sys/fs/cgroup/memory.max")
    if container.exists() and (text := container.read_text().strip()).isdigit():
        limits.append(int(text))
    return min(limit for limit in limits if limit > 0)


def _shown(value: object) -> str:
    return str(value) if isinstance(value, numbers.Number) else repr(value)

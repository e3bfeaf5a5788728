"""The versions of the packages on which results depend."""

import platform
from collections.abc import Mapping
from contextlib import suppress
from functools import cache
from importlib import metadata

_PACKAGES = ("evo-scenarios", "deap", "numpy", "numba", "scipy", "scikit-learn", "scikit-fuzzy", "moocore")


@cache
def package_versions() -> dict[str, str]:
    """Those installed here, and Python's."""
    versions = {"python": platform.python_version()}
    for package in _PACKAGES:
        with suppress(metadata.PackageNotFoundError):
            versions[package] = metadata.version(package)
    return versions


def differing_versions(others: Mapping[str, str]) -> str:
    """The packages whose versions here are not the `others`, in words; empty if there are none."""
    here = package_versions()
    differing = [name for name in _PACKAGES if name in here and others.get(name, here[name]) != here[name]]
    return ", ".join(f"{name} {here[name]} for {others[name]}" for name in differing)

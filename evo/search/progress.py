"""The bar that `progress=True` shows."""

from collections.abc import Callable, Iterator
from contextlib import contextmanager

from evo.search.population import Population


@contextmanager
def watcher(generations: int | None) -> Iterator[Callable[[Population], None]]:
    """A function that shows each generation's best on standard error."""
    from rich.console import Console
    from rich.progress import Progress

    with Progress(console=Console(stderr=True)) as bar:
        task = bar.add_task("starting", total=generations)

        def watch(population: Population) -> None:
            best = ", ".join(f"{value:.6g}" for value in population.fitness[population.leader])
            text = f"generation {population.generation:,}, best {best}"
            bar.update(task, completed=population.generation, description=text)

        yield watch

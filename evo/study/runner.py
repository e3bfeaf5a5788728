"""What the commands do: run, compare, resume and report."""

import logging
import math
import secrets
from collections.abc import Iterable, Mapping
from dataclasses import asdict, replace
from os import PathLike
from pathlib import Path
from typing import Any

from numpy.random import Generator

from evo.errors import InputError, ReplicateError, check_count, refuse_unknown
from evo.randomness import Seed, draw_seed
from evo.records import Measure
from evo.study.catalogue import built_in_scenarios, find_scenario
from evo.study.execution import Means, can_report, carry_out
from evo.study.flags import flag, plain
from evo.study.folder import Config, RunFolder
from evo.study.inputs import describe_inputs, find_inputs, named_files, relocated
from evo.study.publish import publish
from evo.study.scenario import Scenario
from evo.study.schedule import Progress
from evo.study.stored import Study
from evo.study.task import Task
from evo.study.variation import parse_measure
from evo.study.versions import differing_versions, package_versions

Place = str | PathLike[str]

MOST_RUNS = 1_000_000
MOST_VARIANTS = 100
_RUNS_TO_COMPARE = 30

_log = logging.getLogger(__name__)


def run(
    scenario: Place,
    /,
    *,
    runs: int | None = None,
    seed: Seed = None,
    jobs: int | None = None,
    out: Place | None = None,
    report: bool = True,
    cluster: str | None = None,
    progress: Progress | None = None,
    **parameters: Any,
) -> Study:
    """Do what `evo run` does: replicate a built-in scenario, or a FILE.py, and write its run folder.

    `jobs` processes share the replicates; by default, as many as pay for themselves. `progress` is called
    with the numbers of replicates done and in all. The other keywords are the scenario's parameters.
    """
    loaded = Scenario(find_scenario(str(scenario)))
    config = _configure(loaded, parameters, {}, loaded.runs if runs is None else runs, seed)
    return _begin(loaded, config, out, Means(jobs, cluster, report, progress))


def compare(
    scenario: Place,
    /,
    vary: Mapping[str, Iterable[Any]],
    *,
    measure: Measure | str | None = None,
    runs: int | None = None,
    seed: Seed = None,
    jobs: int | None = None,
    out: Place | None = None,
    report: bool = True,
    cluster: str | None = None,
    progress: Progress | None = None,
    **parameters: Any,
) -> Study:
    """Do what `evo compare` does: `run` the grid of the values in `vary` on shared seeds, and test them.

    They are judged by the scenario's MEASURE, unless another `measure` is given, such as "NAME:max".
    """
    loaded = Scenario(find_scenario(str(scenario)))
    measure = parse_measure(measure) if isinstance(measure, str) else measure or loaded.measure
    if measure is None:
        raise InputError(f"{loaded.name} has no MEASURE to compare by; name one with --measure NAME:max")
    for name in vary.keys() & parameters.keys():
        raise InputError(f"{flag(name)} is both given and varied")
    grid = {
        name: [plain(loaded.flags.convert(name, value)) for value in _listed(values)]
        for name, values in vary.items()
    }
    check_count("the number of variants", math.prod(map(len, grid.values())), least=2, most=MOST_VARIANTS)
    runs = max(loaded.runs, _RUNS_TO_COMPARE) if runs is None else check_count("--runs", runs, least=2)
    config = replace(_configure(loaded, parameters, grid, runs, seed), measure=asdict(measure))
    return _begin(loaded, config, out, Means(jobs, cluster, report, progress))


def resume(
    folder: Place,
    /,
    *files: Place,
    runs: int | None = None,
    jobs: int | None = None,
    report: bool = True,
    cluster: str | None = None,
    progress: Progress | None = None,
) -> Study:
    """Finish a stored study, or extend it to `runs` replicates in all, as if it had never stopped.

    A user's code runs only if it is among `files`, where an input that has moved can also be named.
    """
    means, stored = Means(jobs, cluster, report, progress), RunFolder(Path(folder))
    stored.read_config()
    with stored.locked():
        config = stored.read_config()
        named = [Path(file) for file in files]
        places = find_inputs(config.inputs, stored.path, named)
        allowed = frozenset(path.resolve() for path in named)
        scenario = places.get(config.scenario) if config.scenario.endswith(".py") else None
        task = _task_for(config, scenario or _built_in(config), places, stored, allowed)
        stored.read_outcomes()
        if runs is not None and check_count("--runs", runs, config.runs, MOST_RUNS) > config.runs:
            config.runs = runs
            stored.write_config(config)
            for outdated in ("summary.json", "report.html"):
                (stored.path / outdated).unlink(missing_ok=True)
        if differences := differing_versions(config.versions):
            _log.warning("New replicates may differ from an unbroken study's, as we have %s", differences)
        return carry_out(task, config, stored, places, means)


def report(folder: Place, /, scenario: Place | None = None) -> Study:
    """Redraw a stored study's report from its outcomes. A user's scenario must be named again."""
    stored = RunFolder(Path(folder))
    config = stored.read_config()
    if scenario is None and config.scenario.endswith(".py"):
        command = f"evo report {stored.path} {config.scenario}"
        raise InputError(
            f"this report is drawn by {config.scenario}; if you trust it, name it again: {command}"
        )
    loaded = Scenario(_built_in(config) if scenario is None else Path(scenario))
    with stored.locked():
        stored.read_outcomes()
        study = Study(stored.path, config, stored.outcomes, stored.read_conclusion())
        if not can_report(study) or (loaded.conclude and not config.vary and study.conclusion is None):
            raise InputError(f"the study in {stored.path} is unfinished; go on with it by evo resume")
        return publish(study, loaded, page=True)


def _listed(values: Any) -> Iterable[Any]:
    return values if isinstance(values, Iterable) and not isinstance(values, str) else [values]


def _built_in(config: Config) -> Path:
    refuse_unknown([config.scenario], built_in_scenarios(), "scenario")
    return built_in_scenarios()[config.scenario]


def _configure(
    scenario: Scenario, given: dict[str, Any], grid: dict[str, list[Any]], runs: int, seed: Seed
) -> Config:
    if seed is None or isinstance(seed, Generator):
        seed = secrets.randbelow(10**9) if seed is None else draw_seed(seed)
    name = scenario.name if scenario.is_built_in else str(scenario.path)
    config = Config(
        name, {}, check_count("--seed", seed, 0), check_count("--runs", runs, most=MOST_RUNS), grid
    )
    variants = [scenario.flags.build(given | varied) for varied in config.variants]
    files = named_files(getattr(variant, name) for variant in variants for name in scenario.flags.types)
    config.inputs = {name: {} for name in files + [name] * (not scenario.is_built_in)}
    config.parameters, config.versions = scenario.flags.values(variants[0]), package_versions()
    return config


def _begin(scenario: Scenario, config: Config, out: Place | None, means: Means) -> Study:
    folder = RunFolder.fresh(None if out is None else Path(out), scenario.name)
    with folder.locked():
        folder.refuse_if_occupied()
        try:
            config.inputs = describe_inputs(config.inputs, folder.path)
            folder.write_config(config)
            places = {name: Path(name) for name in config.inputs}
            return carry_out(_task_for(config, scenario.path, places, folder), config, folder, places, means)
        except (InputError, ReplicateError):
            if not folder.has_stored:
                folder.discard()
            raise


def _task_for(
    config: Config,
    scenario: Path,
    places: Mapping[str, Path],
    folder: RunFolder,
    allowed: frozenset[Path] | None = None,
) -> Task:
    variants = [config.parameters | varied for varied in config.variants]
    measure, checkpoints = config.measure["name"] if config.measure else None, folder.checkpoints.absolute()
    return Task(scenario, relocated(variants, places), config.seed, checkpoints, allowed, measure)

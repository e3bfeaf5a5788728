"""One replicate of a study of learners, and the description of its data that the report needs."""

from collections.abc import Sequence
from typing import Any, NamedTuple

import numpy as np
from numpy.random import Generator
from numpy.typing import NDArray

from evo.learning.dataset import Dataset, Rows
from evo.learning.estimators import Floats
from evo.learning.folds import Fold, rolling_folds, shuffled_folds
from evo.learning.models import (
    MOST_SELECTION_ROWS,
    Learners,
    Scaler,
    mlp_activation,
    neighbour_count,
    trivial_baseline,
)
from evo.learning.settings import Settings
from evo.learning.wording import counted, listed, part_of
from evo.records import Outcome

_GRID_STEPS = 70
_GRID_CELLS = 2_000_000
_SCALINGS = {
    "standard": "scaled to mean 0 and deviation 1",
    "unit": "scaled to 0..1",
    "symmetric": "scaled to −1..1",
    "none": "left unscaled",
}


class HeldOut(NamedTuple):
    """What cross-validation found."""

    answers: Floats
    """Learners × rows × targets; NaN for a row that was never held out."""
    kept: Floats
    """For each column, the share of folds in which selection kept it."""


def make_folds(data: Dataset, count: int | None, rng: Generator) -> list[Fold]:
    """Folds that roll forward if the data has a time, and otherwise shuffled folds, even in each class."""
    if data.known.times is not None:
        return rolling_folds(data.known.times, count or 10)
    strata = data.y[:, 0] if data.classes else np.zeros(len(data.y))
    return shuffled_folds(strata, count or 5, rng, data.originals)


def cross_validate(data: Dataset, settings: Settings, folds: Sequence[Fold], rng: Generator) -> HeldOut:
    """Answer each fold's rows by learners that were trained without them."""
    answers = np.full((len(settings.model) + 2, *data.y.shape), np.nan)
    kept = np.zeros(len(data.columns))
    for train, test in folds:
        learners = Learners(data, settings, rng, train)
        answers[:, test] = learners.predict(data.known[test])
        kept += learners.kept
    return HeldOut(answers, kept / len(folds))


def record_replicate(held_out: HeldOut, final: Learners) -> Outcome:
    """What is stored of a replicate. Its one number is the held-out score of the first model."""
    data = final.data
    tested = ~np.isnan(held_out.answers[-1, :, 0])
    errors = held_out.answers[0, tested] - data.y[tested]
    score = {"accuracy": np.mean(errors == 0)} if data.classes else {"rmse": np.sqrt(np.mean(errors**2))}
    arrays = {
        "held_out": held_out.answers[:, tested],
        "kept": held_out.kept,
        "new": final.predict(data.new),
        "grid": final.predict(Rows(_view(data).grid)),
    }
    return Outcome({name: float(value) for name, value in score.items()}, arrays)


def describe(data: Dataset, settings: Settings, rng: Generator) -> Outcome:
    """All that a report needs to know of the data, so that it can be redrawn without the files."""
    folds, view = make_folds(data, settings.folds, rng), _view(data)
    numbers = {
        name: getattr(data, name) for name in ("source", "columns", "targets", "classes", "time", "dated")
    }
    numbers |= {
        "models": list(settings.model),
        "baselines": [trivial_baseline(data), "linear"],
        "selecting": settings.select_features,
        "shown": [data.columns[column] for column in view.columns],
        "new_names": list(data.new_cells),
        "warnings": data.warnings + _extrapolation(data),
        "notes": _method(data, settings, len(folds)) + data.notes,
    }
    arrays: dict[str, NDArray[Any]] = {
        "y": data.y,
        "tested": np.sort(np.concatenate([fold.test for fold in folds])),
        "row_numbers": data.row_numbers,
        "points": data.known.X[:, view.columns],
        "new_points": data.new.X[:, view.columns],
        "grid_points": view.grid[:, view.columns],
    }
    if data.known.times is not None and data.new.times is not None:
        arrays |= {"times": data.known.times, "new_times": data.new.times}
    return Outcome(numbers, arrays | {f"new_{i}": cells for i, cells in enumerate(data.new_cells.values())})


class _View(NamedTuple):
    columns: list[int]
    grid: Floats


def _view(data: Dataset) -> _View:
    """A grid over the two columns that best part the classes, or over a regression's only column."""
    filler = Scaler(data.known.X, "none", len(data.columns))
    X = filler.scale(data.known.X)
    if data.classes:
        means = np.array([X[data.y[:, 0] == code].mean(axis=0) for code in range(len(data.classes))])
        explained = means[data.y[:, 0].astype(int)].var(axis=0) / np.where(
            np.ptp(X, axis=0), X.var(axis=0), 1
        )
        # Between the two values of an indicator there is little to see.
        explained[data.numeric :] -= 2
        columns = sorted(np.argsort(-explained, kind="stable")[:2].tolist())
    elif len(data.columns) == 1:
        columns = [0]
    else:
        return _View([], X[:0])
    seen = np.vstack([X, filler.scale(data.new.X)])[:, columns]
    margins = np.where(np.ptp(seen, axis=0), 0.08 * np.ptp(seen, axis=0), 1)
    # Every point of the grid has all the columns, so a very wide table gets a coarser one.
    count = np.clip(int(np.sqrt(_GRID_CELLS / X.shape[1])), 10, _GRID_STEPS)
    steps = np.linspace(seen.min(axis=0) - margins, seen.max(axis=0) + margins, count)
    plane = np.column_stack([axis.ravel() for axis in np.meshgrid(*steps.T)])
    # Held still, the other columns would lead the slice away from the data; they follow their linear trend.
    centre = X.mean(axis=0)
    slopes = np.linalg.lstsq(X[:, columns] - centre[columns], X - centre)[0]
    grid = centre + (plane - centre[columns]) @ slopes
    grid[:, columns] = plane
    return _View(columns, grid)


def _extrapolation(data: Dataset) -> list[str]:
    known, new = data.known.X[:, : data.numeric], data.new.X[:, : data.numeric]
    outside = (new < np.fmin.reduce(known)) | (new > np.fmax.reduce(known))
    if not outside.any():
        return []
    names = listed([data.columns[column] for column in np.flatnonzero(outside.any(axis=0))])
    rows = part_of(outside.any(axis=1).sum(), len(new), "new row")
    return [f"In {rows}, {names} went beyond the range of the data, where the scores say little."]


def _method(data: Dataset, settings: Settings, folds: int) -> list[str]:
    trivial = {
        "majority": "the commonest class",
        "mean": "the mean",
        "last class": "the class at the latest time",
        "drift": "the last value, moved on by the mean change so far",
    }[trivial_baseline(data)]
    linear = "logistic" if data.classes else "linear"
    notes = [
        f"Validation rolled forward through the later half of {data.time!r} in {counted(folds, 'step')}, each"
        " trained on earlier rows alone and given the true features of the rows that it predicted."
        if data.time
        else f"Each seed shuffled the rows into {folds} folds, and predicted each fold from the others.",
        f"Numbers were {_SCALINGS[settings.scaling]}. All that was learned, scaling included, was learned"
        " inside each fold. New rows were predicted by models trained on all rows.",
        f"The baselines are {trivial}, and {linear} regression on all columns.",
    ]
    if "knn" in settings.model:
        notes.append(f"knn used {counted(neighbour_count(data, settings), 'neighbour')}.")
    if "mlp" in settings.model:
        notes.append(f"mlp has {mlp_activation(settings)} units, and was trained by L-BFGS.")
    if "rbf" in settings.model and data.time:
        notes.append("Away from its centres rbf falls back to a constant, so it cannot follow a trend.")
    if settings.select_features:
        notes.append(
            "In each fold a GA chose the columns for all models, judging subsets by cross-validated knn on up"
            f" to {MOST_SELECTION_ROWS} of that fold's training rows."
        )
    if len(settings.model) > 1:
        notes.append(
            "The best of several models is flattered a little by having been picked on these same rows."
        )
    return notes

"""The flags that `classify` and `regress` share. Nothing heavy is imported, so that help comes at once."""

from dataclasses import dataclass
from pathlib import Path
from typing import Literal, TypeAlias, get_args

from evo.errors import InputError, check_count, check_number, unknown_name

Model: TypeAlias = Literal["knn", "perceptron", "mlp", "rbf", "evolved"]
Activation: TypeAlias = Literal["linear", "ramp", "step", "logistic", "tanh"]
Scaling: TypeAlias = Literal["standard", "unit", "symmetric", "none"]


@dataclass(frozen=True)
class Settings:
    """Which table to learn from, with which models, and how to validate them."""

    data: Path | None = None
    """The table to learn from: CSV, TSV, text or Excel."""
    sheet: str | None = None
    """The sheet of a workbook; by default, the first that holds numbers."""
    features: tuple[str, ...] | None = None
    """The columns to learn from; by default, all but the target, the time and identifiers."""
    predict: Path | None = None
    """A table of new rows to predict, with the same feature columns."""
    time: str | None = None
    """A column of times or dates: validation then rolls forward, and never sees the future."""
    model: tuple[Model, ...] = ("knn", "mlp", "rbf")
    """The models to compare."""
    select_features: bool = False
    """Let a GA choose the columns, afresh inside each fold."""
    scaling: Scaling = "standard"
    """Scale numbers to mean 0 and deviation 1 (standard), to 0..1 (unit), to -1..1 (symmetric), or not."""
    folds: int | None = None
    """Folds of cross-validation; by default 5, or 10 steps forward with --time."""
    neighbours: int | None = None
    """The k of knn; by default 1 below 30 rows, 3 below 60, and 5 from there."""
    hidden: int | None = None
    """Hidden units; by default, mlp has 15 to classify and 10 to regress, and evolved 6, or 2 a class."""
    weight_decay: float = 1e-4
    """The penalty on the squared weights of mlp."""
    centres: int | None = None
    """The centres of rbf; by default, twice the square root of the rows."""
    activation: Activation | None = None
    """The hidden units of evolved (tanh by default) and, but for ramp and step, of mlp (ReLU by default)."""
    generations: int = 200
    """The generations of evolved."""

    def __post_init__(self) -> None:
        if not self.model or len(set(self.model)) < len(self.model):
            raise InputError("model must name at least one model, and none twice")
        for model in self.model:
            _check_choice("model", model, Model)
        _check_choice("scaling", self.scaling, Scaling)
        if self.activation is not None:
            _check_choice("activation", self.activation, Activation)
        for name, least, most in (
            ("folds", 2, 1000),
            ("neighbours", 1, 1000),
            ("hidden", 1, 1000),
            ("centres", 1, 5000),
        ):
            if getattr(self, name) is not None:
                check_count(name, getattr(self, name), least, most)
        check_count("generations", self.generations)
        check_number("weight_decay", self.weight_decay, least=0)


def _check_choice(kind: str, name: str, choices: object) -> None:
    if name not in get_args(choices):
        raise unknown_name(kind, name, get_args(choices))

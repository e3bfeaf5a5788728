"""Small networks trained by evolution, which needs no gradient and so can train step units too."""

import math
from collections.abc import Callable, Sequence
from typing import Any

import numpy as np
from numpy.random import Generator
from numpy.typing import ArrayLike
from scipy.special import softmax
from sklearn.base import is_classifier
from sklearn.preprocessing import StandardScaler

import evo
from evo.errors import check_count, check_memory, check_number
from evo.learning.estimators import (
    Floats,
    NetworkClassifier,
    NetworkEstimator,
    NetworkRegressor,
    RandomStateLike,
    generator_for,
)
from evo.learning.networks import Network
from evo.threads import one_blas_thread

# All of these suit inputs and targets with a deviation of 1, which is what the network is given.
_LARGEST_WEIGHT = 20.0
_FIRST_SPREAD = 0.5
_FIRST_STEP, _LAST_STEP = 0.3, 0.03

_BATCH_ROWS = 1000


@evo.crossover
def average(first: Floats, second: Floats, rng: Generator) -> None:
    """Both children are their parents' mean: what the parents agree on stays, and their noise cancels."""
    first += second
    first *= 0.5
    second[:] = first


@evo.mutation
def jitter(genomes: Floats, rng: Generator, *, generation: int, generations: int) -> None:
    """Move every weight, by a deviation that shrinks geometrically over the run."""
    step = _FIRST_STEP * (_LAST_STEP / _FIRST_STEP) ** (generation / generations)
    # Over many weights, uniform noise serves as well as normal noise, and is far quicker to draw.
    reach = math.sqrt(3) * step
    genomes += rng.uniform(-reach, reach, genomes.shape)


class _EvolvedNetwork(NetworkEstimator):
    def __init__(
        self,
        hidden: int | Sequence[int] = 6,
        *,
        activation: str = "tanh",
        weight_decay: float = 0.01,
        population: int = 60,
        generations: int = 200,
        random_state: RandomStateLike = None,
    ) -> None:
        self.hidden = hidden
        self.activation = activation
        self.weight_decay = weight_decay
        self.population = population
        self.generations = generations
        self.random_state = random_state

    def _train(self, X: Floats, targets: Floats) -> None:
        classify = is_classifier(self)
        self.network_ = Network([X.shape[1], *np.ravel(self.hidden), targets.shape[1]], self.activation)
        self.input_scaler_ = StandardScaler().fit(X)
        self.output_scaler_ = StandardScaler(with_mean=not classify, with_std=not classify).fit(targets)
        inputs, wanted = self.input_scaler_.transform(X), self.output_scaler_.transform(targets)
        rng = generator_for(self.random_state)
        losses = [
            self.network_.loss_function(inputs[batch], wanted[batch], classify=classify)
            for batch in np.array_split(rng.permutation(len(X)), max(1, len(X) // _BATCH_ROWS))
        ]
        decay = check_number("weight_decay", self.weight_decay, least=0) / len(X)

        @evo.vectorized
        def loss(genomes: Floats, rng: Generator | None = None) -> Floats:
            batch = rng.integers(len(losses)) if rng else 0
            return np.asarray(losses[batch](genomes) + decay * np.vecdot(genomes, genomes))

        # On a large table each generation is ranked on one batch of rows, so its cost does not grow.
        result = self._evolve(evo.noisy(loss) if len(losses) > 1 else loss, rng)
        self.weights_, self.history_ = result.best, result.history

    def _evolve(self, loss: Callable[..., Any], rng: Generator) -> evo.Result:
        length = self.network_.length
        population = check_count("population", self.population, least=2)
        generations = check_count("generations", self.generations)
        check_memory("the population of networks", 50 * population * length)
        space = evo.Reals(-_LARGEST_WEIGHT, _LARGEST_WEIGHT, length)
        toolbox = evo.make_toolbox(space, minimize=loss)
        toolbox.register("select", evo.operators.truncation, share=0.2)
        toolbox.register("mate", average)
        toolbox.register("mutate", jitter, generations=generations)
        toolbox.register("survive", evo.operators.generational, elites=1)
        # Weights drawn from their whole range would saturate every unit.
        initial = rng.normal(0, _FIRST_SPREAD, (population, length))
        with one_blas_thread():
            return evo.evolve(toolbox, population, generations, cxpb=1, initial=initial, seed=rng)

    def _forward(self, X: Floats) -> Floats:
        outputs = self.network_.outputs(self.weights_[None], self.input_scaler_.transform(X))[0]
        return np.asarray(self.output_scaler_.inverse_transform(outputs))


class EvolvedRegressor(NetworkRegressor, _EvolvedNetwork):
    """A network whose weights are evolved to minimise the squared error. It scales its own data.

    `hidden` is the size of each hidden layer, and `activation` is linear, ramp, step, logistic or tanh.
    `weight_decay` times the sum of squared weights is added to the summed loss of the rows.
    After `fit`, `weights_` is the best genome of `network_`, and `history_` the history of the run.
    """


class EvolvedClassifier(NetworkClassifier, _EvolvedNetwork):
    """`EvolvedRegressor`'s network with an output for each class, evolved to minimise the cross-entropy."""

    def predict_proba(self, X: ArrayLike) -> Floats:
        """The chance of each class (rows × classes)."""
        return np.asarray(softmax(self._checked_outputs(X), axis=1))

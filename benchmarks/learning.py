"""Evolved networks beside PyGAD, neighbour queries beside SciPy, and selection beside scikit-learn's loop."""

import tempfile
import time
from collections.abc import Iterator
from functools import partial
from pathlib import Path

import numpy as np
from scipy.spatial import KDTree
from sklearn.datasets import load_breast_cancer, load_wine, make_classification
from sklearn.model_selection import train_test_split
from sklearn.neighbors import KNeighborsClassifier
from sklearn.preprocessing import StandardScaler, scale

import evo
from benchmarks.harness import Row, best_time
from evo import learning
from evo.threads import limit_threads

HIDDEN, POPULATION = 6, 60


def run() -> Iterator[Row]:
    with limit_threads(1):
        for name, load in (("wine", load_wine), ("breast cancer", load_breast_cancer)):
            x, y = load(return_X_y=True)
            yield from evolved_network(name, scale(x), y)
        yield from neighbour_queries()
        yield from selection()
        yield from accuracies()
        yield from estimators()
        yield from from_a_table()


def evolved_network(name, x, y) -> Iterator[Row]:
    """The same layers of logistic units on the same rows; PyGAD's fitness is that of its manual."""
    import pygad
    import pygad.gann
    import pygad.nn

    classes = y.max() + 1
    theirs = pygad.gann.GANN(POPULATION, x.shape[1], classes, [HIDDEN], "softmax", "sigmoid")
    calls = []

    def their_fitness(_ga, _genome, index):
        calls.append(index)
        return np.mean(pygad.nn.predict(theirs.population_networks[index], x) == y)

    def their_run():
        def load_weights(ga):
            matrices = pygad.gann.population_as_matrices(theirs.population_networks, ga.population)
            theirs.update_population_trained_weights(matrices)

        pygad.GA(
            num_generations=3,
            num_parents_mating=POPULATION // 5,
            initial_population=pygad.gann.population_as_vectors(theirs.population_networks),
            fitness_func=their_fitness,
            on_generation=load_weights,
            suppress_warnings=True,
        ).run()

    network = learning.Network([x.shape[1], HIDDEN, classes], "logistic")
    losses = network.loss_function(x, np.eye(classes)[y], classify=True)
    genomes = np.random.default_rng(1).normal(size=(POPULATION, network.length))
    rates = {"unit": "genomes/s", "more_is_better": True, "goal": 20}
    our_time = best_time(lambda: losses(genomes), 50)
    their_time = best_time(lambda: [their_fitness(None, None, index) for index in range(POPULATION)], 2)
    yield Row(
        f"evaluate networks on {name}", POPULATION / our_time, "PyGAD gann", POPULATION / their_time, **rates
    )

    model = learning.EvolvedClassifier(HIDDEN, activation="logistic", population=POPULATION, random_state=1)
    our_time = best_time(lambda: model.fit(x, y), 3)
    calls.clear()
    their_time = best_time(their_run, 1, warm_up=False)
    ours = model.history_["evaluations"][-1] / our_time
    yield Row(f"evolve networks on {name}", ours, "PyGAD gann", len(calls) / their_time, **rates)


def neighbour_queries() -> Iterator[Row]:
    rng = np.random.default_rng(1)
    queries = rng.random((100_000, 3))
    for count in (100_000, 1_000_000):
        points = rng.random((count, 3))
        index, tree = learning.NeighbourIndex(points), KDTree(points)
        for work, ours, theirs in (
            ("index", lambda p=points: learning.NeighbourIndex(p), lambda p=points: KDTree(p)),
            ("100,000 queries among", lambda i=index: i.query(queries), lambda t=tree: t.query(queries)),
        ):
            yield Row(
                f"{work} {count:,} points", best_time(ours, 3), "SciPy KDTree", best_time(theirs, 3), goal=0.9
            )
        singly = [lambda s=s: [s.query(query) for query in queries[:5000]] for s in (index, tree)]
        ours, theirs = np.min([[best_time(work, 1, warm_up=False) for work in singly] for _ in range(7)], 0)
        yield Row(f"5,000 single queries among {count:,} points", ours, "SciPy KDTree", theirs, goal=0.9)
        yield Row(
            f"100 linear searches among {count:,} points",
            best_time(lambda i=index: i.linear_search(queries[:100]), 1, warm_up=False),
        )
        yield Row(
            f"count the cost of search among {count:,} points",
            best_time(lambda n=count: learning.search_costs([n], 3, seed=1), 1, warm_up=False),
        )
        yield Row(
            f"top of a median-split tree of {count:,} points",
            best_time(lambda p=points: learning.median_split_tree(p, 6), 1),
        )


def selection() -> Iterator[Row]:
    """Wine with 20 columns of noise. The selector sees only the training rows."""
    wine, classes = load_wine(return_X_y=True)
    dropped, gains = [], []
    for seed in range(10):
        x = np.hstack([wine, np.random.default_rng(seed).normal(size=(len(wine), 20))])
        train, test, y_train, y_test = train_test_split(
            x, classes, test_size=0.3, stratify=classes, random_state=seed
        )
        scaler, knn = StandardScaler().fit(train), KNeighborsClassifier()
        train, test = scaler.transform(train), scaler.transform(test)
        selector = learning.GeneticSelector(knn, random_state=seed)
        kept = selector.fit(train, y_train).get_support()
        before = knn.fit(train, y_train).score(test, y_test)
        gains.append(knn.fit(train[:, kept], y_train).score(test[:, kept], y_test) - before)
        dropped.append(20 - kept[13:].sum())
    yield Row(
        "noise columns dropped from wine",
        np.mean(dropped),
        unit="of 20",
        more_is_better=True,
        note="mean of 10 seeds; goal 16",
    )
    yield Row(
        "held-out k-NN accuracy gained by that",
        np.mean(gains),
        unit="share",
        more_is_better=True,
        note="goal 0.02",
    )

    ours = best_time(lambda: selector.fit(train, y_train), 3) / selector.evaluations_
    refitting = learning.GeneticSelector(knn, scoring="accuracy", generations=5, random_state=1)
    theirs = best_time(lambda: refitting.fit(train, y_train), 1, warm_up=False) / refitting.evaluations_
    yield Row("score subsets of wine by k-NN", 1 / ours, "cross_val_score", 1 / theirs, "subsets/s", True, 2)


def accuracies() -> Iterator[Row]:
    for name, load in (("wine", load_wine), ("breast cancer", load_breast_cancer)):
        with tempfile.TemporaryDirectory() as folder:
            path = write_table(folder, *load(return_X_y=True))
            start = time.perf_counter()
            study = evo.run(
                "classify",
                data=path,
                target="class",
                model=("knn", "mlp", "rbf", "evolved"),
                runs=5,
                seed=1,
                jobs=1,
                out=Path(folder, "run"),
                report=False,
            )
            yield Row(f"classify {name}: 4 models, 5 shuffles", time.perf_counter() - start)
            for model, score in study.summary["scores"].items():
                yield Row(
                    f"accuracy of {model} on {name}",
                    score,
                    unit="share",
                    more_is_better=True,
                    note="goal 0.95",
                )


def estimators() -> Iterator[Row]:
    for rows in (500, 5000):
        x, y = make_classification(rows, 20, random_state=1)
        for model in (
            learning.RBFClassifier(random_state=1),
            learning.RBFRegressor(random_state=1),
            learning.EvolvedClassifier(random_state=1),
            learning.EvolvedRegressor(random_state=1),
            learning.GeneticSelector(KNeighborsClassifier(), generations=3, random_state=1),
        ):
            seconds = best_time(lambda m=model, x=x, y=y: m.fit(x, y), 1, warm_up=False)
            yield Row(f"fit {type(model).__name__} to {rows:,} × 20", seconds)
        seconds = best_time(lambda x=x, y=y: learning.train_perceptron(x, y), 1)
        yield Row(f"50 perceptron epochs on {rows:,} × 20", seconds)


def from_a_table() -> Iterator[Row]:
    settings, rng = learning.Settings(), np.random.default_rng(1)
    with tempfile.TemporaryDirectory() as folder:
        for rows in (500, 5000):
            path = write_table(folder, *make_classification(rows, 20, random_state=1))
            read = partial(learning.read_dataset, path, ["class"], classify=True)
            data = read()
            folds = learning.make_folds(data, 5, rng)
            for work, call in (
                ("read_points", partial(learning.read_points, path)),
                ("read_dataset", read),
                (
                    "cross_validate knn, mlp and rbf",
                    partial(learning.cross_validate, data, settings, folds, rng),
                ),
            ):
                yield Row(f"{work}: {rows:,} × 20", best_time(call, 1, warm_up=False))


def write_table(folder, x, y) -> Path:
    path, names = Path(folder, "data.csv"), [*(f"x{i}" for i in range(x.shape[1])), "class"]
    np.savetxt(path, np.column_stack([x, y]), "%.10g", ",", header=",".join(names), comments="")
    return path

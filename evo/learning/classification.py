"""The report on a study of classifiers."""

from collections.abc import Sequence
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from evo.learning import plots
from evo.learning.results import Results, against_baselines, panel_grid
from evo.learning.wording import counted, listed, part_of
from evo.plotting import shorten
from evo.records import Chart, Outcomes, Report, Table

_MOST_SPELLED_OUT = 5


class Votes(NamedTuple):
    """The class that most seeds chose, and the share of seeds that chose it; both learners × rows."""

    winners: NDArray[np.intp]
    agreement: NDArray[np.float64]

    @classmethod
    def of(cls, answers: NDArray[np.float64], classes: int) -> "Votes":
        shares = np.stack([(answers[..., 0] == code).mean(axis=0) for code in range(classes)])
        return cls(shares.argmax(axis=0), shares.max(axis=0))


def classification_report(outcomes: Outcomes, notes: Sequence[str] = ()) -> Report:
    """Scores beside the baselines, decision regions, and predictions with the seeds' agreement."""
    results = Results(outcomes)
    classes, names = np.array(results.facts["classes"]), results.names
    right = results.held_out[..., 0] == results.actual[:, 0]
    by_seed = right.mean(axis=2)
    best = int(by_seed.mean(axis=0)[:-2].argmax())
    held_out, new = Votes.of(results.held_out, len(classes)), Votes.of(results.new, len(classes))
    selection_findings, selection_summary, selection_charts = results.selection()

    summary: dict[str, Any] = {**results.split_scores(by_seed.mean(axis=0)), "best_model": names[best]}
    summary |= {"rows": len(results.arrays["y"]), "classes": classes.tolist(), **selection_summary}
    if results.new_columns:
        summary["predictions"] = dict(zip(results.models, classes[new.winners].tolist(), strict=False))
        summary["agreement"] = dict(zip(results.models, new.agreement.tolist(), strict=False))
    actual = {"actual": classes[results.actual[:, 0].astype(int)]}
    title = f"{names[best]} gets {by_seed[:, best].mean():.1%} of held-out rows right"
    return Report(
        title=f"Classifying {results.facts['targets'][0]} in {results.facts['source']}",
        findings=[
            *_score_findings(results, right.mean(axis=0), best),
            *_prediction_findings(results, new),
            *selection_findings,
            *results.facts["warnings"],
        ],
        summary=summary,
        charts=[
            Chart(
                "scores",
                title,
                lambda axes: plots.draw_scores(
                    axes, names, 100 * by_seed, "held-out accuracy (%)", "{:.1f}%".format
                ),
                f"Bars are means, and dots the {results.seeds}.",
                size=(8, 1.8 + 0.4 * len(names)),
            ),
            _regions_chart(results),
            *selection_charts,
        ],
        tables=[
            _scores_table(results, right),
            *results.prediction_tables(
                _vote_columns(results, new),
                actual | _vote_columns(results, held_out),
                f"Each model's commonest answer over {results.seeds}, and the share of them that gave it.",
            ),
            _confusion_table(results, best),
        ],
        notes=[*notes, *results.facts["notes"]],
    )


def _score_findings(results: Results, right: NDArray[np.float64], best: int) -> list[str]:
    """`right` (learners × rows) is the share of seeds that got each row right."""
    names, accuracy, rows = results.names, right.mean(axis=1), right.shape[1]
    against = against_baselines(1 - right, best, names, [f"{share:.1%}" for share in accuracy])
    findings = [f"{names[best]} gets {accuracy[best]:.1%} of held-out rows right. {against}"]
    others = [f"{name} {accuracy[index]:.1%}" for index, name in enumerate(results.models) if index != best]
    if others:
        findings.append(f"The others, over the same {results.seeds}: {listed(others)}.")
    low, high = _wilson_interval(accuracy[best], rows)
    findings.append(
        f"With {counted(rows, 'row')} to judge by, {names[best]} may truly score {low:.1%} to {high:.1%}."
    )
    return findings


def _wilson_interval(share: float, count: int) -> tuple[float, float]:
    """Wilson's 95% interval, which stays sound at 100%."""
    z = 1.96
    centre, reach = (
        share + z**2 / (2 * count),
        z * np.sqrt(share * (1 - share) / count + (z / (2 * count)) ** 2),
    )
    return max(0, (centre - reach) / (1 + z**2 / count)), (centre + reach) / (1 + z**2 / count)


def _prediction_findings(results: Results, votes: Votes) -> list[str]:
    winners, agreement = votes.winners[:-2], votes.agreement[:-2]
    rows = winners.shape[1]
    if not rows:
        return []
    classes, findings = results.facts["classes"], []
    for row in range(rows if rows <= _MOST_SPELLED_OUT else 0):
        answers = [
            f"{name} says {classes[winner]}" + (f" ({share:.0%} of seeds)" if share < 1 else "")
            for name, winner, share in zip(results.models, winners[:, row], agreement[:, row], strict=True)
        ]
        findings.append(f"New row {row + 1}: {listed(answers)}.")
    if len(results.outcomes) == 1:
        return [*findings, "One seed cannot show how much of a prediction is chance; raise --runs."]
    unsure = int(np.sum((agreement < 1).any(axis=0) | (winners != winners[0]).any(axis=0)))
    if unsure:
        return [
            *findings,
            f"For {part_of(unsure, rows, 'new row')}, the answer depends on the seed or the model.",
        ]
    return [*findings, f"Every model and seed agrees on the {counted(rows, 'new row')}."]


def _vote_columns(results: Results, votes: Votes) -> dict[str, Any]:
    classes = np.array(results.facts["classes"])
    columns: dict[str, Any] = {}
    for name, winners, agreement in zip(results.models, *votes, strict=False):
        columns |= {name: classes[winners], f"{name}_agreement": agreement}
    return columns


def _scores_table(results: Results, right: NDArray[np.bool_]) -> Table:
    by_seed, actual = right.mean(axis=2), results.actual[:, 0]
    recalls = [right[:, :, actual == code].mean(axis=(0, 2)) for code in np.unique(actual)]
    columns = {
        "model": results.names,
        "accuracy": by_seed.mean(axis=0),
        "worst_seed": by_seed.min(axis=0),
        "best_seed": by_seed.max(axis=0),
        "balanced_accuracy": np.mean(recalls, axis=0),
    }
    return Table(
        "scores", "Held-out accuracy", columns, "Balanced accuracy gives every class the same weight."
    )


def _confusion_table(results: Results, best: int) -> Table:
    classes = results.facts["classes"]
    counts = np.zeros((len(classes), len(classes)))
    np.add.at(counts, (results.actual[:, 0].astype(int), results.held_out[:, best, :, 0].astype(int)), 1)
    columns = {
        f"taken for {name}": column / len(results.outcomes)
        for name, column in zip(classes, counts.T, strict=True)
    }
    title = f"What {results.names[best]} takes each class for"
    return Table(
        "confusion", title, {"class": classes, **columns}, f"Held-out rows, averaged over {results.seeds}."
    )


def _regions_chart(results: Results) -> Chart:
    facts, arrays = results.facts, results.arrays
    votes = Votes.of(results.grid, len(facts["classes"]))
    winners, agreement = votes.winners[:-2], votes.agreement[:-2]
    settled = np.mean((agreement == 1).all(axis=0) & (winners == winners[0]).all(axis=0))

    def draw(axes: Any) -> None:
        for panel, name, winner, share in zip(
            plots.take_panels(axes, len(winners)), results.models, winners, agreement, strict=True
        ):
            plots.draw_regions(panel, arrays["grid_points"], winner, share)
            plots.draw_classes(
                panel, arrays["points"], arrays["y"][:, 0], facts["classes"], arrays["new_points"]
            )
            panel.set(
                title=name, **dict(zip(("xlabel", "ylabel"), map(shorten, facts["shown"]), strict=False))
            )
        plots.legend_below(panel)

    caption = "Each model was trained on all rows. A region is paler where the seeds disagree."
    if len(facts["columns"]) > 2:
        caption += (
            " Shown are the two columns that best part the classes. In the regions the others follow"
            " their linear trend in these two, so a point in a wrong region may yet be classed rightly."
        )
    panels, size = panel_grid(len(winners))
    return Chart(
        "regions",
        f"All models and seeds agree on {settled:.0%} of the area shown",
        draw,
        caption,
        panels,
        size,
    )

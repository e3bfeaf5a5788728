"""The report on a k-d tree and its queries."""

import numpy as np

from evo.learning import tree_plots
from evo.learning.wording import amount, counted, point
from evo.records import Chart, Outcome, Report, Table

_MOST_SPELLED_OUT = 5
_MOST_SUMMARISED = 100


def tree_report(outcome: Outcome) -> Report:
    """The tree, its partition, the neighbours that were found, and the cost of finding them."""
    facts, arrays = outcome.numbers, outcome.arrays
    root, axes_names, points, queries = facts["tree"], facts["axes"], arrays["points"], arrays["queries"]
    nearest, distances, sizes, costs = (
        points[arrays["indices"]],
        arrays["distances"],
        arrays["sizes"],
        arrays["costs"],
    )
    answers = [
        f"Nearest to {point(query)} is {f'{label} {point(neighbour)}'.strip()}, {amount(distance)} away."
        for query, label, neighbour, distance in zip(
            queries[:_MOST_SPELLED_OUT], arrays["labels"][:, 0], nearest[:, 0], distances[:, 0], strict=False
        )
    ]
    rooted = f"The tree of {counted(len(points), 'point')} has its root at {point(root['point'])}"
    cost = f"Among {sizes[-1]:,} points, a k-d tree measures {costs[-1]:,.0f} distances for a query"
    return Report(
        title="A k-d tree",
        findings=[
            *answers,
            f"Linear search agrees in {facts['agreeing']:,} of {counted(facts['checked'], 'check')}.",
            f"{rooted}.",
            f"{cost}, where linear search measures one to every point.",
        ],
        summary={
            "root": root["point"],
            "tree": root,
            "queries": queries[:_MOST_SUMMARISED].tolist(),
            "neighbours": nearest[:_MOST_SUMMARISED].tolist(),
            "distances": distances[:_MOST_SUMMARISED].tolist(),
            "matches_linear_search": facts["agreeing"] == facts["checked"],
        },
        charts=[
            Chart("tree", rooted, lambda axes: tree_plots.draw_tree(axes, root, axes_names), size=(9, 4.5)),
            Chart(
                "partition",
                "Each cut passes through the median point of its cell",
                lambda axes: tree_plots.draw_partition(
                    axes, root, axes_names, points, queries, nearest[:, 0]
                ),
                "Earlier cuts are thicker." + " Only the first two axes are shown." * (len(axes_names) > 2),
                size=(7, 6),
            ),
            Chart(
                "cost",
                cost,
                lambda axes: tree_plots.draw_costs(axes, sizes, costs),
                f"Distances to points and to cells, counted on uniformly random points"
                f" in {counted(len(axes_names), 'dimension')}.",
            ),
        ],
        tables=[_neighbours_table(outcome)],
        notes=facts["notes"],
    )


def _neighbours_table(outcome: Outcome) -> Table:
    arrays, axes = outcome.arrays, outcome.numbers["axes"]
    queries, ranks = np.indices(arrays["indices"].shape).reshape(2, -1)
    rows, labels = arrays["indices"].ravel(), arrays["labels"].ravel()
    columns = {
        "query": queries + 1,
        **{f"query_{axis}": values for axis, values in zip(axes, arrays["queries"][queries].T, strict=True)},
        "rank": ranks + 1,
        "row": rows + 1,
        **({"label": labels} if (labels != "").any() else {}),
        **{f"neighbour_{axis}": values for axis, values in zip(axes, arrays["points"][rows].T, strict=True)},
        "distance": arrays["distances"].ravel(),
    }
    return Table("neighbours", "The neighbours of each query", columns, shown=30)

"""A bucket width for delta-stepping, for the drivers that need one."""

import numpy as np

from graphbench.driver import Graph, Parameter


def delta_parameter(kind: type[int | float]) -> Parameter:
    return Parameter(
        "delta",
        kind,
        "sssp's bucket width; by default, from the weights and degrees",
        suggestions=tuple(2.0**power for power in range(-8, 8)),
        per_weight=True,
        algorithms=("sssp",),
        positive=True,
    )


def automatic_delta(graph: Graph) -> float:
    """Wide where degrees are low, to find parallel work; narrow at hubs, to relax them once.

    The constants are fitted to the best widths on the kron, uniform and grid generators.
    """
    if graph.weights is None:
        return 1.0
    sample = graph.weights[:: graph.arcs // 10_000 + 1]
    if not len(positive := sample[sample > 0]):
        return 1.0
    degree_at_an_arc = np.square(graph.out_degrees, dtype=np.float64).sum() / graph.arcs
    return float(max(positive.min(), 24 * np.median(positive) / degree_at_an_arc**1.5))

"""A bucket width for delta-stepping, for the drivers that need one."""

import numpy as np

from graphbench.driver import Graph


def automatic_delta(graph: Graph) -> float:
    """A width at which the vertex at the end of a typical arc has a few arcs lighter than it."""
    if graph.weights is None or not graph.arcs:
        return 1.0
    sample = graph.weights[:: graph.arcs // 10_000 + 1]
    typical_weight = float(np.median(sample[sample > 0])) if sample.any() else 1.0
    typical_degree = float(np.square(graph.out_degrees, dtype=np.float64).sum()) / graph.arcs
    return typical_weight / typical_degree * 6

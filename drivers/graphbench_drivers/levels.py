"""The shape of a search, for a driver that needs it to read or to refuse a case."""

import numpy as np

from graphbench.driver import Graph


def level_sizes(graph: Graph, source: int) -> list[int]:
    """How many vertices are 0, 1, 2... arcs away. Unlike SciPy's search, it takes 2^31 arcs."""
    matrix, sizes = graph.to_scipy(np.ones(graph.arcs, np.bool_)), []
    is_reached, frontier = np.zeros(graph.vertices, np.bool_), np.array([source], np.int32)
    while len(frontier):
        is_reached[frontier] = True
        sizes.append(len(frontier))
        heads = matrix[frontier].indices
        frontier = np.unique(heads[~is_reached[heads]])
    return sizes

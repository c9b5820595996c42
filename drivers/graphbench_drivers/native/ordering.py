"""Numbering the vertices by falling degree, as part of building the graph.

Where degrees are skewed, the hubs' values then stay in the cache. Where they are even, the given
order may hold neighbours together, so only nearby vertices trade places: enough for rows of one
length to follow each other, and for the processor to foresee where each ends.
"""

from __future__ import annotations

from typing import Any

import numpy as np
from numpy.typing import NDArray
from scipy.sparse import csr_array

from graphbench.driver import Graph

_SKEWED = 8  # times the mean degree
_NEARBY = 128


def is_skewed(graph: Graph) -> bool:
    return bool(graph.in_degrees.max() * graph.vertices > _SKEWED * graph.arcs)


def by_degree(graph: Graph, values: NDArray[Any]) -> tuple[csr_array[Any], NDArray[np.intp]]:
    """The rows, unsorted and with a value for each arc, and each vertex's new number."""
    groups = np.arange(graph.vertices) // (graph.vertices if is_skewed(graph) else _NEARBY)
    order = np.lexsort([-graph.in_degrees, groups])
    places, rows = np.argsort(order), graph.to_scipy(values)[order]
    heads = places.astype(rows.indices.dtype)[rows.indices]
    return csr_array((rows.data, heads, rows.indptr), shape=rows.shape), places

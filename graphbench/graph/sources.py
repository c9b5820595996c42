"""Drawing the vertices that searches start from.

A search from a vertex that reaches little does almost no work, so such vertices are avoided.
"""

from __future__ import annotations

import json
from collections.abc import Iterator
from dataclasses import replace
from itertools import chain, islice
from pathlib import Path

import numpy as np
from numpy.typing import NDArray

from graphbench.graph import cache, randomness
from graphbench.graph.canonical import Graph
from graphbench.graph.stored import StoredGraph

RULES = {
    "tenth": "each reaching a tenth of the graph or more",
    "best": "each reaching about as much as the best that was found",
    "any": "drawn whatever they reach",
}
_NEAR_THE_BEST = 0.9
_ARCS_TO_SEARCH = 10**9  # roughly how much work to spend on looking for sources


def draw(graph: StoredGraph, count: int, seed: int) -> tuple[list[int], str]:
    """Return up to `count` sources, and the key in RULES of the rule that they meet.

    With the same seed, a larger `count` gives the same sources first.
    """

    def fill(folder: Path) -> None:
        opened = replace(graph.open())  # a copy, so that the degrees it computes are freed with it
        (folder / "drawn.json").write_text(json.dumps(draw_in_memory(opened, count, seed)))

    entry = cache.obtain(graph.derived("sources", count, seed), fill)
    vertices, rule = json.loads((entry.folder / "drawn.json").read_text())
    return vertices, rule


def draw_in_memory(graph: Graph, count: int, seed: int) -> tuple[list[int], str]:
    candidates = np.flatnonzero(graph.out_degrees)
    if not 0 < graph.arcs < 2**31:  # SciPy cannot search a larger graph
        return list(islice(_shuffled(candidates, seed), count)) or [0], "any"

    reach = _Reach(graph)
    searches = int(np.clip(_ARCS_TO_SEARCH // (graph.vertices + graph.arcs), 256, 4096))
    sample = list(islice(_shuffled(candidates, seed), searches))
    # In a directed graph the vertex that reaches most is a root (no arc leads to it), or lies in a
    # strong component that nothing leads to. So try the largest component, the roots and a sample.
    roots = np.flatnonzero(graph.in_degrees == 0)
    roots = roots[np.argsort(-graph.out_degrees[roots], kind="stable")[:searches]]
    likely = [int(reach.lower_bounds().argmax()), *roots, *sample]
    rule, needed = "tenth", graph.vertices / 10
    if not any(reach.exact(vertex) >= needed for vertex in likely):
        rule, needed = "best", _NEAR_THE_BEST * reach.lower_bounds().max()

    def unsampled() -> Iterator[int]:
        suitable = candidates[reach.lower_bounds()[candidates] >= needed]
        yield from _shuffled(np.setdiff1d(suitable, sample), seed)

    sampled = (vertex for vertex in sample if reach.exact(vertex) >= needed)
    return list(islice(chain(sampled, unsampled()), count)), rule


class _Reach:
    """How many vertices each one reaches, which is the same throughout a strong component."""

    def __init__(self, graph: Graph) -> None:
        from scipy.sparse.csgraph import connected_components

        self._matrix = graph.to_scipy(np.broadcast_to(1.0, graph.arcs))
        count, self._components = connected_components(self._matrix, connection="strong")
        self._counts = np.bincount(self._components)
        self._is_exact = np.full(count, not graph.directed)

    def lower_bounds(self) -> NDArray[np.intp]:
        """Return for every vertex its exact reach if known, or else the size of its component."""
        return self._counts[self._components]

    def exact(self, vertex: int) -> int:
        from scipy.sparse.csgraph import breadth_first_order

        component = self._components[vertex]
        if not self._is_exact[component]:
            reached = breadth_first_order(self._matrix, vertex, return_predecessors=False)
            self._counts[component], self._is_exact[component] = len(reached), True
        return int(self._counts[component])


def _shuffled(vertices: NDArray[np.intp], seed: int) -> Iterator[int]:
    """Yield the vertices in a seeded order, by a Fisher-Yates shuffle that runs as it is read."""
    bits, left = randomness.stream(seed, "sources"), vertices.copy()
    for place in range(len(left)):
        other = place + bits.random_raw() % (len(left) - place)
        yield int(left[other])
        left[other] = left[place]

"""Drawing the vertices that searches start from. One that reaches little would time nothing."""

from __future__ import annotations

import json
from collections.abc import Iterator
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
_ARCS_TO_SEARCH = 10**9


def draw(graph: StoredGraph, count: int, seed: int) -> tuple[list[int], str]:
    """Up to `count` vertices, and the rule that they meet. Asking for more extends the list."""

    def fill(folder: Path) -> None:
        (folder / "drawn.json").write_text(json.dumps(_draw(graph.open(), count, seed)))

    entry = cache.obtain(graph.derived("sources", count, seed), fill)
    vertices, rule = json.loads((entry.folder / "drawn.json").read_text())
    return vertices, rule


def _draw(graph: Graph, count: int, seed: int) -> tuple[list[int], str]:
    candidates = np.flatnonzero(graph.out_degrees)
    if not 0 < graph.arcs < 2**31:  # the most that SciPy can search
        return list(islice(_shuffled(candidates, seed), count)) or [0], "any"

    reach = _Reach(graph)
    searches = int(np.clip(_ARCS_TO_SEARCH // (graph.vertices + graph.arcs), 256, 4096))
    sample = list(islice(_shuffled(candidates, seed), searches))
    # In a directed graph the best is a root, or lies in a cycle that nothing leads to.
    roots = np.flatnonzero(graph.in_degrees == 0)
    roots = roots[np.argsort(-graph.out_degrees[roots], kind="stable")[:searches]]
    likely = [int(reach.at_least().argmax()), *roots, *sample]
    rule, least = "tenth", graph.vertices / 10
    if not any(reach.of(vertex) >= least for vertex in likely):
        rule, least = "best", _NEAR_THE_BEST * reach.at_least().max()

    def unsampled() -> Iterator[int]:
        fit = candidates[reach.at_least()[candidates] >= least]
        yield from _shuffled(np.setdiff1d(fit, sample), seed)

    sampled = (vertex for vertex in sample if reach.of(vertex) >= least)
    return list(islice(chain(sampled, unsampled()), count)), rule


class _Reach:
    """How many vertices each one reaches, which is the same throughout a strong component."""

    def __init__(self, graph: Graph) -> None:
        from scipy.sparse.csgraph import connected_components

        self._matrix = graph.to_scipy(np.broadcast_to(1.0, graph.arcs))
        count, self._components = connected_components(self._matrix, connection="strong")
        self._counts = np.bincount(self._components)
        self._is_exact = np.full(count, not graph.directed)

    def at_least(self) -> NDArray[np.intp]:
        return self._counts[self._components]

    def of(self, vertex: int) -> int:
        from scipy.sparse.csgraph import breadth_first_order

        if not self._is_exact[component := self._components[vertex]]:
            reached = breadth_first_order(self._matrix, vertex, return_predecessors=False)
            self._counts[component], self._is_exact[component] = len(reached), True
        return int(self._counts[component])


def _shuffled(vertices: NDArray[np.intp], seed: int) -> Iterator[int]:
    """A Fisher-Yates shuffle, a step at a time."""
    bits, left = randomness.stream(seed, "sources"), vertices.copy()
    for place in range(len(left)):
        other = place + bits.random_raw() % (len(left) - place)
        yield int(left[other])
        left[other] = left[place]

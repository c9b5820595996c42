"""SciPy, on one thread. `_NOTES` says which algorithms are partly graphbench's own code."""

from __future__ import annotations

from typing import Any

import numpy as np
import scipy
from numpy.typing import NDArray
from scipy.sparse import csr_array, triu
from scipy.sparse.csgraph import (
    breadth_first_order,
    connected_components,
    dijkstra,
    minimum_spanning_tree,
)

from graphbench.algorithms.betweenness import dependencies
from graphbench.algorithms.clustering import coefficients
from graphbench.algorithms.label_propagation import propagate
from graphbench.algorithms.triangles import count_triangles
from graphbench.driver import Answer, Backend, LibraryDriver, Problem, Unsupported
from graphbench_drivers import betweenness, reasons

_NOTES = {
    "bfs": "graphbench's code derives the depths from SciPy's search, inside the clock",
    **dict.fromkeys(
        ("pr", "ppr"), "the power iteration is graphbench's code, on SciPy's sparse product"
    ),
    "tc": "the counting is graphbench's code, on SciPy's sparse product",
    **dict.fromkeys(
        ("lcc", "cdlp", "bc"), "the algorithm is graphbench's code, on SciPy's matrices"
    ),
}


class SciPy(LibraryDriver):
    algorithms = ("bfs", "sssp", "pr", "tc", "wcc", "lcc", "cdlp", "bc", "scc", "msf", "ppr")
    honours = ("iterations", "damping", "weighted", "pivots")
    lacks = reasons.absent("SciPy", "kcore", "communities")

    def probe(self) -> Backend:
        return Backend(scipy.__version__, {"numpy": np.__version__})

    def build(self, problem: Problem) -> None:
        graph, algorithm = problem.graph, problem.algorithm
        if algorithm in ("bfs", "sssp", "wcc", "scc", "msf") and graph.arcs >= 2**31:
            raise Unsupported("SciPy's graph searches index with 32 bits, so under 2^31 arcs")
        self.graph: csr_array[Any] = (
            graph.both_ways() if algorithm in ("lcc", "cdlp") else graph.to_scipy()
        )
        if algorithm in ("pr", "ppr"):
            out_weights: NDArray[Any] = self.graph.sum(axis=1)
            self._shares = np.divide(1, out_weights, out=out_weights, where=out_weights != 0)
            self.graph = self.graph.T.tocsr() if graph.directed else self.graph
        if algorithm == "msf":
            self.graph = triu(self.graph, format="csr")
            # Its forest leaves out the edges of weight 0. This lifts them, and keeps the order.
            weights = self.graph.data
            self.graph.data = np.where(weights < 0, weights, np.nextafter(weights, np.inf))

    def solve(self, source: int | None) -> Any:
        # Both directions of an edge are stored, so the searches' default of `directed` is right.
        match self.problem.algorithm, source:
            case "bfs", int(start):
                return _depths(self.graph, start)
            case "sssp", int(start):
                return dijkstra(self.graph, indices=[start])[0]
            case "pr" | "ppr", _:
                ranks, self._steps = _ranks(self.graph, self._shares, self.problem, source)
                return ranks
            case "tc", _:
                return count_triangles(self.graph)
            case "wcc", _ if self.problem.graph.directed:
                return connected_components(self.graph, connection="weak")[1]
            case "wcc" | "scc", _:  # if undirected they are the same, and strong needs no transpose
                return connected_components(self.graph, connection="strong")[1]
            case "lcc", _:
                return coefficients(self.graph)
            case "cdlp", _:
                return propagate(self.graph, self.problem.iterations or 0)
            case "bc", _:
                return dependencies(self.graph, betweenness.sources(self.problem, source))
            case "msf", _:
                return minimum_spanning_tree(self.graph)
            case other, _:
                raise Unsupported(f"it has no {other}")

    def answer(self, result: Any) -> Answer:
        match self.problem.algorithm:
            case "tc":
                return Answer(triangles=result)
            case "msf":
                return Answer(edges=np.column_stack(result.nonzero()))
            case "pr" | "ppr":
                return Answer(values=result, iterations=self._steps)
        return Answer(values=result)

    def notes(self) -> tuple[str, ...]:
        return (_NOTES[self.problem.algorithm],) if self.problem.algorithm in _NOTES else ()


def _depths(matrix: csr_array[Any], source: int) -> NDArray[np.float64]:
    order, level_sizes = _levels(matrix, source)
    depths = np.full(matrix.shape[0], np.inf)
    depths[order] = np.repeat(np.arange(len(level_sizes), dtype=np.int32), level_sizes)
    return depths


def _levels(matrix: csr_array[Any], source: int) -> tuple[NDArray[Any], NDArray[Any]]:
    """SciPy's visiting order, and how many of its vertices are at each depth.

    Along that order the parents' positions never fall, so a binary search finds each level's end.
    """
    order, parents = breadth_first_order(matrix, source)
    positions = np.empty(matrix.shape[0], np.int32)
    positions[order] = np.arange(len(order), dtype=np.int32)
    parent_positions = positions[parents[order[1:]]]
    level_ends = [0, 1]
    while level_ends[-1] < len(order):  # a key of another type would make it convert the array
        level_ends.append(1 + int(parent_positions.searchsorted(np.int32(level_ends[-1]))))
    return order, np.diff(level_ends)


def _ranks(
    incoming: csr_array[Any], shares: NDArray[Any], problem: Problem, source: int | None
) -> tuple[NDArray[np.float64], int]:
    """Rank starts at, and teleports to, the source if there is one, or else all vertices.

    A vertex's share is 1 over the weight that leaves it, or 0 if none does.
    """
    damping, dangling = problem.damping, np.flatnonzero(shares == 0)
    ranks = np.zeros(problem.graph.vertices)
    home, count = (slice(None), len(ranks)) if source is None else (slice(source, source + 1), 1)
    ranks[home] = 1 / count
    step, change = 0, np.inf
    while not problem.is_done(step, change):
        following = incoming @ (ranks * shares)
        following *= damping
        following[home] += (1 - damping + damping * ranks[dangling].sum()) / count
        ranks -= following  # in place, as this loop sets the peak memory on a large graph
        step, change, ranks = step + 1, np.abs(ranks, out=ranks).sum(), following
    return np.asarray(ranks), step

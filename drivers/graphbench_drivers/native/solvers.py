"""For each algorithm, the arrays that its kernel takes and the call that is timed."""

from __future__ import annotations

from abc import ABC, abstractmethod
from collections.abc import Mapping
from functools import reduce
from importlib import import_module
from operator import iadd
from typing import Any, ClassVar

import numpy as np
from numpy.typing import NDArray

from graphbench.driver import Graph, Problem
from graphbench_drivers.delta import automatic_delta
from graphbench_drivers.native import ordering
from graphbench_drivers.native.parallel import Rows

UNREACHED = np.iinfo(np.uint32).max


class Solver(ABC):
    module: ClassVar[str]
    """The module of this package that holds the kernel."""
    threads = 1
    new_ids: Any = None
    """Each vertex's new number, if `build` renumbered them."""

    def __init__(self, params: Mapping[str, Any]) -> None:
        self.params = params
        # Importing a kernel compiles it, or loads it from Numba's cache.
        self.kernel = import_module(f"{__package__}.{self.module}")

    def build(self, problem: Problem) -> None:
        self.rows = _unsigned(problem.graph.offsets, problem.graph.targets)

    @abstractmethod
    def solve(self, source: int | None) -> Any: ...

    def new_id(self, vertex: int | None) -> Any:
        return vertex if self.new_ids is None else self.new_ids[vertex]

    def in_given_order(self, values: NDArray[Any]) -> NDArray[Any]:
        return values if self.new_ids is None else values.take(self.new_ids)


class Bfs(Solver):
    module = "bfs"

    def build(self, problem: Problem) -> None:
        self.outgoing, self.incoming = _outgoing_and_incoming(problem.graph)

    def solve(self, source: int | None) -> Any:
        return self.search(self.outgoing, self.incoming, source).depths

    def search(self, forwards: Rows, backwards: Rows, source: int | None) -> Any:
        alpha, beta = self.params["alpha"], self.params["beta"]
        return self.kernel.search(forwards, backwards, source, alpha, beta, self.threads)


class Betweenness(Bfs):
    module = "betweenness"

    def build(self, problem: Problem) -> None:
        super().build(problem)
        self.pivots = problem.pivots

    def solve(self, source: int | None) -> Any:
        sources = [source] if self.pivots is None else self.pivots
        return reduce(iadd, map(self._dependencies, sources))

    def _dependencies(self, source: int | None) -> Any:
        levels = self.search(self.outgoing, self.incoming, source)
        return self.kernel.accumulate(self.outgoing, self.incoming, levels, self.threads)


class StrongComponents(Bfs):
    module = "strong_components"

    def solve(self, source: int | None) -> Any:
        outgoing, incoming = self.outgoing, self.incoming
        hub = self.kernel.find_hub(outgoing[0], incoming[0])
        from_hub = self.search(outgoing, incoming, hub).depths
        to_hub = from_hub if incoming is outgoing else self.search(incoming, outgoing, hub).depths
        return self.kernel.label(*outgoing, hub, from_hub, to_hub)


class Sssp(Solver):
    module = "sssp"

    def build(self, problem: Problem) -> None:
        graph = problem.graph
        self.delta = float(self.params.get("delta") or automatic_delta(graph))
        self.weights, self.unreached = _compact_weights(graph)
        if self.params["renumber"] and ordering.is_skewed(graph):
            matrix, self.new_ids = ordering.by_degree(graph, self.weights)
            self.rows, self.weights = _unsigned(matrix.indptr, matrix.indices), matrix.data
        else:
            self.rows, self.new_ids = _unsigned(graph.offsets, graph.targets), None
        self.vertices = graph.vertices

    def solve(self, source: int | None) -> Any:
        distances = np.full(self.vertices, self.unreached)
        start = self.new_id(source)
        self.kernel.search(*self.rows, self.weights, distances, start, self.delta, self.threads)
        return self.in_given_order(distances)


class PageRank(Solver):
    module = "pagerank"

    def build(self, problem: Problem) -> None:
        graph = problem.graph
        values = np.ones(graph.arcs, np.bool_) if graph.weights is None else graph.weights
        if self.params["renumber"]:
            matrix, self.new_ids = ordering.by_degree(graph, values)
        else:
            matrix = graph.to_scipy(values)
        columns = matrix.tocsc() if graph.directed else matrix.T  # which is not a copy
        columns.sort_indices()
        out_degrees = np.diff(matrix.indptr).astype(np.uint32)
        del matrix  # before the copies below, to lower the peak memory
        in_degrees = np.diff(columns.indptr).astype(np.uint32) if graph.directed else out_degrees
        # Without renumbering they may be the mapped file's, which has small pages.
        tails = columns.indices.astype(np.int32, copy=self.new_ids is None).view(np.uint32)
        fractions = np.zeros(0)
        if problem.weighted and graph.weights is not None:
            totals = columns.sum(axis=1)
            fractions = columns.data / np.where(totals > 0, totals, 1)[tails]
            out_degrees = (totals > 0).astype(np.uint32)
        self.arrays = in_degrees, tails, fractions, out_degrees, self.kernel.chunks(columns.indptr)
        self.options = problem.damping, problem.tolerance, problem.max_iterations
        self.vertices = graph.vertices

    def homes(self, source: int | None) -> tuple[int, int]:
        """Return the range of new ids that rank teleports to."""
        return 0, self.vertices

    def solve(self, source: int | None) -> Any:
        scratch = np.zeros((2, self.vertices))
        ranks, steps, change = self.kernel.iterate(
            *self.arrays, scratch, self.homes(source), *self.options, self.threads
        )
        return self.in_given_order(ranks), steps, change


class PersonalisedPageRank(PageRank):
    def homes(self, source: int | None) -> tuple[int, int]:
        return self.new_id(source), self.new_id(source) + 1


class Triangles(Solver):
    module = "triangles"

    def solve(self, source: int | None) -> Any:
        return self.kernel.count(*self.rows, self.threads)


class Components(Solver):
    module = "components"

    def build(self, problem: Problem) -> None:
        self.outgoing, self.incoming = _outgoing_and_incoming(problem.graph)
        self.directed = problem.graph.directed

    def solve(self, source: int | None) -> Any:
        return self.kernel.label(*self.outgoing, *self.incoming, self.directed, self.threads)


class Cores(Solver):
    module = "cores"

    def solve(self, source: int | None) -> Any:
        return self.kernel.peel(*self.rows)


class SpanningForest(Solver):
    module = "spanning_forest"

    def build(self, problem: Problem) -> None:
        graph = problem.graph
        self.rows = _unsigned(graph.offsets, graph.targets)
        self.weights = np.ones(graph.arcs) if graph.weights is None else graph.weights

    def solve(self, source: int | None) -> Any:
        return self.kernel.span(*self.rows, self.weights, self.threads)


class Clustering(Solver):
    module = "clustering"

    def build(self, problem: Problem) -> None:
        self.rows, self.arc_counts = _neighbours(problem.graph)

    def solve(self, source: int | None) -> Any:
        return self.kernel.coefficients(*self.rows, self.arc_counts, self.threads)


class LabelPropagation(Solver):
    module = "label_propagation"

    def build(self, problem: Problem) -> None:
        self.rows, self.arc_counts = _neighbours(problem.graph)
        self.steps = problem.iterations

    def solve(self, source: int | None) -> Any:
        return self.kernel.propagate(*self.rows, self.arc_counts, self.steps, self.threads)


SOLVERS: dict[str, type[Solver]] = {
    "bfs": Bfs,
    "sssp": Sssp,
    "pr": PageRank,
    "tc": Triangles,
    "wcc": Components,
    "lcc": Clustering,
    "cdlp": LabelPropagation,
    "bc": Betweenness,
    "kcore": Cores,
    "scc": StrongComponents,
    "msf": SpanningForest,
    "ppr": PersonalisedPageRank,
}


def _unsigned(offsets: NDArray[Any], targets: NDArray[Any]) -> Rows:
    """Copy the arrays. A mapped file has small pages, and a copy gets the faster huge ones."""
    return offsets.astype(np.uint64), targets.astype(np.uint32)


def _outgoing_and_incoming(graph: Graph) -> tuple[Rows, Rows]:
    outgoing = _unsigned(graph.offsets, graph.targets)
    if not graph.directed:
        return outgoing, outgoing
    transposed = graph.transposed()
    return outgoing, _unsigned(transposed.offsets, transposed.targets)


def _neighbours(graph: Graph) -> tuple[Rows, NDArray[Any]]:
    """Return each vertex's neighbours in either direction, and how many arcs join each pair."""
    matrix = graph.both_ways()
    return _unsigned(matrix.indptr, matrix.indices), matrix.data


def _compact_weights(graph: Graph) -> tuple[NDArray[Any], np.generic]:
    """Return the weights in the smallest exact type, and the distance that means unreached."""
    assert graph.weights is not None
    heaviest = graph.weight_range[1]
    if heaviest < 256 and heaviest * graph.vertices < UNREACHED and graph.has_integer_weights:
        return graph.weights.astype(np.uint8), np.uint32(UNREACHED)
    return graph.weights, np.float64(np.inf)

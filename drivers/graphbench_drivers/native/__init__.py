"""Our own kernels, compiled by Numba: the reference for large graphs, and a CPU baseline."""

from __future__ import annotations

from importlib import import_module
from typing import Any

import numba
import numpy as np
from numpy.typing import NDArray

from graphbench.driver import (
    Answer,
    Backend,
    Graph,
    LibraryDriver,
    Parameter,
    Problem,
    Unsupported,
)
from graphbench.version import VERSION
from graphbench_drivers.delta import automatic_delta, delta_parameter
from graphbench_drivers.native import ordering

_MODULES = {"bfs": "bfs", "sssp": "sssp", "pr": "pagerank", "tc": "triangles"}
_MODULES |= {"wcc": "components", "lcc": "clustering", "cdlp": "label_propagation"}
_MODULES |= {"bc": "betweenness"}
_UNREACHED = np.iinfo(np.uint32).max
_CORES: int = numba.get_num_threads()
# Below this a second thread gains little, and on a busy machine every wait for it is long.
_ARCS_FOR_THREADS = 2**15


class Native(LibraryDriver):
    algorithms = tuple(_MODULES)
    honours = ("iterations", "damping")
    starts_early = True
    parameters = (
        Parameter(
            "alpha",
            float,
            "bfs pulls once the frontier has 1/alpha of the arcs left",
            15.0,
            suggestions=(2, 5, 15, 40, 120, 400),
            algorithms=("bfs", "bc"),
            positive=True,
        ),
        Parameter(
            "beta",
            float,
            "bfs pushes again once it has under 1/beta of the vertices",
            18.0,
            suggestions=(2, 6, 18, 50, 200),
            algorithms=("bfs", "bc"),
            positive=True,
        ),
        delta_parameter(float),
    )

    def probe(self) -> Backend:
        return Backend(VERSION, {"numba": numba.__version__})

    def start(self, algorithm: str) -> None:
        """Importing a kernel compiles it, or loads it from Numba's cache."""
        self._kernel = import_module(f"{__name__}.{_MODULES[algorithm]}")

    def build(self, problem: Problem) -> None:
        graph = problem.graph
        self._threads = _CORES if graph.arcs >= _ARCS_FOR_THREADS else 1
        self._places: Any = None  # each vertex's number, where they are renumbered
        numba.set_num_threads(self._threads)
        match problem.algorithm:
            case "lcc" | "cdlp":
                both = graph.both_ways()
                self._both = *_unsigned(both.indptr, both.indices), both.data
            case "pr":
                rows, self._places = ordering.by_degree(graph, np.ones(graph.arcs, np.bool_))
                degrees, columns = np.diff(rows.indptr).astype(np.uint32), rows.tocsc()
                del rows
                lengths = np.diff(columns.indptr).astype(np.uint32) if graph.directed else degrees
                tails, chunks = (
                    columns.indices.astype(np.uint32),
                    self._kernel.chunks(columns.indptr),
                )
                self._columns = lengths, tails, degrees, chunks
            case "sssp":
                self._weights, self._unreached = _narrowest(graph)
                self._delta = float(self.params.get("delta") or automatic_delta(graph))
                offsets: NDArray[Any] = graph.offsets
                targets = graph.targets
                if ordering.is_skewed(graph):
                    rows, self._places = ordering.by_degree(graph, self._weights)
                    offsets, targets, self._weights = rows.indptr, rows.indices, rows.data
                self._out = _unsigned(offsets, targets)
            case _:
                self._out = self._in = _unsigned(graph.offsets, graph.targets)
                if graph.directed and problem.algorithm != "tc":
                    reverse = graph.transposed()
                    self._in = _unsigned(reverse.offsets, reverse.targets)

    def solve(self, source: int | None) -> Any:
        problem = self.problem
        match problem.algorithm:
            case "bfs":
                return self._depths(source)
            case "sssp":
                distances = np.full(problem.graph.vertices, self._unreached)
                start = source if self._places is None else self._places[source]
                self._kernel.search(
                    *self._out, self._weights, distances, start, self._delta, self._threads
                )
                return distances if self._places is None else distances.take(self._places)
            case "pr":
                rule = problem.damping, problem.tolerance, problem.max_iterations
                ranks, *ending = self._kernel.iterate(
                    *self._columns, np.zeros((2, problem.graph.vertices)), *rule, self._threads
                )
                return ranks.take(self._places), *ending
            case "tc":
                return self._kernel.count(*self._out, self._threads)
            case "wcc":
                directed = problem.graph.directed
                return self._kernel.label(*self._out, *self._in, directed, self._threads)
            case "lcc":
                return self._kernel.coefficients(*self._both, self._threads)
            case "cdlp":
                return self._kernel.propagate(*self._both, problem.iterations, self._threads)
            case "bc":
                depths = self._depths(source)
                return self._kernel.accumulate(*self._out, *self._in, depths, self._threads)
            case other:
                raise Unsupported(f"it has no {other}")

    def _depths(self, source: int | None) -> Any:
        thresholds = self.params["alpha"], self.params["beta"]
        return self._kernel.search(*self._out, *self._in, source, *thresholds, self._threads)

    def notes(self) -> tuple[str, ...]:
        is_renumbered = self._places is not None
        return ("building numbers the vertices by degree, and a run undoes that",) * is_renumbered

    def answer(self, result: Any) -> Answer:
        if self.problem.algorithm == "tc":
            return Answer(triangles=result)
        if self.problem.algorithm == "pr":
            ranks, steps, change = result
            self.problem.is_done(steps, change)  # or it has given up
            return Answer(values=ranks, iterations=steps)
        if result.dtype == np.uint32:
            result = np.where(result == _UNREACHED, np.inf, result)
        return Answer(values=result)


def _unsigned(offsets: NDArray[Any], targets: NDArray[Any]) -> tuple[NDArray[Any], NDArray[Any]]:
    """Copies, since a mapped file has small pages and NumPy asks for huge ones."""
    return offsets.astype(np.uint64), targets.astype(np.uint32)


def _narrowest(graph: Graph) -> tuple[NDArray[Any], np.generic]:
    """The weights in the smallest type that is exact, and the distance that means unreached."""
    assert graph.weights is not None
    heaviest = graph.weight_range[1]
    if heaviest < 256 and heaviest * graph.vertices < _UNREACHED and graph.has_integer_weights:
        return graph.weights.astype(np.uint8), np.uint32(_UNREACHED)
    return graph.weights, np.float64(np.inf)

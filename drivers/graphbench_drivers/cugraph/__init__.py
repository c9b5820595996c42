"""cuGraph on one GPU, through pylibcugraph or the Python layer above it."""

from __future__ import annotations

from dataclasses import replace
from functools import cache
from importlib import import_module
from importlib.util import find_spec
from typing import Any

import numpy as np
from numpy.typing import NDArray

from graphbench.driver import (
    Answer,
    Backend,
    Failure,
    Figure,
    LibraryDriver,
    Measurement,
    Parameter,
    Problem,
    Unavailable,
    Unsupported,
)
from graphbench_drivers import reasons
from graphbench_drivers.communities import METHOD
from graphbench_drivers.cugraph.arrays import ArrayLayer
from graphbench_drivers.cugraph.frames import DataFrameLayer
from graphbench_drivers.cugraph.layers import PAGERANKS, Layer, bc_sources

_MAX_ARCS = 2_147_483_100  # the most rows that cuGraph takes on one GPU
_MAX_PATHS = 2**31 - 1  # bc counts shortest paths in the type of the vertex ids, which is int32
_IN_WEIGHTS_TYPE = ("sssp", "msf", "communities", *PAGERANKS)  # or in float32, without weights
_HASH_MAPS_NOTE = (
    "each call builds two hash maps of all vertex ids to find its source, inside the clock"
)
# The pool grows as needed. RMM's default is half of the free memory, which would leave too
# little for the second worker of a comparison.
_FIRST_POOL_BYTES = 2**30
_LAYERS: dict[str, type[Layer]] = {"pylibcugraph": ArrayLayer, "cugraph": DataFrameLayer}


class CuGraph(LibraryDriver):
    algorithms = (
        *("bfs", "sssp", "pr", "tc", "wcc", "bc"),
        *("kcore", "scc", "msf", "ppr", "communities"),
    )
    honours = ("iterations", "damping", "weighted", "pivots", "resolution")
    lacks = reasons.absent("cuGraph", "lcc", "cdlp")
    parameters = (
        Parameter(
            "layer",
            str,
            "the package whose call is timed; cugraph adds its data frames",
            default="pylibcugraph",
            choices=tuple(_LAYERS),
            tunable=False,
        ),
        Parameter(
            "precision",
            str,
            "arithmetic of sssp, pr, ppr, msf and communities; float64 needs a column of weights",
            default="float32",
            choices=("float32", "float64"),
            tunable=False,
        ),
        Parameter("pool", bool, "allocate from an RMM pool", default=True),
        Parameter(
            "direction_optimizing",
            bool,
            "let pylibcugraph's bfs pull, on an undirected graph",
            default=True,
            algorithms=("bfs",),
        ),
        METHOD,
    )

    def probe(self) -> Backend:
        package = str(self.params["layer"])
        if find_spec(package) is None:
            raise Unavailable(
                f"{package} is not installed. In graphbench's checkout, run "
                "pip install '.[cugraph-cu13]', or '.[cugraph-cu12]' for CUDA 12"
            )
        try:  # an import alone succeeds without a GPU
            import cupy

            cupy.cuda.runtime.getDeviceCount()
            modules = [import_module(name) for name in (package, *_LAYERS[package].dependencies)]
            cupy.asarray(np.zeros(1, np.int32))
            name = cupy.cuda.runtime.getDeviceProperties(0)["name"].decode()
        except Exception as error:
            raise Unavailable(
                f"cuGraph is installed but cannot use a GPU ({type(error).__name__}: {error}). "
                "It needs an NVIDIA GPU, and a driver for its CUDA version: see nvidia-smi"
            ) from error
        libraries = {module.__name__: module.__version__ for module in modules[1:]}
        idle_parameters = ("direction_optimizing",) if package == "cugraph" else ()
        return Backend(modules[0].__version__, libraries, name, idle_parameters=idle_parameters)

    def start(self, algorithm: str) -> None:
        import cupy
        import rmm.statistics

        self._statistics, self._runtime = rmm.statistics, cupy.cuda.runtime
        _set_up_memory(bool(self.params["pool"]))
        self._layer = _LAYERS[str(self.params["layer"])](self.params)

    def prepare(self, problem: Problem) -> float:
        _require_supported(problem, str(self.params["precision"]))
        self._statistics.push_statistics()
        build_ms = super().prepare(problem)
        self._graph_bytes: int = self._statistics.pop_statistics().current_bytes
        self._run_bytes: dict[int | None, int] = {}
        return build_ms

    def build(self, problem: Problem) -> None:
        if problem.algorithm == "wcc":  # cuGraph demands both directions of every arc
            problem = replace(problem, graph=problem.graph.undirected())
            if problem.graph.arcs > _MAX_ARCS:
                raise Unsupported(
                    f"cuGraph takes at most {_MAX_ARCS:,} arcs on one GPU, and its wcc needs both "
                    f"directions of every arc, which makes {problem.graph.arcs:,}"
                )
        weights, precision = problem.graph.weights, str(self.params["precision"])
        if weights is None and problem.algorithm in _IN_WEIGHTS_TYPE and precision == "float64":
            weights = np.ones(problem.graph.arcs)
        self._layer.build(problem, None if weights is None else weights.astype(precision))
        self.graph = self._layer.graph

    def measure(self, source: int | None, warmup: int, runs: int) -> Measurement:
        self._source = source
        problem = self.problem
        if _is_undirected_scc(problem):
            problem = replace(problem, algorithm="wcc")
        self._call = self._layer.call(problem, source)
        measurement = super().measure(source, warmup, runs)
        if source not in self._run_bytes:  # measure the memory in one more, untimed run
            self._statistics.push_statistics()
            self.solve(source)
            self.synchronize()
            self._run_bytes[source] = self._statistics.pop_statistics().peak_bytes
        used_bytes = int(self._graph_bytes + self._run_bytes[source])
        return replace(measurement, device_memory_bytes=used_bytes)

    def solve(self, source: int | None) -> Any:
        return self._call()

    def synchronize(self) -> None:
        self._runtime.deviceSynchronize()

    def answer(self, result: Any) -> Answer:
        algorithm, graph = self.problem.algorithm, self.problem.graph
        must_converge = algorithm in PAGERANKS and not self.problem.iterations
        if must_converge and not result[-1]:
            raise Failure(
                f"PageRank did not converge in {self.problem.max_iterations} iterations. "
                "Try cugraph:precision=float64"
            )
        precision: Any = self.params["precision"] if algorithm in _IN_WEIGHTS_TYPE else "float64"
        if algorithm == "msf":
            return Answer(edges=np.column_stack(self._layer.ends(result)), precision=precision)
        vertices, column = self._layer.columns(algorithm, result)
        if algorithm == "tc":
            return Answer(triangles=int(column.sum(dtype=np.int64)) / 3)
        limits = np.iinfo(column.dtype) if column.dtype.kind == "i" else np.finfo(column.dtype)
        # The rows come in cuGraph's own order. One that is missing leaves a NaN, which is wrong.
        values = np.full(graph.vertices, np.nan)
        values[vertices] = np.where(column == limits.max, np.inf, column)
        if algorithm == "bc":
            return self._betweenness(values)
        figures = (Figure("modularity", result[-1]),) if algorithm == "communities" else ()
        return Answer(values=values, precision=precision, figures=figures)

    def _betweenness(self, values: NDArray[np.float64]) -> Answer:
        """Allow for cuGraph's scaling of the sum from k sources to an estimate for all of them.

        It multiplies by (n - 1) / k, and at the sources by (n - 1) / (k - 1) unless k is n - 1.
        """
        graph, sources = self.problem.graph, bc_sources(self.problem, self._source)
        others = max(1, graph.vertices - 1)
        if len(sources) == 1:
            values[sources] = 0  # in place of 0/0
        elif len(sources) != others:
            values[sources] *= (len(sources) - 1) / len(sources)
        scale = others / len(sources) / (1 if graph.directed else 2)
        return Answer(values=values, precision="float32", scale=scale, limit=_MAX_PATHS)

    def notes(self) -> tuple[str, ...]:
        notes = [f"the RMM pool is {'on' if self.params['pool'] else 'off'}"]
        if self.problem.algorithm in _IN_WEIGHTS_TYPE:
            notes.append(f"the arithmetic is {self.params['precision']}")
        if self.problem.algorithm in ("bfs", "sssp"):
            notes.append(_HASH_MAPS_NOTE)
        if _is_undirected_scc(self.problem):
            notes.append("the call is wcc, which cuGraph prescribes for an undirected graph")
        return (*notes, *self._layer.notes(self.problem))


@cache  # a second call would free the memory of arrays that are still on the device
def _set_up_memory(pool: bool) -> None:
    import cupy
    import rmm
    from rmm.allocators.cupy import rmm_cupy_allocator

    rmm.reinitialize(pool_allocator=pool, initial_pool_size=_FIRST_POOL_BYTES)
    cupy.cuda.set_allocator(rmm_cupy_allocator)  # every result is copied into a CuPy array
    rmm.statistics.enable_statistics()


def _is_undirected_scc(problem: Problem) -> bool:
    return problem.algorithm == "scc" and not problem.graph.directed


def _require_supported(problem: Problem, precision: str) -> None:
    if problem.graph.arcs > _MAX_ARCS:
        raise Unsupported(f"cuGraph takes at most {_MAX_ARCS:,} arcs on one GPU")
    heaviest = problem.graph.weight_range[1]
    if heaviest == 0 and problem.algorithm == "sssp":
        raise Unsupported("all weights are 0, and so is cuGraph's bucket width. Use --weights unit")
    if heaviest * problem.graph.vertices > float(np.finfo(precision).max):
        raise Unsupported("sums of weights may overflow float32. Use cugraph:precision=float64")

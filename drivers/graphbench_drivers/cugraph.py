"""cuGraph, through its Python API, on one GPU."""

from __future__ import annotations

from dataclasses import replace
from functools import cache
from importlib.util import find_spec
from typing import Any

import numpy as np

from graphbench.driver import (
    DAMPING,
    MAX_ITERATIONS,
    Answer,
    Backend,
    Failure,
    LibraryDriver,
    Measurement,
    Parameter,
    Problem,
    Unavailable,
    Unsupported,
)

_MAX_ARCS = 2_147_483_100  # the most rows that cuGraph takes on one GPU
_COLUMNS = {"bfs": "distance", "sssp": "distance", "pr": "pagerank", "tc": "counts"}


class CuGraph(LibraryDriver):
    parameters = (
        Parameter(
            "precision",
            str,
            "arithmetic of sssp and pr; float64 makes pr read a column of weights",
            default="float32",
            choices=("float32", "float64"),
            tunable=False,
        ),
        Parameter("pool", bool, "allocate from an RMM pool", default=True),
    )

    def probe(self) -> Backend:
        if find_spec("cugraph") is None:
            raise Unavailable(
                "cuGraph is not installed. In graphbench's checkout, run "
                "pip install '.[cugraph-cu13]', or '.[cugraph-cu12]' for CUDA 12"
            )
        try:  # an import alone succeeds without a GPU
            import cupy

            cupy.cuda.runtime.getDeviceCount()
            import cudf
            import cugraph

            cudf.Series(np.zeros(1, np.int32))
            name = cupy.cuda.runtime.getDeviceProperties(0)["name"].decode()
        except Exception as error:
            raise Unavailable(
                f"cuGraph is installed but cannot use a GPU ({type(error).__name__}: {error}). "
                "It needs an NVIDIA GPU, and a driver for its CUDA version: see nvidia-smi"
            ) from error
        return Backend(
            cugraph.__version__, {"cudf": cudf.__version__, "cupy": cupy.__version__}, name
        )

    def start(self, algorithm: str) -> None:
        import cudf
        import cugraph
        import cupy
        import rmm
        import rmm.statistics

        self._cudf, self._cugraph, self._statistics = cudf, cugraph, rmm.statistics
        self._runtime = cupy.cuda.runtime
        _set_up_memory(rmm, self.params["pool"])

    def prepare(self, problem: Problem) -> float:
        _require_supported(problem, str(self.params["precision"]))
        self._statistics.push_statistics()
        build_ms = super().prepare(problem)
        self._graph_bytes: int = self._statistics.pop_statistics().current_bytes
        return build_ms

    def build(self, problem: Problem) -> None:
        graph, precision = problem.graph, str(self.params["precision"])
        columns: dict[str, Any] = {"source": graph.tails(), "destination": graph.targets}
        if graph.weights is not None:
            columns["weight"] = graph.weights.astype(precision)
        elif problem.algorithm == "pr" and precision == "float64":
            columns["weight"] = np.ones(graph.arcs)  # the arithmetic follows the weights' type
        self._graph = self._cugraph.Graph(directed=graph.directed)
        self._graph.from_cudf_edgelist(
            self._cudf.DataFrame(columns),
            source="source",
            destination="destination",
            weight="weight" if "weight" in columns else None,
            renumber=True,
            store_transposed=problem.algorithm == "pr",  # or the first run would rebuild it
            symmetrize=False,  # both directions are there already
            vertices=self._cudf.Series(np.arange(graph.vertices, dtype=np.int32)),
        )

    def measure(self, source: int | None, warmup: int, runs: int) -> Measurement:
        if self.problem.algorithm == "bfs":  # given a scalar, every call would sort all the ids
            self._start = self._cudf.DataFrame({"vertex": np.array([source], np.int32)})
        measurement = super().measure(source, warmup, runs)
        self._statistics.push_statistics()
        self.solve(source)
        self.synchronize()
        run_bytes = self._statistics.pop_statistics().peak_bytes
        return replace(measurement, device_memory_bytes=int(self._graph_bytes + run_bytes))

    def solve(self, source: int | None) -> Any:
        match self.problem.algorithm:
            case "bfs":
                return self._cugraph.bfs(self._graph, start=self._start)
            case "sssp":
                return self._cugraph.sssp(self._graph, source=source)
            case "pr":
                return self._cugraph.pagerank(
                    self._graph,
                    alpha=DAMPING,
                    max_iter=MAX_ITERATIONS,
                    tol=self.problem.tolerance,
                    fail_on_nonconvergence=False,
                )
            case _:
                return self._cugraph.triangle_count(self._graph)

    def synchronize(self) -> None:
        self._runtime.deviceSynchronize()

    def answer(self, result: Any) -> Answer:
        algorithm = self.problem.algorithm
        frame, has_converged = result if algorithm == "pr" else (result, True)
        if not has_converged:
            raise Failure(
                f"PageRank did not converge in {MAX_ITERATIONS} iterations. "
                "Try cugraph:precision=float64"
            )
        column = frame[_COLUMNS[algorithm]].to_numpy()
        if algorithm == "tc":
            return Answer(triangles=int(column.sum(dtype=np.int64)) / 3)
        limits = np.iinfo(column.dtype) if algorithm == "bfs" else np.finfo(column.dtype)
        # The rows come in cuGraph's own order. One that is missing leaves a NaN, which is wrong.
        values = np.full(self.problem.graph.vertices, np.nan)
        values[frame["vertex"].to_numpy()] = np.where(column == limits.max, np.inf, column)
        return Answer(
            values=values, precision="float32" if column.dtype == np.float32 else "float64"
        )

    def notes(self) -> tuple[str, ...]:
        notes = [f"the RMM pool is {'on' if self.params['pool'] else 'off'}"]
        if self.problem.algorithm in ("sssp", "pr"):
            notes.append(f"the arithmetic is {self.params['precision']}")
        if self.problem.algorithm == "sssp":
            notes.append("each call also sorts all vertex ids, inside the clock")
        return tuple(notes)


@cache  # doing it again would pull the memory from under whatever is still on the device
def _set_up_memory(rmm: Any, pool: bool) -> None:
    rmm.reinitialize(pool_allocator=pool)
    rmm.statistics.enable_statistics()


def _require_supported(problem: Problem, precision: str) -> None:
    if problem.graph.arcs > _MAX_ARCS:
        raise Unsupported(f"cuGraph takes at most {_MAX_ARCS:,} arcs on one GPU")
    heaviest = problem.graph.weight_range[1]
    if heaviest == 0:
        raise Unsupported("all weights are 0, and so is cuGraph's bucket width. Use --weights unit")
    if heaviest * problem.graph.vertices > float(np.finfo(precision).max):
        raise Unsupported("the distances may overflow float32. Use cugraph:precision=float64")

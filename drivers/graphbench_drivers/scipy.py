"""SciPy, on one thread. Only its Dijkstra is used as it comes: see `_OURS`."""

from __future__ import annotations

from itertools import pairwise
from typing import Any

import numpy as np
import scipy
from numpy.typing import NDArray
from scipy.sparse import csr_array
from scipy.sparse.csgraph import breadth_first_order, dijkstra

from graphbench.driver import (
    DAMPING,
    MAX_ITERATIONS,
    Answer,
    Backend,
    Failure,
    LibraryDriver,
    Problem,
    Unsupported,
)

_OURS = {
    "bfs": "graphbench's code derives the depths from SciPy's search, inside the clock",
    "pr": "the power iteration is graphbench's code, on SciPy's sparse product",
    "tc": "the counting is graphbench's code, on SciPy's sparse product",
}
_WEDGES_PER_BLOCK = 1 << 24


class SciPy(LibraryDriver):
    def probe(self) -> Backend:
        return Backend(scipy.__version__, {"numpy": np.__version__})

    def build(self, problem: Problem) -> None:
        if problem.algorithm in ("bfs", "sssp") and problem.graph.arcs >= 2**31:
            raise Unsupported("SciPy's graph searches index with 32 bits, so under 2^31 arcs")
        self._matrix = problem.graph.to_scipy()
        if problem.algorithm == "pr" and problem.graph.directed:
            self._matrix = self._matrix.T.tocsr()

    def solve(self, source: int | None) -> Any:
        # Both directions of an edge are stored, so the searches' default of `directed` is right.
        match self.problem.algorithm, source:
            case "bfs", int(start):
                return _depths(self._matrix, start)
            case "sssp", int(start):
                return dijkstra(self._matrix, indices=[start])[0]
            case "pr", _:
                return _ranks(self._matrix, self.problem.graph.out_degrees, self.problem.tolerance)
            case "tc", _:
                return _triangles(self._matrix)
            case other, _:
                raise Unsupported(f"it has no {other}")

    def answer(self, result: Any) -> Answer:
        return Answer(triangles=result) if self.problem.algorithm == "tc" else Answer(values=result)

    def notes(self) -> tuple[str, ...]:
        return (_OURS[self.problem.algorithm],) if self.problem.algorithm in _OURS else ()


def _depths(matrix: csr_array[Any], source: int) -> NDArray[np.float64]:
    """Parents never move back along the visiting order, so one search finds each level's end."""
    order, parents = breadth_first_order(matrix, source)
    place = np.empty(matrix.shape[0], np.intp)
    place[order] = np.arange(len(order))
    parent_places = place[parents[order[1:]]]
    ends = [0, 1]
    while ends[-1] < len(order):
        ends.append(1 + int(parent_places.searchsorted(ends[-1])))
    depths = np.full(matrix.shape[0], np.inf)
    depths[order] = np.repeat(np.arange(len(ends) - 1), np.diff(ends))
    return depths


def _ranks(
    incoming: csr_array[Any], out_degrees: NDArray[np.int64], tolerance: float
) -> NDArray[np.float64]:
    count = len(out_degrees)
    dangling, shares = np.flatnonzero(out_degrees == 0), DAMPING / np.maximum(out_degrees, 1)
    ranks = np.full(count, 1 / count)
    for _ in range(MAX_ITERATIONS):
        previous, ranks = ranks, incoming @ (ranks * shares)
        ranks += (1 - DAMPING + DAMPING * previous[dangling].sum()) / count
        if np.abs(ranks - previous).sum() < tolerance:
            return np.asarray(ranks)
    raise Failure(f"PageRank did not converge in {MAX_ITERATIONS} iterations")


def _triangles(matrix: csr_array[Any]) -> int:
    """Point each edge at its end of higher degree, and count the two-step paths that close."""
    degrees = np.diff(matrix.indptr)
    rank = np.empty(len(degrees), np.int32)
    rank[np.argsort(degrees, kind="stable")] = np.arange(len(degrees))
    tails, heads = np.repeat(rank, degrees), rank[matrix.indices]
    is_upward = tails < heads
    ends = tails[is_upward], heads[is_upward]
    upward = csr_array((np.ones(len(ends[0]), np.int32), ends), shape=matrix.shape)

    # SciPy cannot mask a product, so blocks of rows keep the unmasked one small.
    wedges = np.cumsum(upward @ np.diff(upward.indptr).astype(np.int64))
    starts = np.unique(wedges.searchsorted(np.arange(0, wedges[-1], _WEDGES_PER_BLOCK)))
    blocks = (upward[start:stop] for start, stop in pairwise([*starts, len(degrees)]))
    return sum(int((block @ upward).multiply(block).data.sum(dtype=np.int64)) for block in blocks)

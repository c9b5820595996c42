"""The one form of a graph that every driver is given."""

from __future__ import annotations

from collections.abc import Iterator
from dataclasses import dataclass
from functools import cached_property, lru_cache
from pathlib import Path
from typing import TYPE_CHECKING, Any

import numpy as np
from numpy.typing import NDArray

if TYPE_CHECKING:
    from scipy.sparse import csr_array

MAX_VERTICES = 2**31 - 1
KEPT_OPEN = 4  # how many graphs stay open at once; each holds file descriptors and its degrees
_ARCS_PER_SLICE = 1 << 20


@dataclass(frozen=True, eq=False)
class Graph:
    """Compressed sparse rows over vertices 0..n-1, sorted, without self-loops or duplicates.

    The arcs that leave `v` end at `targets[offsets[v]:offsets[v + 1]]`. An undirected graph
    holds each edge as two arcs of equal weight. The arrays may be read-only memory maps.
    """

    offsets: NDArray[np.int64]
    targets: NDArray[np.int32]
    weights: NDArray[np.float64] | None
    directed: bool

    @property
    def vertices(self) -> int:
        return len(self.offsets) - 1

    @property
    def arcs(self) -> int:
        return len(self.targets)

    @property
    def edges(self) -> int:
        """The arcs of a directed graph, or the edges of an undirected one counted once."""
        return self.arcs if self.directed else self.arcs // 2

    @cached_property
    def out_degrees(self) -> NDArray[np.int64]:
        return np.diff(self.offsets)

    @cached_property
    def in_degrees(self) -> NDArray[np.int64]:
        if not self.directed:
            return self.out_degrees
        degrees = np.zeros(self.vertices, np.int64)
        np.add.at(degrees, self.targets, 1)
        return degrees

    @cached_property
    def weight_range(self) -> tuple[float, float]:
        """The lightest and the heaviest weight; an arc without one weighs 1."""
        if self.weights is None or not self.arcs:
            return 1.0, 1.0
        return float(self.weights.min()), float(self.weights.max())

    @cached_property
    def has_integer_weights(self) -> bool:
        if self.weights is None:
            return True
        parts = np.array_split(self.weights, self.arcs // _ARCS_PER_SLICE + 1)
        return all(np.array_equal(part, np.rint(part)) for part in parts)

    def tails(self) -> NDArray[np.int32]:
        """Return the vertex that each arc leaves, in the order of `targets`."""
        return np.repeat(np.arange(self.vertices, dtype=np.int32), self.out_degrees)

    def edge_list(self) -> tuple[NDArray[np.int32], NDArray[np.int32], NDArray[np.float64] | None]:
        """Return the tails, heads and weights, with each undirected edge once."""
        tails = self.tails()
        once = slice(None) if self.directed else tails < self.targets
        return tails[once], self.targets[once], None if self.weights is None else self.weights[once]

    def transposed(self) -> Graph:
        """Return the graph with every arc reversed."""
        if not self.directed:
            return self
        values = np.ones(self.arcs, np.bool_) if self.weights is None else self.weights
        columns = self.to_scipy(values).tocsc()
        offsets, targets = columns.indptr.astype(np.int64), columns.indices.astype(np.int32)
        return Graph(offsets, targets, None if self.weights is None else columns.data, True)

    def unweighted(self) -> Graph:
        return Graph(self.offsets, self.targets, None, self.directed)

    def undirected(self) -> Graph:
        """Return the graph with every arc as an edge. Of two opposite arcs the lighter counts."""
        from graphbench.graph import csr  # it imports SciPy, which a worker may not have

        if not self.directed:
            return self
        arcs = csr.Arcs(self.vertices, self.tails(), self.targets.copy(), self.weights)
        rows = csr.compress(arcs, np.minimum, directed=False)
        return Graph(rows.offsets, rows.targets, rows.weights, directed=False)

    def both_ways(self) -> csr_array[np.int8]:
        """Return a matrix of how many arcs join two neighbours: 1, or 2 if they go both ways."""
        arcs = self.to_scipy(np.full(self.arcs, 1 if self.directed else 2, np.int8))
        return (arcs + arcs.T).tocsr() if self.directed else arcs

    def slices(self) -> Iterator[tuple[slice, NDArray[np.int32]]]:
        """Yield the arcs in slices of bounded length, each with the tails of its arcs."""
        for start in range(0, self.arcs, _ARCS_PER_SLICE):
            stop = min(start + _ARCS_PER_SLICE, self.arcs)
            first, last = np.searchsorted(self.offsets, [start, stop - 1], side="right") - 1
            bounds = self.offsets[first : last + 2].clip(start, stop)
            counts = bounds[1:] - bounds[:-1]
            yield slice(start, stop), np.repeat(np.arange(first, last + 1, dtype=np.int32), counts)

    def to_scipy(self, values: NDArray[Any] | None = None) -> csr_array[Any]:
        """Return the adjacency matrix. It holds `values`, or else the weights, or else ones."""
        from scipy.sparse import csr_array

        if values is None:
            values = np.ones(self.arcs) if self.weights is None else self.weights
        # SciPy wants one index type; narrowing the offsets saves widening all the targets.
        offsets = self.offsets.astype(np.int32) if self.arcs < 2**31 else self.offsets
        return csr_array((values, self.targets, offsets), shape=(self.vertices, self.vertices))


@dataclass(frozen=True)
class GraphFiles:
    """A handle small enough to send to a worker, which then maps the same pages as everyone."""

    offsets: Path
    targets: Path
    weights: Path | None
    directed: bool

    @property
    def paths(self) -> list[Path]:
        return [path for path in (self.offsets, self.targets, self.weights) if path]

    def open(self) -> Graph:
        return _opened(self, tuple(path.stat().st_ctime_ns for path in self.paths))


@dataclass(frozen=True)
class GraphBytes:
    """A graph that is sent to a worker whole. It opens read-only, as a mapped one does."""

    offsets: bytes
    targets: bytes
    weights: bytes | None
    directed: bool

    @classmethod
    def of(cls, graph: Graph) -> GraphBytes:
        weights = None if graph.weights is None else np.asarray(graph.weights, np.float64).tobytes()
        offsets, targets = np.asarray(graph.offsets, np.int64), np.asarray(graph.targets, np.int32)
        return cls(offsets.tobytes(), targets.tobytes(), weights, graph.directed)

    def open(self) -> Graph:
        weights = None if self.weights is None else np.frombuffer(self.weights, np.float64)
        offsets = np.frombuffer(self.offsets, np.int64)
        return Graph(offsets, np.frombuffer(self.targets, np.int32), weights, self.directed)


@lru_cache(KEPT_OPEN)
def _opened(files: GraphFiles, _stamps: tuple[int, ...]) -> Graph:
    """Map the files. `_stamps` is only a cache key, so that rewritten files are mapped again."""
    weights = mapped(files.weights) if files.weights else None
    return Graph(mapped(files.offsets), mapped(files.targets), weights, files.directed)


def mapped(path: Path) -> NDArray[Any]:
    return np.asarray(np.load(path, mmap_mode="r"))

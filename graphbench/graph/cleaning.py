"""From arcs as a source lists them to the canonical graph."""

from __future__ import annotations

from dataclasses import dataclass, replace
from typing import Any

import numpy as np
from numpy.typing import NDArray
from scipy.sparse import coo_array, csr_array

from graphbench.errors import InputError
from graphbench.graph.canonical import MAX_VERTICES, Graph
from graphbench.graph.ids import VertexIds
from graphbench.graph.options import Duplicates
from graphbench.memory import require_memory
from graphbench.text import counted

DIRECTION_ASSUMED = (
    "nothing declares a direction, so each entry is an arc; --undirected makes edges"
)

_KEPT = {
    "min": ", keeping the lightest weight",
    "max": ", keeping the heaviest weight",
    "sum": ", adding up their weights",
    "count": "",
}
_MERGES: dict[Duplicates, np.ufunc] = {"min": np.minimum, "max": np.maximum}


@dataclass
class RawGraph:
    """Arcs between vertices 0..n-1 in any order, self-loops and duplicates included.

    `clean` takes the arrays away and overwrites them, so that a graph is never in memory twice.
    """

    ids: VertexIds
    tails: NDArray[np.int32]
    heads: NDArray[np.int32]
    weights: NDArray[np.float64] | None
    directed: bool
    notes: tuple[str, ...] = ()

    def with_edges(self, is_edge: NDArray[np.bool_]) -> RawGraph:
        """For a file that says of each entry whether it is an arc or an undirected edge."""
        if is_edge.all() or not is_edge.any():
            return replace(self, directed=not is_edge.any() and (self.directed or len(is_edge) > 0))
        back = is_edge & (self.tails != self.heads)
        note = f"it mixes arcs with {counted(int(is_edge.sum()), 'edge')}, each made two arcs"
        return RawGraph(
            self.ids,
            np.append(self.tails, self.heads[back]),
            np.append(self.heads, self.tails[back]),
            None if self.weights is None else np.append(self.weights, self.weights[back]),
            True,
            (*self.notes, note),
        )


@dataclass(frozen=True)
class Cleaning:
    """How many of the listed arcs were dropped, and why."""

    self_loops: int
    duplicates: int

    def notes(self, merging: Duplicates) -> list[str]:
        counts = {"self-loop": self.self_loops, "duplicate": self.duplicates}
        dropped = " and ".join(counted(count, kind) for kind, count in counts.items() if count)
        kept = _KEPT[merging] if self.duplicates else ""
        return [f"cleaning dropped {dropped}{kept}"] if dropped else []


def require_room(name: str, vertices: int, entries: int, *, directed: bool, weighted: bool) -> None:
    """Refuse a graph that is past the limits, or too large to clean in this machine's memory."""
    if vertices > MAX_VERTICES:
        raise InputError(
            f"{name}: {vertices} vertices are too many to hold; the limit is {MAX_VERTICES}."
        )
    if not vertices:
        raise InputError(f"{name}: the graph has no vertices, so there is nothing to measure.")
    index_bytes = 4 if entries < 2**30 else 8
    arc_bytes = index_bytes + (8 if weighted else 1)
    needed = 48 * vertices + entries * (2 * arc_bytes + 6 if directed else 4 * arc_bytes + 2)
    require_memory(needed, f"{name}: {vertices} vertices and {entries} entries")


def clean(raw: RawGraph, duplicates: Duplicates = "min") -> tuple[Graph, Cleaning]:
    """Drop self-loops, merge duplicates, sort rows, mirror undirected edges."""
    if duplicates == "count":
        raw.weights = np.ones(len(raw.tails))
    weighted, listed = raw.weights is not None, len(raw.tails)
    matrix = _sorted_rows(raw)
    self_loops = listed - matrix.nnz
    matrix = _merged(matrix, _MERGES.get(duplicates, np.add))
    cleaning = Cleaning(self_loops, duplicates=listed - self_loops - matrix.nnz)

    offsets, targets = matrix.indptr.astype(np.int64), matrix.indices.astype(np.int32, copy=False)
    weights = matrix.data if weighted else None
    if not raw.directed:
        # Row v is the lower triangle's row v followed by the upper triangle's, so it stays sorted.
        upper = matrix.tocsc()
        upper_offsets, upper_targets, upper_weights = upper.indptr, upper.indices, upper.data
        del matrix, upper
        lengths = np.column_stack([np.diff(offsets), np.diff(upper_offsets)]).ravel()
        is_lower = np.repeat(np.tile([True, False], len(raw.ids)), lengths)
        offsets += upper_offsets
        targets = _interleave(is_lower, targets, upper_targets)
        del upper_targets
        if weights is not None:
            weights = _interleave(is_lower, weights, upper_weights)
    return Graph(offsets, targets, weights, raw.directed), cleaning


def _sorted_rows(raw: RawGraph) -> csr_array[Any]:
    """Empty `raw` into a matrix without a diagonal; its lower triangle, if undirected."""
    tails, heads = raw.tails, raw.heads
    values = np.ones(len(tails), np.bool_) if raw.weights is None else raw.weights
    raw.tails = raw.heads = np.empty(0, np.int32)
    raw.weights = None

    proper = tails != heads
    if not proper.all():
        tails = tails[proper]
        heads = heads[proper]
        values = values[proper]
    del proper
    if not raw.directed:
        tails, heads = np.maximum(tails, heads), np.minimum(tails, heads, out=heads)

    entries = coo_array((values, (tails, heads)), shape=(len(raw.ids), len(raw.ids)))
    entries.has_canonical_format = True  # or tocsr() would add duplicates up
    matrix = entries.tocsr()
    matrix.sort_indices()
    return matrix


def _merged(matrix: csr_array[Any], merge: np.ufunc) -> csr_array[Any]:
    is_first = np.ones(matrix.nnz + 1, np.bool_)
    np.not_equal(matrix.indices[1:], matrix.indices[:-1], out=is_first[1:-1])
    is_first[matrix.indptr] = True
    repeats = np.flatnonzero(~is_first)
    if not len(repeats):
        return matrix
    values = matrix.data[is_first[:-1]]
    with np.errstate(over="ignore"):
        merge.at(values, repeats - np.arange(1, len(repeats) + 1), matrix.data[repeats])
    if not np.isfinite(values).all():
        raise InputError("the weights of duplicates overflow when added. Use :duplicates=max.")
    offsets = matrix.indptr - np.searchsorted(repeats, matrix.indptr).astype(matrix.indptr.dtype)
    return csr_array((values, matrix.indices[is_first[:-1]], offsets), shape=matrix.shape)


def _interleave(
    is_first: NDArray[np.bool_], first: NDArray[Any], second: NDArray[Any]
) -> NDArray[Any]:
    merged = np.empty(len(is_first), first.dtype)
    merged[is_first] = first
    merged[~is_first] = second
    return merged

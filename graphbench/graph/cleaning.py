"""Turning the arcs that a file or a generator lists into the canonical graph."""

from __future__ import annotations

from dataclasses import dataclass, replace

import numpy as np
from numpy.typing import NDArray

from graphbench.errors import InputError
from graphbench.graph import csr
from graphbench.graph.canonical import MAX_VERTICES, Graph
from graphbench.graph.ids import VertexIds
from graphbench.graph.options import Duplicates
from graphbench.memory import require_memory
from graphbench.text import counted

DIRECTION_ASSUMED = "read as directed, since neither the file nor --undirected says otherwise"

_HOW_MERGED = {
    "min": ", keeping the lightest weight",
    "max": ", keeping the heaviest weight",
    "sum": ", adding up their weights",
    "count": "",
}
_MERGES = {"min": np.minimum, "max": np.maximum, "sum": np.add, "count": np.add}


@dataclass
class RawGraph:
    """Arcs between vertices 0..n-1 in any order, self-loops and duplicates included."""

    ids: VertexIds
    tails: NDArray[np.int32]
    heads: NDArray[np.int32]
    weights: NDArray[np.float64] | None
    directed: bool
    notes: tuple[str, ...] = ()

    def with_edges(self, is_edge: NDArray[np.bool_]) -> RawGraph:
        """Set the direction, for a file that marks each entry as an arc or as an edge."""
        if not len(is_edge):
            return self
        if is_edge.all() or not is_edge.any():
            return replace(self, directed=not is_edge.any())
        mirrored = is_edge & (self.tails != self.heads)
        note = f"it mixes arcs with {counted(int(is_edge.sum()), 'edge')}, each made two arcs"
        return RawGraph(
            self.ids,
            np.append(self.tails, self.heads[mirrored]),
            np.append(self.heads, self.tails[mirrored]),
            None if self.weights is None else np.append(self.weights, self.weights[mirrored]),
            True,
            (*self.notes, note),
        )


@dataclass(frozen=True)
class Cleaning:
    """How many of the listed arcs were dropped, and why."""

    self_loops: int
    duplicates: int

    def notes(self, merging: Duplicates) -> list[str]:
        """Return a note on what was dropped, if anything was."""
        counts = {"self-loop": self.self_loops, "duplicate": self.duplicates}
        dropped = " and ".join(counted(count, kind) for kind, count in counts.items() if count)
        kept = _HOW_MERGED[merging] if self.duplicates else ""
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
    # An estimate of the peak in `clean`. An undirected entry becomes two arcs.
    needed = 48 * vertices + entries * (2 * arc_bytes + 6 if directed else 4 * arc_bytes + 2)
    require_memory(needed, f"{name}: {vertices} vertices and {entries} entries")


def clean(raw: RawGraph, duplicates: Duplicates = "min") -> tuple[Graph, Cleaning]:
    """Make the canonical graph. This empties `raw`, so that a graph is never in memory twice."""
    if duplicates == "count":
        raw.weights = np.ones(len(raw.tails))
    arcs = csr.Arcs(len(raw.ids), raw.tails, raw.heads, raw.weights)
    raw.tails = raw.heads = np.empty(0, np.int32)
    raw.weights = None
    rows = csr.compress(arcs, _MERGES[duplicates], directed=raw.directed)
    graph = Graph(rows.offsets, rows.targets, rows.weights, raw.directed)
    return graph, Cleaning(rows.self_loops, rows.duplicates)

"""A graph with the vertices that a case starts from, and the edits that make it smaller."""

from __future__ import annotations

from collections.abc import Callable
from dataclasses import dataclass, replace
from functools import cached_property
from typing import Any

import numpy as np
from numpy.typing import NDArray
from scipy.sparse import coo_array, csr_array
from scipy.sparse.csgraph import breadth_first_order, connected_components

from graphbench.graph import cache, csr
from graphbench.graph.canonical import Graph

Indices = NDArray[Any]  # of vertices, or of places in the list of edges
Weights = NDArray[np.float64]


@dataclass(frozen=True, eq=False)
class Example:
    """Every edit returns a new example, with the vertices in the same order unless stated."""

    graph: Graph
    starts: tuple[int, ...] = ()  # the source or the pivots. At least one survives every edit
    earlier: tuple[int | None, ...] = ()  # the source, if any, of each call that comes first

    @property
    def size(self) -> int:
        return self.graph.vertices + self.graph.edges + len(self.starts) + len(self.earlier)

    @cached_property
    def fingerprint(self) -> str:
        arrays = self.graph.offsets, self.graph.targets, self.graph.weights
        checksums = [cache.array_checksum(array) for array in arrays if array is not None]
        return cache.key(checksums, self.starts, self.earlier)

    @cached_property
    def edges(self) -> tuple[Indices, Indices, Weights | None]:
        return self.graph.edge_list()

    @cached_property
    def degrees(self) -> Indices:
        return np.bincount(np.concatenate(self.edges[:2]), minlength=self.graph.vertices)

    @property
    def named(self) -> list[int]:
        """The vertices that a call starts from."""
        return [v for v in dict.fromkeys((*self.starts, *self.earlier)) if v is not None]

    @cached_property
    def is_used(self) -> NDArray[np.bool_]:
        """Whether each vertex has an edge, or a call starts from it."""
        is_used: NDArray[np.bool_] = self.degrees > 0
        is_used[self.named] = True
        return is_used

    def gaps(self) -> list[range]:
        """The runs of unused vertices. They matter only for the ids that they give to the rest."""
        bounds = np.flatnonzero(np.diff(self.is_used, prepend=True, append=True))
        return [range(start, stop) for start, stop in bounds.reshape(-1, 2).tolist()]

    def nearest_first(self, centre: int) -> tuple[Indices, Indices]:
        """Order the used vertices and the edges, so that every prefix surrounds `centre`.

        The edges of a breadth-first tree come first, since they alone keep every distance.
        """
        reached, parents = breadth_first_order(self._matrix(), centre, directed=False)
        listed = np.concatenate([[centre, *self.named], reached, np.flatnonzero(self.is_used)])
        vertices = listed[np.sort(np.unique(listed, return_index=True)[1])]
        rank = np.zeros(self.graph.vertices, np.int64)
        rank[vertices] = np.arange(len(vertices))
        tails, heads, _ = self.edges
        is_outside_tree = (parents[heads] != tails) & (parents[tails] != heads)
        farther_end = np.maximum(rank[tails], rank[heads])
        return vertices, np.argsort(is_outside_tree * len(rank) + farther_end, kind="stable")

    def without_vertices(self, vertices: Indices | range) -> Example:
        is_kept = np.ones(self.graph.vertices, np.bool_)
        is_kept[vertices] = False
        if self.starts and not is_kept[list(self.starts)].any():
            is_kept[self.starts[0]] = True
        if not is_kept.any():
            return self
        return self.renumbered(np.where(is_kept, np.cumsum(is_kept) - 1, -1))

    def without_edges(self, edges: Indices) -> Example:
        tails, heads, weights = self.edges
        is_kept = np.ones(len(tails), np.bool_)
        is_kept[edges] = False
        weights = None if weights is None else weights[is_kept]
        return self._with_edges(self.graph.vertices, tails[is_kept], heads[is_kept], weights)

    def without_starts(self, places: Indices) -> Example:
        starts = tuple(np.delete(self.starts, places).tolist())
        return replace(self, starts=starts or self.starts[:1])

    def without_earlier(self, places: Indices) -> Example:
        return replace(self, earlier=tuple(np.delete(np.array(self.earlier), places).tolist()))

    def contracted(self, edges: Indices) -> Example:
        """Merge the two ends of each of these edges, which shortens the paths through them."""
        _, groups = connected_components(self._matrix(edges), directed=False)
        return self.renumbered(groups)

    def bypassed(self, edge: int) -> Example:
        """Contract an edge, and add its weight to its head's other edges to keep the distances."""
        tails, heads, weights = self.edges
        if weights is None:
            return self
        is_onward = tails == heads[edge]
        if not self.graph.directed:
            is_onward |= heads == heads[edge]
        longer = self.reweighted(np.flatnonzero(is_onward), lambda old: old + weights[edge])
        return longer.contracted(np.array([edge]))

    def merged(self, first: int, second: int) -> Example:
        """Make one vertex of two, which need not be neighbours."""
        new_ids = np.arange(self.graph.vertices)
        new_ids[second] = first
        return self.renumbered(np.unique(new_ids, return_inverse=True)[1])

    def in_order(self, vertices: Indices) -> Example:
        """Give these vertices the first ids, in this order."""
        order = np.append(vertices, np.setdiff1d(np.arange(self.graph.vertices), vertices))
        return self.renumbered(np.argsort(order))

    def renumbered(self, new_ids: Indices) -> Example:
        """Vertices that get the same id are merged, and those that get -1 are removed."""
        tails, heads, weights = self.edges
        tails, heads = new_ids[tails], new_ids[heads]
        is_kept = (tails >= 0) & (heads >= 0)
        weights = None if weights is None else weights[is_kept]
        graph = self._with_edges(new_ids.max() + 1, tails[is_kept], heads[is_kept], weights).graph
        starts = dict.fromkeys(int(new_ids[vertex]) for vertex in self.starts)
        earlier = (None if vertex is None else int(new_ids[vertex]) for vertex in self.earlier)
        return Example(
            graph, tuple(v for v in starts if v != -1), tuple(v for v in earlier if v != -1)
        )

    def reweighted(self, edges: Indices, change: Callable[[Weights], Weights | float]) -> Example:
        tails, heads, weights = self.edges
        if weights is None:
            return self
        weights = weights.copy()
        with np.errstate(all="ignore"):
            weights[edges] = change(weights[edges])
        if not np.isfinite(weights).all():
            return self
        return self._with_edges(self.graph.vertices, tails, heads, weights)

    def _with_edges(
        self, vertices: int, tails: Indices, heads: Indices, weights: Weights | None
    ) -> Example:
        arcs = csr.Arcs(int(vertices), tails.astype(np.int32), heads.astype(np.int32), weights)
        rows = csr.compress(arcs, np.minimum, directed=self.graph.directed)
        graph = Graph(rows.offsets, rows.targets, rows.weights, self.graph.directed)
        return replace(self, graph=graph)

    def _matrix(self, edges: Indices | slice = slice(None)) -> csr_array[np.float64]:
        ends, count = (self.edges[0][edges], self.edges[1][edges]), self.graph.vertices
        return coo_array((np.ones(len(ends[0])), ends), shape=(count, count)).tocsr()

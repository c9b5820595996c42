"""Edges between ids of any kind, gathered piece by piece, and the vertices that they name."""

from __future__ import annotations

from collections.abc import Iterable
from dataclasses import dataclass
from typing import Any, NamedTuple

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc
from numpy.typing import NDArray

from graphbench.graph.cleaning import RawGraph, require_room
from graphbench.graph.ids import VertexIds
from graphbench.graph.readers import spelled_ids
from graphbench.memory import require_memory

_PIECES_BETWEEN_MEMORY_CHECKS = 16


class Piece(NamedTuple):
    """Ids are a NumPy array of natural numbers, or else an Arrow array of text."""

    tails: Any
    heads: Any
    weights: NDArray[np.float64] | None = None
    is_edge: NDArray[np.bool_] | None = None


def narrowed(numbers: NDArray[Any]) -> NDArray[Any]:
    return numbers.astype(np.int32 if numbers.max(initial=0) < 2**31 else np.int64)


@dataclass
class Edges:
    subject: str
    tails: Any
    heads: Any
    weights: NDArray[np.float64] | None
    is_edge: NDArray[np.bool_] | None

    @classmethod
    def gathered(cls, subject: str, pieces: Iterable[Piece]) -> Edges:
        columns: list[list[Any]] = [[] for _ in Piece._fields]
        held_bytes = 0
        for count, piece in enumerate(pieces, 1):
            for column, part in zip(columns, piece, strict=True):
                column += [] if part is None else [part]
                held_bytes += 0 if part is None else part.nbytes
            if count % _PIECES_BETWEEN_MEMORY_CHECKS == 0:  # a list of edges declares no size
                require_memory(held_bytes, f"{subject}: the edges read so far")
        tails, heads, weights, is_edge = (_joined(column) for column in columns)
        if tails is None:
            tails = heads = np.empty(0, np.int32)
        return cls(subject, tails, heads, weights, is_edge)

    @property
    def are_numbered(self) -> bool:
        return isinstance(self.tails, np.ndarray)

    @property
    def largest_id(self) -> int:
        return int(max(self.tails.max(initial=0), self.heads.max(initial=0)))

    def graph(self, ids: range | NDArray[np.int64] | None = None) -> RawGraph:
        """Directed, between the ids that occur, or these. An end that is not among them is -1."""
        tails, heads, vertex_of = self.tails, self.heads, None
        if not self.are_numbered:
            distinct: Any = pc.unique(pa.chunked_array([*tails.chunks, *heads.chunks])).sort()
            tails, heads = (
                np.asarray(pc.index_in(each, value_set=distinct)) for each in (tails, heads)
            )
            found, vertex_of = spelled_ids.interpret(distinct.to_pylist(), tails, heads)
        else:
            found = VertexIds(self._distinct() if ids is None else ids)
        count = ids.stop - ids.start if isinstance(ids, range) else len(found)
        require_room(
            self.subject, count, len(tails), directed=True, weighted=self.weights is not None
        )
        self.tails = self.heads = None
        tails = self._places(tails, found) if vertex_of is None else vertex_of[tails]
        heads = self._places(heads, found) if vertex_of is None else vertex_of[heads]
        raw, self.weights = RawGraph(found, tails, heads, self.weights, True), None
        return raw

    def _distinct(self) -> NDArray[np.int64]:
        if self.largest_id > 8 * len(self.tails):
            ends = pa.chunked_array(
                [pa.array(each, pa.int64()) for each in (self.tails, self.heads)]
            )
            return np.sort(np.asarray(pc.unique(ends)))
        occurs = np.zeros(self.largest_id + 1, np.bool_)
        occurs[self.tails] = occurs[self.heads] = True
        return np.flatnonzero(occurs)

    @staticmethod
    def _places(ends: NDArray[Any], ids: VertexIds) -> NDArray[np.int32]:
        known = ids.ascending
        if isinstance(known, range):
            return np.asarray(ends - known.start, np.int32)
        known = np.asarray(known, np.int64)
        if (largest := max(known[-1], ends.max(initial=0))) > 8 * len(ends):
            found: Any = pc.index_in(pa.array(ends, pa.int64()), value_set=pa.array(known))
            return np.array(found.fill_null(-1), np.int32)
        table = np.full(int(largest) + 1, -1, np.int32)
        table[known] = np.arange(len(ids))
        return np.asarray(table[ends])


def _joined(parts: list[Any]) -> Any:
    """It empties the list, so that one column at most is in memory twice."""
    if not parts:
        return None
    whole = np.concatenate(parts) if isinstance(parts[0], np.ndarray) else pa.chunked_array(parts)
    parts.clear()
    return whole

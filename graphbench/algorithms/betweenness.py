"""Betweenness from one source or many, compared within rounding.

A vertex's value is the source's dependency on it (Brandes, 2001): the share of the shortest paths
to a target that pass through the vertex, summed over all targets. Paths follow arcs and ignore
weights. The source's own value is 0. With `pivots`, the dependencies of that many seeded sources
are summed, and `all` gives exact betweenness. Nothing is normalised, so on an undirected graph
each pair counts once from either end.
"""

from __future__ import annotations

import math
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace
from typing import TYPE_CHECKING, Any, Literal

import numpy as np
from numpy.typing import NDArray

from graphbench.algorithms.answer_kinds import Values
from graphbench.algorithms.case import Case, compare_within
from graphbench.algorithms.slips import Slip, scale_factor
from graphbench.algorithms.traversal import edges_within
from graphbench.algorithms.verdict import Verdict
from graphbench.answer import Answer, Vector
from graphbench.graph.canonical import Graph
from graphbench.graph.sources import draw
from graphbench.graph.stored import StoredGraph
from graphbench.schema import Count
from graphbench.status import Reason, Status
from graphbench.text import counted

if TYPE_CHECKING:
    from scipy.sparse import csr_array

_ARCS_PER_BATCH = 1 << 22
_CONTROL_PIVOTS = 2
_MOST_FLOAT32_ERROR = 0.05  # however large the hubs are

# The tails and heads of the arcs to the next level.
_Level = tuple[NDArray[np.int32], NDArray[np.int32]]


@dataclass(frozen=True)
class Betweenness(Values):
    name = "bc"
    title = "Betweenness"
    place = 8
    # These are shares of 1 plus the dependency, since that is the term which the algorithm sums.
    tolerance = 1e-8
    float32_tolerance = 1e-4

    pivots: Count | Literal["all"] | None = None

    @property
    def takes_source(self) -> bool:
        return self.pivots is None

    @property
    def takes_seed(self) -> bool:
        return isinstance(self.pivots, int)

    @property
    def definition(self) -> str:
        if self.pivots == "all":
            return "Betweenness was exact, without weights."
        sources = counted(self.pivots, "seeded source") if self.pivots else "one source"
        return f"Betweenness was Brandes's dependencies of {sources}, without weights."

    def choose_pivots(self, graph: StoredGraph, seed: int) -> Sequence[int] | None:
        if self.pivots == "all":
            return range(graph.open().vertices)
        return draw(graph, self.pivots, seed)[0] if self.pivots else None

    def for_controls(self) -> Betweenness:
        return replace(self, pivots=_CONTROL_PIVOTS) if self.pivots else self

    def whole(self, answer: Answer, graph: Graph) -> Vector | None:
        values = answer.whole(graph.vertices)
        return None if values is None else values / answer.scale

    def credited_edges(self, case: Case, result: Vector | None) -> int | None:
        if case.pivots:
            return case.graph.edges * len(case.pivots)
        if result is None:
            return None
        graph, is_reached = case.graph, result > 0
        is_reached[case.start] = True
        # A reached vertex with no dependency is one arc beyond these.
        is_reached[graph.targets[np.repeat(is_reached, graph.out_degrees)]] = True
        return edges_within(graph, is_reached)

    def solve(self, case: Case) -> Vector:
        return dependencies(case.graph.to_scipy(), case.pivots or [case.start])

    def compare(self, case: Case, answer: Answer, expected: Vector) -> Verdict:
        right, sums = expected * answer.scale, (1 + expected) * answer.scale
        verdict = compare_within(case, answer, right, sums * self.tolerance_for(answer))
        if verdict.is_wrong and answer.precision == "float32":
            terms = max(case.graph.out_degrees.max(), case.graph.in_degrees.max())
            worst = min(_MOST_FLOAT32_ERROR, 2.0**-23 * terms)
            if not compare_within(case, answer, right, sums * worst).is_wrong:
                doubt = (
                    f"it is within {worst:.2%}, and float32 sums at the hubs allow no closer check"
                )
                return Verdict(Status.PARTIAL, doubt, Reason.IMPRECISE)
        return verdict

    def overflow(self, case: Case, answer: Answer, expected: Vector) -> str:
        searches = _searches(case.graph.to_scipy(), case.pivots or [case.start])
        most = max(log_paths.max() for log_paths, _ in searches)
        if most < math.log(answer.limit) - 1:
            return ""
        return (
            f"a vertex has about 10^{most / math.log(10):.0f} shortest paths, and it counts "
            f"to {answer.limit:.2g}"
        )

    def slips(self, case: Case, answer: Answer, expected: Vector) -> Iterator[Slip]:
        result = self.whole(answer, case.graph)
        if result is not None and self.takes_source:
            own = np.where(np.arange(len(expected)) == case.start, result, 0)
            yield "the source had a dependency on itself, where it has to have 0", expected + own
        factor = scale_factor(answer, expected) / answer.scale
        if factor and abs(factor - 1) > 10 * self.float32_tolerance:
            yield f"every value were scaled by {factor:.6g}", expected * factor
        yield from super().slips(case, answer, expected)

    def matches_slip(self, case: Case, answer: Answer, slipped: Vector) -> bool:
        """Use relative errors alone, since adding 1 would swamp values that are scaled down."""
        right = slipped * answer.scale
        return not compare_within(case, answer, right, right * self.float32_tolerance).is_wrong


def dependencies(matrix: csr_array[Any], sources: Sequence[int]) -> Vector:
    """Sum the dependencies of the sources."""
    total = np.zeros(matrix.shape[0])
    for log_paths, levels in _searches(matrix, sources):
        result = np.zeros(len(log_paths))
        for tails, heads in reversed(levels[1:]):
            shares = np.exp(log_paths[tails] - log_paths[heads])
            np.add.at(result, tails, shares * (1 + result[heads]))
        total += result.reshape(-1, len(total)).sum(axis=0)
    return total


def _searches(
    matrix: csr_array[Any], sources: Sequence[int]
) -> Iterator[tuple[Vector, list[_Level]]]:
    """Search from many sources at once, since a small level is not worth a call of NumPy."""
    batch = _ARCS_PER_BATCH // (matrix.nnz + matrix.shape[0]) + 1
    for first in range(0, len(sources), batch):
        yield _log_paths(matrix, sources[first : first + batch])


def _log_paths(matrix: csr_array[Any], sources: Sequence[int]) -> tuple[Vector, list[_Level]]:
    """Count the shortest paths to each vertex, in logarithms: on a grid they overflow a float.

    Each source has a copy of the n vertices to itself: in the k-th copy, vertex v is k * n + v.
    """
    count = matrix.shape[0]
    log_paths, levels = np.full(count * len(sources), -np.inf), []
    frontier = (count * np.arange(len(sources)) + np.array(sources)).astype(np.int32)
    log_paths[frontier] = 0
    most, shares = log_paths.copy(), np.zeros(len(log_paths))
    while len(frontier):
        rows = matrix[frontier % count]
        tails = np.repeat(frontier, np.diff(rows.indptr))
        heads = rows.indices if len(sources) == 1 else rows.indices + tails - tails % count
        is_new = log_paths[heads] == -np.inf
        tails, heads = tails[is_new], heads[is_new]
        np.maximum.at(most, heads, log_paths[tails])
        np.add.at(shares, heads, np.exp(log_paths[tails] - most[heads]))
        frontier = np.unique(heads)
        log_paths[frontier] = most[frontier] + np.log(shares[frontier])
        levels.append((tails, heads))
    return log_paths, levels

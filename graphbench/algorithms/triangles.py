"""Triangles of the undirected simple graph, each counted once, compared exactly."""

from __future__ import annotations

from typing import TYPE_CHECKING

import numpy as np

from graphbench.algorithms.answer import Answer, Vector
from graphbench.algorithms.base import Algorithm, Question, differences, plain_number

if TYPE_CHECKING:
    from graphbench.graph.canonical import Graph
    from graphbench.graph.stored import StoredGraph


class TriangleCount(Algorithm):
    name = "tc"
    title = "Triangle counting"
    place = 4
    aliases = ("triangles",)

    def view(self, graph: StoredGraph) -> StoredGraph:
        return graph.unweighted().undirected()

    def whole(self, answer: Answer, graph: Graph) -> Vector | None:
        return None if answer.triangles is None else np.array([answer.triangles], np.float64)

    def summarize(self, result: Vector) -> dict[str, float | None]:
        return {"triangles": plain_number(result[0])}

    def fault(self, question: Question, answer: Answer, expected: Vector) -> str:
        if answer.triangles is not None and answer.triangles != expected[0]:
            return f"{answer.triangles:.15g} triangles, expected {expected[0]:.0f}"
        if answer.values is None:
            return ""
        vertices = answer.at_revealed(np.arange(question.graph.vertices))
        due = np.array([_triangles_at(question.graph, vertex) for vertex in vertices])
        return differences(question, answer, due, answer.numbers != due)


def _triangles_at(graph: Graph, vertex: int) -> int:
    """The edges among the vertex's neighbours."""

    def neighbours(of: int) -> np.ndarray:
        return graph.targets[graph.offsets[of] : graph.offsets[of + 1]]

    is_neighbour = np.zeros(graph.vertices, np.bool_)
    is_neighbour[neighbours(vertex)] = True
    return sum(int(is_neighbour[neighbours(other)].sum()) for other in neighbours(vertex)) // 2

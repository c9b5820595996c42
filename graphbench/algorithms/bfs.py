"""Breadth-first search: each vertex's number of arcs from the source, compared exactly."""

import numpy as np

from graphbench.algorithms.answer import Answer, Vector
from graphbench.algorithms.base import Question, differences
from graphbench.algorithms.traversal import Traversal


class BreadthFirstSearch(Traversal):
    name = "bfs"
    title = "BFS"
    place = 1

    def differing(self, question: Question, answer: Answer, expected: Vector) -> str:
        expected = answer.at_revealed(expected)
        differs = answer.numbers != expected
        if answer.digits or answer.decimals:
            differs &= ~np.isclose(answer.numbers, expected, rtol=0, atol=answer.print_error())
        return differences(question, answer, expected, differs)

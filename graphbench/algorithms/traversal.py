"""What the searches from a source have in common."""

from __future__ import annotations

from abc import abstractmethod
from typing import TYPE_CHECKING

import numpy as np
from numpy.typing import NDArray

from graphbench.algorithms.answer import Answer, Vector
from graphbench.algorithms.base import Algorithm, Question, plain_number

if TYPE_CHECKING:
    from graphbench.graph.canonical import Graph


class Traversal(Algorithm):
    takes_source = True

    @abstractmethod
    def differing(self, question: Question, answer: Answer, expected: Vector) -> str:
        """How the revealed values depart from the expected ones, if they do."""

    def fault(self, question: Question, answer: Answer, expected: Vector) -> str:
        if answer.reached is not None:
            is_reached = np.isfinite(expected)
            if answer.reached != (due := np.count_nonzero(is_reached)):
                return f"{answer.reached:,} vertices reached, expected {due:,}"
            if answer.reached_arcs not in (None, arcs := _arcs_from(question.graph, is_reached)):
                return f"the vertices reached have {answer.reached_arcs:,} arcs, expected {arcs:,}"
        return "" if answer.values is None else self.differing(question, answer, expected)

    def edges_done(self, graph: Graph, result: Vector | None) -> int | None:
        """The edges of the reached part, as Graph500 counts them."""
        if result is None:
            return None
        arcs = _arcs_from(graph, np.isfinite(result))
        return arcs if graph.directed else arcs // 2

    def summarize(self, result: Vector) -> dict[str, float | None]:
        reached = result.compress(result != np.inf)
        return {
            "reached": len(reached),
            "max": plain_number(reached.max(initial=0)),
            "sum": plain_number(reached.sum()),
        }


def _arcs_from(graph: Graph, is_chosen: NDArray[np.bool_]) -> int:
    return int(np.einsum("i,i", graph.out_degrees, is_chosen))

"""What every algorithm defines, and the steps of a check that they share."""

from __future__ import annotations

import math
from abc import ABC, abstractmethod
from dataclasses import dataclass
from typing import TYPE_CHECKING, Any, ClassVar

import numpy as np
from numpy.typing import NDArray

from graphbench.algorithms.answer import Answer, Vector
from graphbench.status import Status

if TYPE_CHECKING:
    from graphbench.graph.canonical import Graph
    from graphbench.graph.ids import VertexIds
    from graphbench.graph.stored import StoredGraph

NO_ANSWER = "the driver gave no answer to check"

_EXAMPLES = 3


@dataclass(frozen=True, eq=False)
class Question:
    """One case as the check sees it."""

    graph: Graph
    ids: VertexIds
    source: int | None


@dataclass(frozen=True)
class Verdict:
    status: Status
    detail: str = ""
    is_variant: bool = False  # checked against `own_reference`, and not a reference driver


class Algorithm(ABC):
    name: ClassVar[str]
    title: ClassVar[str]
    place: ClassVar[int]  # in reports
    aliases: ClassVar[tuple[str, ...]] = ()
    takes_source: ClassVar[bool] = False
    takes_weights: ClassVar[bool] = False

    def __str__(self) -> str:
        return self.name

    def view(self, graph: StoredGraph) -> StoredGraph:
        """The form of the graph that the problem is posed on."""
        return graph if self.takes_weights else graph.unweighted()

    def obstacle(self, graph: Graph) -> str:
        """Why the problem is not defined on this graph, if it is not."""
        return ""

    def whole(self, answer: Answer, graph: Graph) -> Vector | None:
        """The complete result, if the answer holds it. A reference has to."""
        return answer.whole(graph.vertices)

    def edges_done(self, graph: Graph, result: Vector | None) -> int | None:
        """The edges that one run is credited with, for edges per second."""
        return graph.edges

    @abstractmethod
    def summarize(self, result: Vector) -> dict[str, float | None]:
        """A few figures that stand for a complete result in a record."""

    @abstractmethod
    def fault(self, question: Question, answer: Answer, expected: Vector) -> str:
        """How a well-formed answer departs from the expected result, if it does."""

    def own_reference(self, question: Question, answer: Answer) -> Vector | None:
        """The expected result, where the answer is to a variant that no reference driver solves."""
        return None

    def judge(self, question: Question, answer: Answer, expected: Vector | None) -> Verdict:
        count = question.graph.vertices
        is_whole = self.whole(answer, question.graph) is not None
        is_empty = not is_whole and not answer.numbers.size and answer.reached is None
        fault, is_variant = _malformation(question, answer), False
        if not fault and not is_empty:
            if (own := self.own_reference(question, answer)) is not None:
                expected, is_variant = own, True
            if expected is not None:
                fault = self.fault(question, answer, expected)
        if fault or answer.objection:
            findings = (fault, answer.objection, answer.suspect)
            return Verdict(Status.WRONG, "; ".join(filter(None, findings)), is_variant)
        if is_empty:
            return Verdict(Status.UNCHECKED, NO_ANSWER)
        if expected is None:
            return Verdict(Status.UNCHECKED)
        if is_whole:
            return Verdict(Status.VERIFIED, "", is_variant)
        extent = f"the {answer.numbers.size:,} values revealed, of {count:,}, match"
        if answer.values is None:
            extent = "the size of the reached part, which is all that is revealed, matches"
        detail = "; ".join(filter(None, (extent, answer.assurance)))
        return Verdict(Status.PARTIAL, detail, is_variant)


def differences(
    question: Question, answer: Answer, expected: NDArray[Any], differs: NDArray[np.bool_]
) -> str:
    """How many revealed values differ, and the first few, under the user's own ids."""
    places = np.flatnonzero(differs)
    if not len(places):
        return ""
    examples = []
    for place in places[:_EXAMPLES]:
        vertex = place if answer.vertices is None else answer.vertices[place]
        examples.append(
            f"vertex {question.ids[vertex]} has {_shown(answer.numbers[place])}, "
            f"expected {_shown(expected[place])}"
        )
    verb = "differs" if len(places) == 1 else "differ"
    return f"{len(places):,} of {len(differs):,} values {verb}: {'; '.join(examples)}"


def plain_number(value: float) -> float | None:
    """A number that JSON can hold: an integer where it is one, and null for NaN or infinity."""
    if not math.isfinite(value):
        return None
    return int(value) if abs(value) < 2**53 and value == int(value) else float(value)


def _shown(value: float) -> str:
    return "no path" if value == math.inf else f"{value:.15g}"


def _malformation(question: Question, answer: Answer) -> str:
    """What is wrong with an answer whatever the right one is."""
    if answer.values is None:
        return ""
    count, vertices, values = question.graph.vertices, answer.vertices, answer.numbers
    due = count if vertices is None else len(vertices)
    if values.shape != (due,):
        return f"the answer has {' × '.join(map(str, values.shape))} values for {due} vertices"
    if (
        vertices is not None
        and len(np.unique(vertices[(vertices >= 0) & (vertices < count)])) < due
    ):
        return "the answer names a vertex twice, or one that is not in the graph"
    if not (values >= 0).all():
        place = int(np.argmin(values >= 0))
        vertex = place if vertices is None else vertices[place]
        return (
            f"{np.count_nonzero(~(values >= 0)):,} of {due:,} values are NaN or negative: "
            f"vertex {question.ids[vertex]} has {values[place]:.15g}"
        )
    return ""

"""What an algorithm defines. judging.py has the steps by which every answer is then judged.

An *answer* is what a driver gives, and may reveal only a part. A *result* is a complete solution,
as one vector in a standard form. `expected` is always the result that is taken to be right.
"""

from __future__ import annotations

from abc import ABC, abstractmethod
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass
from typing import Any, ClassVar, TypeVar

import numpy as np

from graphbench.algorithms.case import ONE_VERTEX, Case, all_digits, malformation
from graphbench.algorithms.printed_rounding import Readings
from graphbench.algorithms.slips import Slip
from graphbench.algorithms.verdict import Verdict
from graphbench.answer import TOLERANCE, Answer, Vector
from graphbench.call import Call
from graphbench.graph.canonical import Graph
from graphbench.graph.stored import StoredGraph
from graphbench.text import join_pairs

Params = dict[str, bool | int | float | str]
Summary = dict[str, float | None]
_AnyGraph = TypeVar("_AnyGraph", Graph, StoredGraph)

# A figure may add up many rounded values, so it is allowed at least this relative error.
_FIGURE_TOLERANCE = {"float64": 1e-8, "float32": 1e-3}


@dataclass(frozen=True)
class Algorithm(ABC):
    """A problem's definition. Its dataclass fields are its parameters.

    The abstract methods depend on the kind of answer, so subclass a class in answer_kinds.py,
    or EdgeSet.
    """

    name: ClassVar[str]
    title: ClassVar[str]
    place: ClassVar[int]  # its position in reports
    aliases: ClassVar[tuple[str, ...]] = ()
    is_undirected: ClassVar[bool] = False  # it takes every arc as an edge
    tolerance: ClassVar[float] = 0  # the relative error that is allowed
    float32_tolerance: ClassVar[float] = 0  # the same for an answer in float32, if that is more
    may_be_negative: ClassVar[bool] = False
    has_labels: ClassVar[bool] = False  # the values of a result are vertices
    has_certificate: ClassVar[bool] = False  # `refute` can prove any wrong result wrong
    has_right_answer: ClassVar[bool] = True  # otherwise no reference is asked
    quality: ClassVar[str] = ""  # the figure that says how good an answer is. Higher is better
    depends_on_order: ClassVar[bool] = False  # renumbering the vertices changes its answer
    is_random: ClassVar[bool] = False  # a system's method may be, so each round has its own seed

    # The problem

    def __str__(self) -> str:
        return join_pairs(self.name, self.params)

    @property
    def params(self) -> Params:
        """The parameters that its name spells out, as in `pr:damping=0.9`."""
        return {key: getattr(self, key) for key in self.demands}

    @property
    def takes_source(self) -> bool:
        return False

    @property
    def takes_weights(self) -> bool:
        return False

    @property
    def takes_seed(self) -> bool:
        """Whether --seed has an effect on it, apart from drawing sources and weights."""
        return self.is_random

    @property
    def demands(self) -> Sequence[str]:
        """The parameters that a driver must declare that it honours: all not at their defaults."""
        return [key for key, value in vars(self).items() if value != getattr(type(self), key)]

    @property
    def calls_by_driver(self) -> Mapping[str, Call]:
        """The user's functions, which solve a problem of their own on libraries' graphs."""
        return {}

    @property
    def definition(self) -> str:
        """A sentence for a report's methods, if the name leaves something open."""
        return ""

    @property
    def is_rounded(self) -> bool:
        """Whether two right answers may differ by rounding."""
        return self.tolerance > 0

    def tolerance_for(self, answer: Answer) -> float:
        is_float32 = answer.precision == "float32"
        return max(self.tolerance, self.float32_tolerance if is_float32 else 0)

    def view(self, graph: _AnyGraph) -> _AnyGraph:
        """Return the form of the graph that the problem is defined on."""
        graph = graph if self.takes_weights else graph.unweighted()
        return graph.undirected() if self.is_undirected else graph

    def choose_pivots(self, graph: StoredGraph, seed: int) -> Sequence[int] | None:
        """Return the sources whose results are summed in one answer, if the problem has any."""
        return None

    def problem_fields(
        self, pivots: Sequence[int] | None, seed: int, tolerance: float = TOLERANCE
    ) -> dict[str, Any]:
        """Return what a driver's `Problem` holds, beside the algorithm's name and the graph."""
        tolerance = 0 if "iterations" in self.params else tolerance
        return {**self.params, "pivots": pivots, "seed": seed, "tolerance": tolerance}

    def obstacle(self, graph: Graph) -> str:
        """Say why the problem is not defined on this graph, or return ""."""
        return ""

    def credited_edges(self, case: Case, result: Vector | None) -> int | None:
        """Count the edges that one run is credited with, for edges per second."""
        return case.graph.edges

    def arc_visits(self, case: Case) -> int:
        """Estimate the work of a textbook method, to choose a reference that can afford it."""
        return case.graph.arcs * len(case.pivots or [case.source])

    def solve(self, case: Case) -> Vector:
        """Compute the result by plain means. It is optional, and never serves as a reference."""
        raise NotImplementedError(f"{self.name} has no plain solution")

    @property
    def has_plain_solution(self) -> bool:
        return type(self).solve is not Algorithm.solve

    def for_controls(self) -> Algorithm:
        """Return the problem that control runs solve, which has to be quick on a large grid."""
        return self

    def solve_variant(self, case: Case, answer: Answer) -> Vector | None:
        """Compute the expected result, if the answer declares a variant of the problem."""
        return None

    def refute(self, case: Case, result: Vector) -> str:
        """Say what proves a result wrong without trusting any other result, or return ""."""
        return ""

    def has_exact_certificate(self, graph: Graph) -> bool:
        """Say whether `refute` passes only the very result that is right, and solves nothing."""
        return False

    def overflow(self, case: Case, answer: Answer, expected: Vector) -> str:
        """Say how the case exceeds the answer's `limit`, or return ""."""
        return ""

    def slips(self, case: Case, answer: Answer, expected: Vector) -> Iterator[Slip]:
        """Yield the usual mistakes, the likeliest first."""
        yield from ()

    def matches_slip(self, case: Case, answer: Answer, slipped: Vector) -> bool:
        return not self.compare(case, answer, slipped).is_wrong

    # The kind of answer

    def from_file(self, answer: Answer) -> Answer:
        """Interpret the numbers of an answer file. A ValueError says what it has to hold."""
        return answer

    def resolved(self, case: Case, answer: Answer) -> Answer:
        """Convert another form of answer, such as a search tree, to the one that is checked."""
        return answer

    def malformation(self, case: Case, answer: Answer) -> str:
        """Say what makes an answer wrong whatever the right one is, or return ""."""
        return malformation(case, answer, may_be_negative=self.may_be_negative)

    @abstractmethod
    def whole(self, answer: Answer, graph: Graph) -> Vector | None:
        """Return the result, or None if the answer reveals only a part of it."""

    @abstractmethod
    def compare(self, case: Case, answer: Answer, expected: Vector) -> Verdict:
        """Check what a well-formed answer reveals, taking its numbers as exact."""

    @abstractmethod
    def readings(self, case: Case, answer: Answer, expected: Vector) -> Readings:
        """Work out the best and the worst that a system may have computed before it printed."""

    def best_reading(self, case: Case, answer: Answer, expected: Vector) -> Answer:
        """Move each printed number as near to `expected` as its interval allows."""
        return self.readings(case, answer, expected).best if answer.is_rounded_in_print else answer

    def agree(self, case: Case, result: Vector, expected: Vector) -> bool:
        """Say whether two results are the same, within the tolerance."""
        return not self.compare(case, self.from_file(Answer(values=result)), expected).is_wrong

    def lines(self, case: Case, answer: Answer) -> Iterator[str]:
        """Yield the `id value` lines of a file for --answers. A label is written as an id."""
        result = self.whole(answer, case.graph)
        if result is not None:
            answer = Answer(values=result)
        ids, count = case.ids, len(case.ids)
        vertices = range(count) if answer.vertices is None else answer.vertices
        values = (answer.numbers / answer.scale).ravel().tolist()
        for vertex, value in zip(vertices, values, strict=False):  # the answer may be malformed
            if 0 <= vertex < count:
                is_vertex = self.has_labels and value.is_integer() and 0 <= value < count
                yield f"{ids[vertex]} {ids[int(value)] if is_vertex else all_digits(value)}"

    # The summary, whose entries are called figures

    @abstractmethod
    def summarize(self, case: Case, result: Vector) -> Summary:
        """Compute the few figures that stand for a result in a record."""

    @property
    def figures(self) -> list[str]:
        """The names of the summary's figures, any of which a program may print."""
        return list(self.summarize(ONE_VERTEX, np.zeros(1)))

    def expected_figures(self, case: Case, expected: Vector) -> Summary:
        """Compute every figure that an answer may give."""
        return self.summarize(case, expected)

    def figure_allowance(self, case: Case, answer: Answer, name: str, right: float) -> float:
        """Return how far from `right` a figure may be."""
        if not self.is_rounded:
            return 0
        return max(_FIGURE_TOLERANCE[answer.precision], self.tolerance_for(answer)) * abs(right)

    def is_evidence(self, name: str, right: float) -> bool:
        """Say whether a system has to solve the problem to get this figure right."""
        return True

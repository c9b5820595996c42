"""A trial, which is one call of a system on a graph in memory, and its outcome."""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import dataclass
from typing import NamedTuple

from graphbench.algorithms.base import Algorithm
from graphbench.algorithms.case import Case
from graphbench.answer import Answer, Vector
from graphbench.graph.canonical import Graph
from graphbench.graph.ids import VertexIds
from graphbench.status import Reason, Status

Frame = tuple[str, int, str]  # file, line and function

# The statuses that count as a finding, each with the words for what the system then does.
FINDINGS = {
    Status.WRONG: "gives a wrong answer",
    Status.CRASHED: "crashes",
    Status.TIMEOUT: "times out",
}


@dataclass(frozen=True, eq=False)
class Trial:
    algorithm: Algorithm
    graph: Graph  # weighted and directed as the algorithm takes it: see `Algorithm.view`
    source: int | None = None
    pivots: Sequence[int] | None = None
    seed: int = 0  # as the driver gets it, in `Problem.seed`
    earlier: tuple[int | None, ...] = ()  # the sources of the calls before, on the same built graph

    @property
    def case(self) -> Case:
        return Case(self.graph, VertexIds(range(self.graph.vertices)), self.source, self.pivots)


class Kind(NamedTuple):
    """Two trials fail in the same way if their kinds are equal."""

    status: Status
    reason: Reason | None
    raised_at: Frame | None


@dataclass(frozen=True, eq=False)
class Outcome:
    status: Status
    reason: Reason | None = None
    detail: str = ""
    found: Answer | None = None
    expected: Vector | None = None
    reference: str = ""  # who gave or confirmed the expected result
    frames: tuple[Frame, ...] = ()  # of the driver's exception
    output: str = ""  # what a program printed along with its answer

    @property
    def is_finding(self) -> bool:
        return self.status in FINDINGS

    @property
    def kind(self) -> Kind:
        return Kind(self.status, self.reason, self.frames[-1] if self.frames else None)

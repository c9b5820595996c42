"""The algorithm that a user defines, in a table or in Python. See docs/own-problem.md."""

from __future__ import annotations

from collections.abc import Iterator, Mapping
from dataclasses import dataclass, field
from typing import Literal

import numpy as np

from graphbench.algorithms.answer_kinds import Number, Partition, Values
from graphbench.algorithms.base import Algorithm
from graphbench.algorithms.case import Case, describe_differences
from graphbench.algorithms.slips import Slip, scale_factor
from graphbench.algorithms.verdict import Verdict
from graphbench.answer import Answer, Vector
from graphbench.call import Call

AnswerKind = Literal["values", "partition", "number"]

_NEGLIGIBLE = 1e-6


@dataclass(frozen=True, slots=True)
class Definition:
    """What a record keeps of a user's problem, so that a report needs no table."""

    answer: str
    tolerance: float
    reference: str
    source: bool
    weights: bool
    undirected: bool
    digest: str  # of the fields above, and of the code of every call

    def sentence(self, name: str) -> str:
        """Describe the problem for a report's methods."""
        kind = {"values": "a value for each vertex", "partition": "a partition of the vertices"}
        arcs = ", with every arc taken as an edge" if self.undirected else ""
        match = f"to a relative error of {self.tolerance:g}" if self.tolerance else "exactly"
        return (
            f"The answer to {name} was {kind.get(self.answer, 'one number')}{arcs}, and had to "
            f"match that of {self.reference} {match}."
        )


@dataclass(frozen=True)
class Own(Algorithm):
    """Its name and definition stand in for what a built-in algorithm says in its class."""

    own_name: str
    defined_as: Definition
    calls: Mapping[str, Call] = field(compare=False)  # by driver. The digest covers them

    may_be_negative = True
    demands = ()  # its fields are not parameters

    def __post_init__(self) -> None:
        vars(self).update(
            name=self.own_name,
            title=self.own_name,
            tolerance=self.defined_as.tolerance,
            is_undirected=self.defined_as.undirected,
        )

    @property
    def calls_by_driver(self) -> Mapping[str, Call]:
        return self.calls

    @property
    def takes_source(self) -> bool:
        return self.defined_as.source

    @property
    def takes_weights(self) -> bool:
        return self.defined_as.weights


class OwnValues(Own, Values):
    def compare(self, case: Case, answer: Answer, expected: Vector) -> Verdict:
        """No relative error allows for a 0 that is computed as 1e-17, so tiny values get more."""
        largest = np.abs(expected[np.isfinite(expected)]).max(initial=0)
        least = self.tolerance * _NEGLIGIBLE * min(1, largest)
        right = answer.at_revealed(expected)
        differs = ~np.isclose(answer.numbers, right, rtol=self.tolerance, atol=least)
        return Verdict.from_fault(describe_differences(case, answer, right, differs))

    def slips(self, case: Case, answer: Answer, expected: Vector) -> Iterator[Slip]:
        if factor := scale_factor(answer, expected):
            yield (
                f"every value were scaled by {factor:.6g}: normalise them alike",
                expected * factor,
            )
        yield from super().slips(case, answer, expected)


class OwnPartition(Own, Partition):
    pass


class OwnNumber(Own, Number):
    pass


KINDS: dict[str, type[Own]] = {"values": OwnValues, "partition": OwnPartition, "number": OwnNumber}


def definition_of(algorithm: Algorithm) -> Definition | None:
    """The user's definition of the algorithm, or None for a built-in one."""
    return algorithm.defined_as if isinstance(algorithm, Own) else None

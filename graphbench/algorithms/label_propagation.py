"""LDBC's community detection by label propagation, compared exactly.

Every vertex starts as its own label. In each step, all at once, each takes the label that is most
frequent among its neighbours, or the smallest in a tie. A neighbour that is joined both ways on a
directed graph counts twice. Vertices are numbered in the order of their ids, so ties fall the same
way whether labels are vertices or ids.
"""

from __future__ import annotations

from collections.abc import Iterator
from dataclasses import dataclass
from itertools import islice
from typing import TYPE_CHECKING, Any

import numpy as np
from numpy.typing import NDArray

from graphbench.algorithms.answer_kinds import Values, summarize_labels
from graphbench.algorithms.base import Params, Summary
from graphbench.algorithms.case import Case, format_value
from graphbench.algorithms.slips import Slip
from graphbench.answer import Answer, Vector
from graphbench.schema import Count
from graphbench.text import counted

if TYPE_CHECKING:
    from scipy.sparse import csr_array

_MOST_WORK_TO_EXPLAIN = 50_000_000  # arcs times steps


@dataclass(frozen=True)
class LabelPropagation(Values):
    name = "cdlp"
    title = "Label propagation"
    place = 7
    has_labels = True
    depends_on_order = True
    demands = ()  # every driver takes the number of steps

    iterations: Count = 10

    @property
    def params(self) -> Params:
        return {"iterations": self.iterations}

    @property
    def definition(self) -> str:
        steps = counted(self.iterations, "synchronous step")
        return f"Label propagation took {steps}, as LDBC Graphalytics defines it."

    def credited_edges(self, case: Case, result: Vector | None) -> int:
        return case.graph.edges * self.iterations

    def summarize(self, case: Case, result: Vector) -> Summary:
        return summarize_labels(result, "communities")

    def solve(self, case: Case) -> Vector:
        return propagate(case.graph.both_ways(), self.iterations).astype(np.float64)

    def format_value(self, case: Case, value: float) -> str:
        if float(value).is_integer() and value < len(case.ids):
            return f"label {case.ids[int(value)]}"
        return f"{format_value(value)}, no vertex"

    def slips(self, case: Case, answer: Answer, expected: Vector) -> Iterator[Slip]:
        yield "the labels were off by one: they are vertices, counted from 0", expected + 1
        if case.graph.arcs * self.iterations <= _MOST_WORK_TO_EXPLAIN:
            steps = islice(_steps(case.graph.both_ways()), 1, self.iterations + 2)
            for taken, labels in enumerate(steps, 1):
                how = "stopped early, after" if taken < self.iterations else "taken"
                yield f"it had {how} {counted(taken, 'step')}", labels.astype(np.float64)
            yield from super().slips(case, answer, expected)


def propagate(both_ways: csr_array[Any], iterations: int) -> NDArray[np.int32]:
    return next(islice(_steps(both_ways), iterations, None))


def _steps(both_ways: csr_array[Any]) -> Iterator[NDArray[np.int32]]:
    """Yield the labels at the start, and after each step."""
    from scipy.sparse import csr_array

    count, neighbours = both_ways.shape[0], both_ways.astype(np.int32)
    everyone, voters = np.arange(count + 1, dtype=np.int32), np.diff(both_ways.indptr) > 0
    labels = everyone[:-1]
    while True:
        yield labels
        holders = csr_array((np.ones(count, np.int32), labels, everyone), shape=both_ways.shape)
        # Entry (v, label) of this product counts the neighbours of v that hold the label.
        votes = (neighbours @ holders).tocsr()
        # One integer orders the labels by most votes, and then by smallest label.
        merits = votes.data.astype(np.int64) * count + (count - 1 - votes.indices)
        labels = labels.copy()
        labels[voters] = count - 1 - np.maximum.reduceat(merits, votes.indptr[:-1][voters]) % count

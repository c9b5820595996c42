"""The kinds of answer: a value for each vertex, a partition of the vertices, or one number.

Each kind has a complete check and summary, so an algorithm needs only a name and a tolerance:

    class Hubs(Values):
        name = "hubs"
        title = "Hub scores"
        place = 9
        tolerance = 1e-6
"""

from __future__ import annotations

import math
from collections.abc import Iterator
from dataclasses import replace
from functools import partial
from typing import Any, ClassVar

import numpy as np
from numpy.typing import NDArray

from graphbench.algorithms.base import Algorithm, Summary
from graphbench.algorithms.case import (
    Case,
    all_digits,
    describe_differences,
    describe_vertices,
    format_value,
)
from graphbench.algorithms.printed_rounding import Intervals, Readings
from graphbench.algorithms.slips import IDS_OFF_BY_ONE, Slip, shifted_ids
from graphbench.algorithms.verdict import Verdict
from graphbench.answer import LARGEST_EXACT_INTEGER, Answer, Vector
from graphbench.graph.canonical import Graph
from graphbench.status import Reason, Status

_MOST_ARCS_TO_SOLVE_AGAIN = 5_000_000  # only to explain a wrong answer


class Values(Algorithm):
    """A value for each vertex, each of which has to be within the tolerance."""

    def whole(self, answer: Answer, graph: Graph) -> Vector | None:
        return answer.whole(graph.vertices)

    def summarize(self, case: Case, result: Vector) -> Summary:
        return {"sum": json_number(result.sum()), "max": json_number(result.max())}

    def compare(self, case: Case, answer: Answer, expected: Vector) -> Verdict:
        right = answer.at_revealed(expected)
        differs = _differs(answer.numbers, right, self.tolerance_for(answer))
        show = partial(self.format_value, case)
        return Verdict.from_fault(describe_differences(case, answer, right, differs, show))

    def format_value(self, case: Case, value: float) -> str:
        return format_value(value)

    def has_integer_values(self, graph: Graph) -> bool:
        """Say whether every value is an integer, so that a printed 3.00000 can only be 3."""
        return not self.is_rounded

    def readings(self, case: Case, answer: Answer, expected: Vector) -> Readings:
        intervals = Intervals(
            answer.numbers,
            answer,
            answer.at_revealed(expected) * answer.scale,
            are_integers=self.has_integer_values(case.graph),
            may_be_negative=self.may_be_negative,
        )
        return Readings(
            best=replace(answer, values=intervals.best),
            worst=replace(answer, values=intervals.worst, digits=None, decimals=None),
            shown=replace(answer, values=intervals.shown),
            is_close=intervals.is_close,
        )

    def mistaken_cases(self, case: Case) -> Iterator[tuple[str, Case]]:
        """Yield the cases that a system may have solved in place of this one."""
        graph = case.graph
        if graph.weights is not None:
            yield "weights were ignored", replace(case, graph=replace(graph, weights=None))
        if case.source is not None:
            for source in (case.source - 1, case.source + 1):
                if 0 <= source < graph.vertices:
                    words = f"the source were off by one, at vertex {case.ids[source]}"
                    yield words, replace(case, source=source)
        if graph.directed:
            yield "the arcs were reversed", replace(case, graph=graph.transposed())
            yield "direction were ignored", replace(case, graph=graph.undirected())

    def slips(self, case: Case, answer: Answer, expected: Vector) -> Iterator[Slip]:
        arcs = case.graph.arcs * len(case.pivots or [case.source])
        if self.has_plain_solution and arcs <= _MOST_ARCS_TO_SOLVE_AGAIN:
            for words, mistaken in self.mistaken_cases(case):
                yield words, self.solve(mistaken)
        if len(expected) > 2 and not self.has_labels:
            yield from shifted_ids(answer, expected)


class Partition(Algorithm):
    """A label for each vertex. Any labels will do if they group the vertices in the right way.

    In a result, a vertex's label is the first vertex of its class.
    """

    has_labels = True
    may_be_negative = True  # a label may be a signed hash

    classes: ClassVar[str] = "classes"  # what the summary calls them
    why_apart: ClassVar[str] = "they belong apart"
    why_together: ClassVar[str] = "they belong together"

    def whole(self, answer: Answer, graph: Graph) -> Vector | None:
        if answer.whole(graph.vertices) is None:
            return None
        labels = np.asarray(answer.values)  # not as floats, which cannot tell 64-bit labels apart
        if answer.vertices is not None:
            labels = labels[np.argsort(answer.vertices)]
        return first_of_class(labels).astype(np.float64)

    def summarize(self, case: Case, result: Vector) -> Summary:
        return summarize_labels(result, self.classes)

    def compare(self, case: Case, answer: Answer, expected: Vector) -> Verdict:
        given = first_of_class(np.asarray(answer.values))
        right = first_of_class(answer.at_revealed(expected))
        vertices = answer.at_revealed(np.arange(len(expected)))

        def describe(place: int) -> str:
            other = case.ids[vertices[min(given[place], right[place])]]
            if given[place] < right[place]:
                return f"is put with vertex {other}, and {self.why_apart}"
            return f"is apart from vertex {other}, though {self.why_together}"

        return Verdict.from_fault(describe_vertices(case, given != right, describe, vertices))

    def readings(self, case: Case, answer: Answer, expected: Vector) -> Readings:
        """Allow that vertices whose shared label has lost digits may or may not be together."""
        printed = first_of_class(np.asarray(answer.values))
        right = first_of_class(answer.at_revealed(expected))
        has_lost_digits = np.asarray(answer.print_error()) >= 1
        is_unsure = has_lost_digits & (np.bincount(printed)[printed] > 1)
        count = len(printed)
        # At best, each unsure class is split just as the right partition splits it.
        best = replace(answer, values=np.where(is_unsure, count * (1 + printed) + right, printed))
        # At worst, its vertices are all apart, or all together if being apart is right.
        apart = np.where(is_unsure, count + np.arange(count), printed)
        worst = printed if np.array_equal(first_of_class(apart), right) else apart
        return Readings(best, replace(answer, values=worst), best, np.array_equal(printed, right))

    def slips(self, case: Case, answer: Answer, expected: Vector) -> Iterator[Slip]:
        if answer.whole(len(expected)) is not None:
            yield IDS_OFF_BY_ONE, np.append(-1, expected[:-1])


class Number(Algorithm):
    """One number for the whole graph, which has to be within the tolerance."""

    quantity: ClassVar[str] = "number"  # what the summary calls it

    def from_file(self, answer: Answer) -> Answer:
        if len(answer.numbers) != 1:
            raise ValueError("the total alone")
        return Answer(
            number=answer.numbers[0],
            precision=answer.precision if self.is_rounded else "float64",
            digits=answer.digits,
            decimals=answer.decimals,
        )

    def whole(self, answer: Answer, graph: Graph) -> Vector | None:
        return None if answer.number is None else np.array([answer.number])

    def summarize(self, case: Case, result: Vector) -> Summary:
        return {self.quantity: json_number(result[0])}

    def compare(self, case: Case, answer: Answer, expected: Vector) -> Verdict:
        if answer.number is None:
            detail = "the answer has a value for each vertex, where one number is expected"
            return Verdict(Status.WRONG, detail, Reason.MALFORMED)
        if not _differs(np.array([answer.number]), expected, self.tolerance_for(answer)).any():
            return Verdict(Status.VERIFIED)
        fault = f"{answer.number:.15g} {self.quantity}, expected {expected[0]:.15g}"
        return Verdict(Status.WRONG, fault)

    def readings(self, case: Case, answer: Answer, expected: Vector) -> Readings:
        if answer.number is None:
            return Readings(answer, answer, answer, is_close=True)
        intervals = Intervals(
            np.array([answer.number]),
            answer,
            expected,
            are_integers=not self.is_rounded,
            may_be_negative=self.may_be_negative,
        )
        return Readings(
            best=replace(answer, number=intervals.best[0]),
            worst=replace(answer, number=intervals.worst[0]),
            shown=replace(answer, number=intervals.shown[0]),
            is_close=intervals.is_close,
        )

    def lines(self, case: Case, answer: Answer) -> Iterator[str]:
        if answer.number is None:
            return super().lines(case, answer)
        return iter([f"{self.quantity} {all_digits(answer.number)}"])


def first_of_class(labels: NDArray[Any]) -> NDArray[np.intp]:
    """Return, for each position, the first position that has the same label."""
    count = len(labels)
    # Labels that are small whole numbers can be used as indices, which saves a sort.
    is_small = labels.min() >= 0 and labels.max() < 2 * count
    is_index = is_small and np.array_equal(labels, np.rint(labels))
    classes = labels.astype(np.intp) if is_index else np.unique_inverse(labels).inverse_indices
    first = np.full(2 * count, count)
    np.minimum.at(first, classes, np.arange(count))
    return first[classes]


def summarize_labels(labels: Vector, classes: str) -> Summary:
    sizes = np.unique_counts(labels).counts
    return {classes: len(sizes), "largest": int(sizes.max())}


def json_number(value: float) -> float | None:
    """Return an int for a whole number, and None for NaN or infinity, which JSON cannot hold."""
    if not math.isfinite(value):
        return None
    is_whole = abs(value) < LARGEST_EXACT_INTEGER and value == int(value)
    return int(value) if is_whole else float(value)


def _differs(given: Vector, right: Vector, tolerance: float) -> NDArray[np.bool_]:
    if not tolerance:  # this is several times faster
        return np.not_equal(given, right)
    return ~np.isclose(given, right, rtol=tolerance, atol=0)

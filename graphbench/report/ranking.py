"""The one rule that ranks drivers: on a graph, at an algorithm, or over a whole report.

docs/ranking.md states it. formats/page/ranking.js repeats it for the page, and a test holds the two
to the same results.
"""

from __future__ import annotations

import math
from bisect import bisect_right
from collections import Counter
from collections.abc import Callable, Sequence
from dataclasses import dataclass, replace
from typing import Protocol

from graphbench.report.cell import BELOW_MEASURE, DISCREDITED, FAILURES, Cell
from graphbench.report.grouping import Column
from graphbench.results.record import GraphFacts
from graphbench.stats.lead import LEVEL, Lead
from graphbench.text import figure

PENALTY = 2  # a workload that a driver lacks counts as this many times the worst slowdown
SHADES = (1.25, 2, 5, 20, 100)  # the slowdowns at which a cell's shade deepens


class Workload(Protocol):
    """What ranking reads of a summary's row."""

    @property
    def graph(self) -> GraphFacts: ...
    @property
    def cells(self) -> dict[Column, Cell]: ...
    def value(self, column: Column) -> float | None: ...
    def failure(self, column: Column) -> str: ...
    def lead(self, column: Column, rival: Column) -> Lead | None: ...


Scope = Sequence[Sequence[Workload]]  # by algorithm


@dataclass(frozen=True)
class Entry:
    """How one column did on some workloads."""

    is_yardstick: bool
    score: float | None  # its slowdown, with a penalty for what it lacks
    slowdown: float | None  # on what it solved
    solved: int
    total: int
    failure: str  # the worst reason why it has no figure on some workload
    failed: int  # on how many workloads for that reason
    is_discredited: bool  # it is wrong or mistimed somewhere
    marks: tuple[str, ...]
    rank: int | None = None

    @property
    def shade(self) -> int | None:
        return None if self.slowdown is None else bisect_right(SHADES, self.slowdown)

    @property
    def text(self) -> str:
        if self.slowdown is None or self.is_discredited:
            return self.failure
        return f"{figure(self.slowdown)}×"

    @property
    def aside(self) -> str:
        if self.failed in (0, self.total):
            return ""
        share = f"{self.failed} of {self.total}"
        return share if self.text == self.failure else f"{share} {self.failure}"


@dataclass(frozen=True)
class Standings:
    entries: dict[Column, Entry]  # the best first, and yardsticks last
    leader: Column | None
    in_reach: set[Column]  # the leader and whoever is not surely behind it
    bold: set[Column]  # the leader, and those of them that are about level with it


def standings_of(columns: Sequence[Column], scope: Scope) -> Standings:
    has_yardsticks = len({column.driver for column in columns if not column.is_own}) >= 2
    contenders = [column for column in columns if not (has_yardsticks and column.is_own)]
    logs = {row: _log_slowdowns(row, columns, contenders) for rows in scope for row in rows}
    contested = {row for row in logs if any(column in logs[row] for column in contenders)}
    worst = max((logs[row].get(column, 0) for row in logs for column in contenders), default=0)

    def entry(column: Column) -> Entry:
        def scored(row: Workload) -> float | None:
            if row not in contested or row.failure(column) in BELOW_MEASURE:
                return None
            return logs[row].get(column, worst + math.log(PENALTY))

        slowdown = _geometric_mean(scope, lambda row: logs[row].get(column))
        failures = [failure for row in logs if (failure := row.failure(column))]
        failure = min(failures, key=FAILURES.index, default="")
        cells = [row.cells[column] for row in logs if column in logs[row]]
        marks = Counter(mark for cell in cells for mark in cell.marks)
        return Entry(
            is_yardstick=column not in contenders,
            score=slowdown and _geometric_mean(scope, scored),
            slowdown=slowdown,
            solved=len(logs) - sum(failure not in BELOW_MEASURE for failure in failures),
            total=len(logs),
            failure=failure,
            failed=failures.count(failure),
            is_discredited=failure in DISCREDITED,
            marks=tuple(mark for mark, count in marks.items() if 3 * count >= len(cells)),
        )

    entries = {column: entry(column) for column in columns}
    # A driver's fault at one algorithm says nothing about its code for the others.
    unfit = {column for column in columns if len(scope) == 1 and entries[column].is_discredited}

    def place(column: Column) -> tuple[bool, bool, bool, float]:
        own = entries[column]
        # Rounded, so that the last digit of a logarithm decides no tie.
        score = round(1e9 * math.log(own.score or 1))
        return own.is_yardstick, not own.score, column in unfit, score

    entries = {column: entries[column] for column in sorted(columns, key=place)}
    ranked = [column for column in entries if column in contenders and entries[column].score]
    entries |= {column: replace(entries[column], rank=n) for n, column in enumerate(ranked, 1)}
    if len(ranked) < 2 or any(_may_be_best(entries[column]) for column in contenders):
        return Standings(entries, ranked[0] if ranked else None, set(), set())

    leader, behind = ranked[0], set()
    in_reach, bold = {leader}, {leader}
    for column in ranked[1:]:
        ahead = lead(leader, column, scope)
        if (
            column.family in behind  # at a better thread count
            or (column in unfit and leader not in unfit)
            or entries[column].solved < entries[leader].solved
            or (ahead and ahead.is_sure)
        ):
            behind.add(column.family)
        else:
            in_reach.add(column)
            if ahead and ahead.log <= math.log(LEVEL):
                bold.add(column)
    return Standings(entries, leader, in_reach, bold)


def lead(column: Column, rival: Column, scope: Scope) -> Lead | None:
    """How far a column leads a rival on the workloads that those two share, if they share any."""
    means = (Lead.mean([own for row in rows if (own := row.lead(column, rival))]) for rows in scope)
    return Lead.mean([mean for mean in means if mean])


def _log_slowdowns(
    row: Workload, columns: Sequence[Column], contenders: Sequence[Column]
) -> dict[Column, float]:
    values = {column: value for column in columns if (value := row.value(column))}
    best = min([values[c] for c in contenders if c in values] or values.values(), default=1)
    return {column: math.log(value / best) for column, value in values.items()}


def _geometric_mean(scope: Scope, log_of: Callable[[Workload], float | None]) -> float | None:
    """Every algorithm weighs the same, however many graphs it has."""
    groups = [[log for row in rows if (log := log_of(row)) is not None] for rows in scope]
    means = [sum(logs) / len(logs) for logs in groups if logs]
    return math.exp(sum(means) / len(means)) if means else None


def _may_be_best(entry: Entry) -> bool:
    """Whether it has no figure only because it is too fast or too small to measure."""
    return entry.slowdown is None and entry.solved > 0

"""The answer in sentences: who is fastest at what, how sure that is, and what failed."""

from __future__ import annotations

from collections import defaultdict
from dataclasses import dataclass

from graphbench.report.cell import Mark
from graphbench.report.grouping import Column
from graphbench.report.summary import Row, Section, Summary
from graphbench.results.statistics import CONFIDENCE, MIN_ROUNDS, Speedup, speedup
from graphbench.status import SEVERITY, Status
from graphbench.text import counted, figure, listed

_NAMED_AT_MOST = 4


@dataclass(frozen=True)
class Lead:
    """Who is ahead at one algorithm."""

    headline: str
    evidence: str
    leader: Column | None = None
    is_sure: bool = False
    marks: frozenset[Mark] = frozenset()


@dataclass(frozen=True)
class Unranked:
    status: Status
    driver: str
    where: str
    detail: str

    def __str__(self) -> str:
        return f"{self.driver}, {self.where}: {self.detail}"


def interval(of: Speedup) -> str:
    return "–".join(map(figure, of.interval or ()))


def lead(section: Section) -> Lead:
    compared, common = section.compared, section.common
    if not compared:
        return Lead("Nothing to rank", "No driver has a time with a checked answer.")
    if len(compared) == 1:
        return Lead(f"Only {compared[0].name} is ranked", "There is nothing to compare it with.")
    if not common:
        return Lead("No overall ranking", "No graph has comparable times from all the drivers.")

    def speed(column: Column) -> float:
        overall = section.overall(column, compared[0])
        return overall.estimate if overall else 1

    first, second = sorted(compared, key=speed, reverse=True)[:2]
    gap = section.overall(first, second)
    assert gap is not None
    marks: set[Mark] = set()
    for row in common:
        ours, theirs = row.cells[first], row.cells[second]
        marks |= (ours.marks | theirs.marks) - {Mark.CLOCK, Mark.MACHINE, Mark.SOURCES}
        marks |= ours.differences_from(theirs)
    where = f"on {common[0].subject.name}" if len(common) == 1 else f"over {len(common)} graphs"
    evidence = f"{figure(gap.estimate)}× the speed of {second.name} {where}"
    beaten = sum(_is_beaten(first, row, compared) for row in common)
    exceptions = f" Another is ahead on {beaten} of them." if beaten else ""
    if gap.interval is None:
        evidence += f"; {counted(gap.rounds, 'round')}, too few to say how sure.{exceptions}"
        return Lead(f"{first.name} is ahead", evidence, first, False, frozenset(marks))
    evidence += f" ({CONFIDENCE:.0%} interval {interval(gap)}).{exceptions}"
    gaps = {column: section.overall(first, column) for column in compared if column is not first}
    close = [
        c.name for c, each in gaps.items() if not (each and each.interval and each.interval[0] > 1)
    ]
    if not close:
        return Lead(f"{first.name} is fastest", evidence, first, True, frozenset(marks))
    headline = f"{listed([first.name, *close])} are too close to call"
    return Lead(headline, evidence, first, False, frozenset(marks))


def problems(summary: Summary) -> list[Unranked]:
    """Every cell without a rank, the worst first. Those with one cause are told once."""
    places: dict[tuple[Status, str, str], dict[str, list[str]]] = defaultdict(dict)
    for section, row, column, cell in summary.cells():
        if not cell.status.ranked:
            graphs = places[cell.status, column.name, cell.detail]
            graphs.setdefault(row.subject.name, []).append(section.algorithm)
    found = []
    for (status, driver, detail), graphs in places.items():
        alike: dict[str, list[str]] = defaultdict(list)
        for graph, algorithms in graphs.items():
            alike[listed(algorithms)].append(graph)
        where = "; ".join(f"{what} on {_some(names)}" for what, names in alike.items())
        found.append(Unranked(status, driver, where, detail))
    return sorted(found, key=lambda problem: -SEVERITY[problem.status])


def tally(summary: Summary) -> str:
    """How many cells have each status."""
    statuses = [cell.status for *_, cell in summary.cells()]
    return ", ".join(f"{statuses.count(each):,} {each}" for each in Status if each in statuses)


def footnotes(summary: Summary) -> list[str]:
    """What the marks mean, and why intervals are missing."""
    notes = [f"[{mark.letter}] {mark.meaning}." for mark in summary.marks]
    if any(cell.speedup and not cell.speedup.interval for *_, cell in summary.cells()):
        notes.append(
            f"A speed-up without an interval has too few rounds for one: use --rounds {MIN_ROUNDS} "
            "or more."
        )
    return notes


def _is_beaten(column: Column, row: Row, rivals: list[Column]) -> bool:
    pairs = [row.pair(column, rival) for rival in rivals]
    return any(pair and speedup([pair]).estimate > 1 for pair in pairs)


def _some(names: list[str]) -> str:
    if len(names) <= _NAMED_AT_MOST:
        return listed(names)
    return listed([*names[: _NAMED_AT_MOST - 1], f"{len(names) - _NAMED_AT_MOST + 1} more"])

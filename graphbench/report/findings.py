"""The answer in sentences: who is fastest at what, how sure that is, and what failed."""

from __future__ import annotations

from collections import defaultdict
from dataclasses import dataclass

from graphbench.report.cell import Mark
from graphbench.report.grouping import Column
from graphbench.report.summary import Row, Section, Summary
from graphbench.stats.speedup import CONFIDENCE, MIN_ROUNDS, Speedup, by_rounds
from graphbench.status import SEVERITY, Status
from graphbench.text import counted, figure, listed, qualified

OWN_CODE = "native is graphbench's own code, and not a peer's system."
UNEQUAL_STEPS = "The drivers took different numbers of iterations, and so did unequal work."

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
    """Each two drivers meet on every graph that both finished.

    Otherwise a slow third, spared the large graphs, would have the small ones decide.
    """
    compared = section.compared
    if not compared:
        return Lead("Nothing to rank", "No driver has a comparable time with a checked answer.")
    if len(compared) == 1:
        return Lead(f"Only {compared[0].name} is ranked", "There is nothing to compare it with.")
    if not section.common:
        return Lead("No overall ranking", "No graph has comparable times from all the drivers.")

    margins = {
        column: {
            rival: _margin(section, column, rival) for rival in compared if rival is not column
        }
        for column in compared
    }
    first = max(compared, key=lambda column: min(m.estimate for m in margins[column].values()))
    second, margin = min(margins[first].items(), key=lambda entry: entry[1].estimate)
    shared = [row for row in section.rows if row.pair(first, second)]
    marks = frozenset(mark for row in shared for mark in _marks_between(row, first, second))
    evidence = f"{figure(margin.estimate)}× the speed of {second.name} {_scope(shared, section)}"
    beaten = sum(_is_beaten(first, row, compared) for row in shared)
    exceptions = f" Another is ahead on {beaten} of them." if beaten else ""
    exceptions += f" {OWN_CODE}" * (first.is_own or second.is_own)
    if Mark.DISTURBED in marks:
        evidence += ", but other work disturbed the runs. Measure again on a quieter machine."
        return Lead("Not measured well enough", evidence, None, False, marks)
    if margin.interval is None:
        evidence += f"; {counted(margin.rounds, 'round')}, too few to say how sure.{exceptions}"
        return Lead(f"{first.name} is ahead", evidence, first, False, marks)
    evidence += f" ({CONFIDENCE:.0%} interval {interval(margin)}).{exceptions}"
    close = [c.name for c, m in margins[first].items() if not (m.interval and m.interval[0] > 1)]
    if not close:
        return Lead(f"{first.name} is fastest", evidence, first, True, marks)
    headline = f"{listed([first.name, *close])} are too close to call"
    return Lead(headline, evidence, first, False, marks)


def problems(summary: Summary) -> list[Unranked]:
    """Every cell without a rank, the worst first. Those with one cause are told once."""
    places: dict[tuple[Status, str, str], dict[str, list[str]]] = defaultdict(dict)
    for section, row, column, cell in summary.cells():
        if not cell.has_rank:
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


def tally(statuses: list[Status]) -> str:
    return ", ".join(f"{statuses.count(each):,} {each}" for each in Status if each in statuses)


def footnotes(summary: Summary) -> list[str]:
    """What the marks mean, and why intervals are missing."""
    cells = [cell for *_, cell in summary.cells() if Mark.DISTURBED in cell.marks]
    causes = {Mark.DISTURBED: sorted({cause for cell in cells for cause in cell.disturbances})}
    notes = [f"[{m.letter}] {qualified(m.meaning, causes.get(m, ()))}." for m in summary.marks]
    if any(column.is_own for column in summary.columns):
        notes.append(OWN_CODE)
    if any(cell.speedup and not cell.speedup.interval for *_, cell in summary.cells()):
        notes.append(
            f"A speed-up without an interval has too few rounds for one: use --rounds {MIN_ROUNDS} "
            "or more."
        )
    notes += dict.fromkeys(
        f"{each.baseline.name} has no ranked time in {each.algorithm}, so nothing has a speed-up "
        "over it. Choose another --baseline."
        for each in summary.sections
        if each.baseline and each.compared and each.baseline not in each.compared
    )
    return notes


def _margin(section: Section, column: Column, rival: Column) -> Speedup:
    return by_rounds([pair for row in section.rows if (pair := row.pair(rival, column))])


def _marks_between(row: Row, first: Column, second: Column) -> set[Mark]:
    ours, theirs = row.cells[first], row.cells[second]
    against_baseline = {Mark.CLOCK, Mark.MACHINE, Mark.SOURCES}
    return (ours.marks | theirs.marks) - against_baseline | ours.differences_from(theirs)


def _scope(shared: list[Row], section: Section) -> str:
    if len(shared) == 1:
        return f"on {shared[0].subject.name}"
    of_all = f" of {len(section.rows)}" if len(shared) < len(section.rows) else ""
    return f"over {len(shared)}{of_all} graphs"


def _is_beaten(column: Column, row: Row, rivals: list[Column]) -> bool:
    pairs = [row.pair(column, rival) for rival in rivals]
    return any(pair and by_rounds([pair]).estimate > 1 for pair in pairs)


def _some(names: list[str]) -> str:
    if len(names) <= _NAMED_AT_MOST:
        return listed(names)
    return listed([*names[: _NAMED_AT_MOST - 1], f"{len(names) - _NAMED_AT_MOST + 1} more"])

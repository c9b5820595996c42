"""What a report says beside its tables: which cells have no rank and why, and the footnotes."""

from __future__ import annotations

from collections import defaultdict
from collections.abc import Sequence

from graphbench.report.grouping import Column
from graphbench.report.metrics import RUN
from graphbench.report.shrink_commands import commands_for
from graphbench.report.summary import Section, Summary
from graphbench.stats.caveats import Caveat
from graphbench.stats.speedup import MIN_ROUNDS
from graphbench.status import SEVERITY, Status
from graphbench.text import listed, qualified

UNEQUAL_STEPS = "The drivers took different numbers of iterations, and so did unequal work."

RANKING_NOTE = (
    "Lower is better, and 1× is the best on every graph. The slowdown averages what a driver "
    "solved. The score also counts what it did not solve, as twice the worst slowdown."
)

NAMED_AT_MOST = 4

_OUR_CODE = "graphbench's code"  # how a driver's note says that its library lacks the algorithm


def own_code(columns: Sequence[Column]) -> list[str]:
    """A sentence for each of these drivers that is graphbench's own code."""
    drivers = dict.fromkeys(column.family_name for column in columns if column.is_own)
    return [f"{driver} is graphbench's own code, and not a peer's system." for driver in drivers]


def disclosures(summary: Summary, yardstick_note: str) -> list[str]:
    """What the columns' names do not show: varying parameters, and code that is graphbench's."""
    notes = []
    if tuned := dict.fromkeys(c.family_name for c in summary.columns if len(c.settings) > 1):
        notes.append(f"The parameters of {listed(tuned)} vary with the workload.")
    assisted: dict[str, dict[str, None]] = defaultdict(dict)
    for section, row, column, cell in summary.cells():
        if row.value(column) and any(_OUR_CODE in note for note in cell.records[-1].notes):
            assisted[column.family_name][section.name] = None
    notes += [
        f"For {listed(algorithms)}, part of what was measured as {driver} is {_OUR_CODE}."
        for driver, algorithms in assisted.items()
    ]
    notes += own_code(summary.columns)
    if any(entry.is_yardstick for entry in summary.standings.entries.values()):
        notes[-1] += f" {yardstick_note}"
    return notes


def equal_work(columns: Sequence[Column]) -> str:
    """The sentence that says that these columns' times are scaled to equal work."""
    names = listed(column.name for column in columns)
    return (
        f"The comparison is at equal work: the time of {names}, whose stopping rule is looser, "
        "is scaled up to the steps that graphbench's rule takes."
    )


def notes_on_work(section: Section) -> list[str]:
    """What a table's caption has to say if the drivers did not do the same work."""
    notes = [equal_work(section.scaled)] if section.scaled else []
    return notes + ([UNEQUAL_STEPS] if section.has_unequal_steps and section.metric is RUN else [])


def unranked(summary: Summary) -> list[tuple[Status, str]]:
    """A status and a sentence for each cause of having no rank, the worst first."""
    places: dict[tuple[Status, str, str], dict[str, list[str]]] = defaultdict(dict)
    for section, row, column, cell in summary.cells():
        if not cell.has_rank:
            graphs = places[cell.status, column.name, cell.detail]
            graphs.setdefault(row.name, []).append(section.name)
    drivers: dict[tuple[Status, str, str], list[str]] = defaultdict(list)
    for (status, driver, detail), graphs in places.items():
        alike: dict[str, list[str]] = defaultdict(list)
        for graph, algorithms in graphs.items():
            alike[listed(algorithms)].append(graph)
        where = "; ".join(f"{what} on {listed_briefly(names)}" for what, names in alike.items())
        drivers[status, where, detail].append(driver)
    return [
        (status, f"{listed(drivers[status, where, detail])}, {where}: {detail}")
        for status, where, detail in sorted(drivers, key=lambda key: -SEVERITY[key[0]])
    ]


def shrink_commands(summary: Summary) -> list[str]:
    wrong = (cell for *_, cell in summary.cells() if cell.status is Status.WRONG)
    return commands_for([record for cell in wrong for record in cell.records])


def tally(statuses: list[Status]) -> str:
    return ", ".join(
        f"{statuses.count(status):,} {status}" for status in Status if status in statuses
    )


def footnotes(summary: Summary, full: bool = False) -> list[str]:
    """What the marks mean, and what the tables leave unsaid. `full` explains every caveat."""
    cells = [cell for *_, cell in summary.cells()]
    shown = {word for cell in cells for word in cell.marks}
    if full:
        shown |= {caveat.word for cell in cells for caveat in cell.caveats}
    causes = sorted({cause for cell in cells if cell.is_disturbed for cause in cell.disturbances})
    notes = [
        f"{qualified(str(caveat), causes if caveat is Caveat.DISTURBED else [])}."
        for caveat in Caveat
        if caveat.word in shown
    ]
    notes += disclosures(summary, "It is shown as a yardstick, and takes no rank.")
    if summary.metric.definition:
        notes.append(summary.metric.definition)
    if any(cell.speedup and not cell.speedup.interval for cell in cells):
        notes.append(f"An interval needs more rounds: use --rounds {MIN_ROUNDS} or more.")
    notes += dict.fromkeys(
        f"{section.baseline.name} has no ranked time in {section.algorithm}, so speed-ups there "
        "are over each graph's best. Choose another --baseline."
        for section in summary.sections
        if section.baseline and section.compared and section.baseline not in section.compared
    )
    return notes


def listed_briefly(names: list[str]) -> str:
    if len(names) <= NAMED_AT_MOST:
        return listed(names)
    return listed([*names[: NAMED_AT_MOST - 1], f"{len(names) - NAMED_AT_MOST + 1} more"])

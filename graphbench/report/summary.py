"""The one summary of the records, which every format renders.

A Summary has a Section for each algorithm, a Section has a Row for each workload, and a Row has a
Cell for each Column that ran it.
"""

from __future__ import annotations

import math
from collections import defaultdict
from collections.abc import Sequence
from dataclasses import dataclass, replace
from functools import cached_property

from graphbench.algorithms import ALGORITHMS
from graphbench.errors import InputError, unknown
from graphbench.report.cell import NOT_RUN, OTHER_SOURCES, Cell
from graphbench.report.grouping import Column, group
from graphbench.report.marks import outdated_settings, with_figures_and_marks
from graphbench.report.metrics import METRICS, RUN, Metric
from graphbench.report.ranking import Standings, lead, standings_of
from graphbench.results.record import GraphFacts, Record
from graphbench.results.superseding import (
    with_timing_faults,
    without_older_definitions,
    without_outdated_unavailable,
)
from graphbench.stats.caveats import RELATIVE_TO_BASELINE, Caveat
from graphbench.stats.lead import Lead
from graphbench.stats.samples import Samples
from graphbench.stats.speedup import Speedup, by_rounds, can_pair
from graphbench.status import Status
from graphbench.text import listed, qualified

DEFAULT_BASELINE = "networkx"
STATISTIC_WORDS = {"median": "median", "min": "minimum", "mean": "mean"}


@dataclass(frozen=True, eq=False)
class Row:
    """One workload: a graph's exact contents, with one choice of weights."""

    name: str
    graph: GraphFacts
    cells: dict[Column, Cell]
    all_columns: list[Column]  # of the summary
    baseline: Column | None = None  # the section's, or one that stands in where that has no rank

    @cached_property
    def standings(self) -> Standings:
        return standings_of(self.all_columns, [[self]])

    @property
    def example(self) -> Record:
        return next(iter(self.cells.values())).records[0]

    def value(self, column: Column) -> float | None:
        """The figure that the column is ranked by here."""
        return self.cells[column].figure if column in self.cells else None

    def failure(self, column: Column) -> str:
        """Why the column has no such figure. It is empty if it has one."""
        if column not in self.cells:
            return NOT_RUN
        return "" if self.value(column) else self.cells[column].obstacle or OTHER_SOURCES

    def lead(self, column: Column, rival: Column) -> Lead | None:
        if not (self.value(column) and self.value(rival) and (pair := self.pair(rival, column))):
            return None
        ours, theirs = self.cells[column], self.cells[rival]
        return Lead.of(
            by_rounds(*pair),
            is_rival_disturbed=theirs.is_disturbed,
            may_be_poorer=ours.looks_poorer_than(theirs),
        )

    def over(self, baseline: Column | None) -> Row:
        """This row with speed-ups over the baseline, or over the best where that has no rank."""
        ranked = [column for column in self.cells if self.value(column)]
        if baseline not in ranked and len(ranked) > 1:
            baseline = self.standings.leader or ranked[0]
        cells = {column: _against(self, column, baseline) for column in self.cells}
        return replace(self, cells=cells, baseline=baseline)

    def pair(self, base: Column, other: Column) -> tuple[Samples, Samples] | None:
        """The two columns' samples, if they can be compared on this graph."""
        first, second = (self.cells[c].ranked if c in self.cells else None for c in (base, other))
        return (first, second) if first and second and can_pair(first, second) else None

    def obstacle(self, columns: Sequence[Column]) -> str:
        """Why these columns cannot all be compared on this graph. It is empty if they can."""
        reasons: dict[str, list[str]] = defaultdict(list)
        for column in columns:
            if reason := self.failure(column):
                reasons[reason].append(column.name)
        return "; ".join(f"{listed(names)}: {reason}" for reason, names in reasons.items())

    def queries_to_pay_off(self, column: Column) -> int | None:
        """How many queries it takes this column to catch up with the one that answers first."""
        first = self.standings.leader
        if not first or (self.standings.entries[column].slowdown or 0) <= 1:
            return None
        ours, theirs = self.cells[column], self.cells[first]
        our_runs, their_runs = (cell.runs and cell.runs.at_equal_work for cell in (ours, theirs))
        assert ours.figure and our_runs and theirs.figure and their_runs  # noqa: PT018
        gain_ms = their_runs.value - our_runs.value
        behind_ms = ours.figure - theirs.figure
        runs = their_runs, our_runs
        interval = by_rounds(*runs).interval if can_pair(*runs) else None
        is_faster = gain_ms > 0 and not (interval and interval[0] <= 1)
        return 1 + math.ceil(behind_ms / gain_ms) if is_faster else None


@dataclass(frozen=True, eq=False)
class Section:
    """One algorithm: graphs against drivers."""

    algorithm: str  # with its parameters
    metric: Metric
    statistic: str
    rows: list[Row]
    baseline: Column | None = None

    @cached_property
    def columns(self) -> list[Column]:
        """Those that ran it."""
        return [c for c in self.rows[0].all_columns if any(c in row.cells for row in self.rows)]

    @cached_property
    def compared(self) -> list[Column]:
        """The columns with a ranked figure on some graph."""
        return [column for column in self.columns if self._ranked_rows(column)]

    @cached_property
    def standings(self) -> Standings:
        return standings_of(self.rows[0].all_columns, [self.rows])

    @cached_property
    def left_out(self) -> dict[Row, str]:
        """The rows that some pair of columns does not share, each with the reason."""
        entries = self.standings.entries
        columns = [column for column in self.columns if entries[column].solved] or self.columns
        return {row: reason for row in self.rows if (reason := row.obstacle(columns))}

    def over(self, baseline: Column | None) -> Section:
        """This section with another baseline, and so with other speed-ups."""
        return replace(self, rows=[row.over(baseline) for row in self.rows], baseline=baseline)

    def with_baseline(self, named: Sequence[Column]) -> Section:
        """Over that of the named columns, or else of the default ones, which finished most."""
        default = [column for column in self.compared if column.driver == DEFAULT_BASELINE]
        return self.over(
            max(named or default or self.compared, key=self._ranked_rows, default=None)
        )

    def _ranked_rows(self, column: Column) -> int:
        return sum(bool(row.value(column)) for row in self.rows)

    @property
    def name(self) -> str:
        """The algorithm, without its parameters if they are just the defaults."""
        name = self.example.algorithm
        return name if str(ALGORITHMS.get(name)) == self.algorithm else self.algorithm

    @property
    def title(self) -> str:
        name, params = self.example.algorithm, self.example.algorithm_params
        title = ALGORITHMS[name].title if name in ALGORITHMS else name
        return qualified(title, [f"{key} {value}" for key, value in params.items()])

    @property
    def example(self) -> Record:
        return self.rows[0].example

    @property
    def measure(self) -> str:
        """What its figures are, such as "Median time"."""
        return f"{STATISTIC_WORDS[self.statistic].capitalize()} {self.metric.noun}"

    @cached_property
    def has_unequal_steps(self) -> bool:
        """Whether, on some graph, the drivers report different numbers of iterations.

        A time that is scaled to equal work counts as having taken the steps that it is scaled to.
        """
        counts = (
            {cell.steps.standard if cell.steps else cell.iterations for cell in row.cells.values()}
            for row in self.rows
        )
        return any(len(in_row - {None}) > 1 for in_row in counts)

    @cached_property
    def quality(self) -> str:
        """The name of the figure that says how good an answer is, if the problem has one."""
        cells = (cell for row in self.rows for cell in row.cells.values())
        return next((cell.quality.name for cell in cells if cell.quality), "")

    @cached_property
    def scaled(self) -> list[Column]:
        """The columns whose time is scaled to equal work on some graph."""
        scaled = {column for row in self.rows for column, cell in row.cells.items() if cell.steps}
        return [column for column in self.columns if column in scaled]

    def overall(self, column: Column) -> Speedup | None:
        """The geometric mean of the speed-up over the baseline, on the graphs that both have."""
        base = self.baseline
        gain = lead(column, base, [self.rows]) if base and base is not column else None
        return gain.speedup if gain else None


@dataclass(frozen=True, eq=False)
class Summary:
    statistic: str
    columns: list[Column]
    sections: list[Section]
    tunings: Sequence[Record] = ()  # what `tune` measured, for the methods to disclose
    metric: Metric = RUN
    store: str | None = None  # its path, unless it is the default store
    baseline: Column | None = None  # only if the reader named one

    @cached_property
    def standings(self) -> Standings:
        return standings_of(self.columns, [section.rows for section in self.sections])

    @property
    def rows(self) -> list[Row]:
        return [row for section in self.sections for row in section.rows]

    def cells(self) -> list[tuple[Section, Row, Column, Cell]]:
        return [
            (section, row, column, cell)
            for section in self.sections
            for row in section.rows
            for column, cell in row.cells.items()
        ]

    @property
    def statuses(self) -> list[Status]:
        return [cell.status for *_, cell in self.cells()]


def summarize(
    records: Sequence[Record],
    *,
    baseline: str | None = None,
    statistic: str = "median",
    group_by: Sequence[str] = (),
    tunings: Sequence[Record] = (),
    rank_unchecked: bool = False,
    metric: str = "run",
    store: str | None = None,
) -> Summary:
    check_choices(statistic, metric)
    if "definition" not in group_by:
        records = without_older_definitions(records)
    columns, groups = group(with_timing_faults(without_outdated_unavailable(records)), group_by)
    named = _matching(baseline, columns) if baseline else []
    ranked_by = METRICS[metric]
    places = {name: algorithm.place for name, algorithm in ALGORITHMS.items()}
    sections = []
    for algorithm in sorted(groups, key=lambda text: places.get(text.partition(":")[0], math.inf)):
        rows, outdated = [], outdated_settings([row.by_column for row in groups[algorithm]])
        for row in groups[algorithm]:
            cells = {
                column: Cell.pool(own, statistic, ranked_by, rank_unchecked=rank_unchecked)
                for column, own in row.by_column.items()
            }
            rows.append(Row(row.name, row.graph, with_figures_and_marks(cells, outdated), columns))
        sections.append(Section(algorithm, ranked_by, statistic, rows).with_baseline(named))
    chosen = (section.baseline for section in sections if named)
    return Summary(statistic, columns, sections, tunings, ranked_by, store, next(chosen, None))


def check_choices(statistic: str, metric: str) -> None:
    if statistic not in STATISTIC_WORDS:
        raise unknown("statistic", statistic, STATISTIC_WORDS)
    if metric not in METRICS:
        raise unknown("metric", metric, METRICS)


def _matching(baseline: str, columns: list[Column]) -> list[Column]:
    by_name = [column for column in columns if column.name == baseline]
    by_setting = [column for column in columns if baseline in column.settings]
    if matches := by_name or by_setting or [c for c in columns if c.driver == baseline]:
        return matches
    error = unknown("baseline", baseline, [column.name for column in columns])
    raise InputError(f"{error} No other has a record in this report.")


def _against(row: Row, column: Column, baseline: Column | None) -> Cell:
    """The column's cell, with its speed-up over this baseline and the caveats of that."""
    cell = row.cells[column]
    caveats, speedup = cell.caveats - RELATIVE_TO_BASELINE, None
    if baseline and column is not baseline and baseline in row.cells:
        caveats |= cell.caveats_against(row.cells[baseline])
        if pair := row.pair(baseline, column):
            speedup = by_rounds(*pair)
            if row.cells[baseline].is_disturbed:
                caveats.add(Caveat.BASELINE_DISTURBED)
    return replace(cell, caveats=caveats, speedup=speedup)

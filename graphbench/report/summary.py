"""The one summary that every format is drawn from."""

from __future__ import annotations

import math
from collections.abc import Sequence
from dataclasses import dataclass
from functools import partial

from graphbench.algorithms import ALGORITHMS
from graphbench.errors import unknown
from graphbench.report.cell import Cell, Mark
from graphbench.report.grouping import Column, Subject, group
from graphbench.results.record import Record
from graphbench.results.superseding import without_stale_absences
from graphbench.stats.speedup import Speedup, by_rounds, can_pair
from graphbench.stats.times import Samples
from graphbench.status import Status
from graphbench.text import qualified

_DEFAULT_BASELINE = "networkx"
_STATISTICS = ("median", "min", "mean")


@dataclass(frozen=True, eq=False)
class Row:
    subject: Subject
    cells: dict[Column, Cell]

    def pair(self, base: Column, other: Column) -> tuple[Samples, Samples] | None:
        """The two columns' samples, if they can be compared on this graph."""
        first, second = (self.cells[c].ranked if c in self.cells else None for c in (base, other))
        return (first, second) if first and second and can_pair(first, second) else None


@dataclass(frozen=True, eq=False)
class Section:
    """One algorithm: graphs against drivers."""

    algorithm: str  # with its parameters
    columns: list[Column]
    rows: list[Row]
    baseline: Column | None
    compared: list[Column]  # those with a ranked time on some graph
    common: list[Row]  # those on which all the compared can be set against each other

    @property
    def title(self) -> str:
        name, params = self.example.algorithm, self.example.algorithm_params
        title = ALGORITHMS[name].title if name in ALGORITHMS else name
        return qualified(title, [f"{key} {value}" for key, value in params.items()])

    @property
    def example(self) -> Record:
        return next(iter(self.rows[0].cells.values())).records[0]

    @property
    def has_unequal_steps(self) -> bool:
        """Whether, on some graph, the drivers that tell took different numbers of iterations."""
        return any(
            len({c.iterations for c in row.cells.values()} - {None}) > 1 for row in self.rows
        )

    @property
    def left_out(self) -> list[Row]:
        return [row for row in self.rows if row not in self.common]

    def overall(self, column: Column) -> Speedup | None:
        """The geometric mean, over the common graphs, of the speed-up over the baseline."""
        base = self.baseline
        if base not in self.compared or column not in self.compared or base is column:
            return None
        pairs = [pair for row in self.common if (pair := row.pair(base, column))]
        return by_rounds(pairs) if pairs else None


@dataclass(frozen=True, eq=False)
class Summary:
    statistic: str
    columns: list[Column]
    sections: list[Section]
    tunings: Sequence[Record] = ()  # what `tune` measured, for the methods to disclose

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

    @property
    def marks(self) -> list[Mark]:
        used = {mark for *_, cell in self.cells() for mark in cell.marks}
        return [mark for mark in Mark if mark in used]


def summarize(
    records: Sequence[Record],
    *,
    baseline: str | None = None,
    statistic: str = "median",
    group_by: Sequence[str] = (),
    tunings: Sequence[Record] = (),
    rank_unchecked: bool = False,
) -> Summary:
    if statistic not in _STATISTICS:
        raise unknown("statistic", statistic, _STATISTICS)
    columns, groups = group(without_stale_absences(records), group_by)
    named = _matching(baseline, columns) if baseline else None
    sections, cell_of = [], partial(Cell.of, statistic=statistic, rank_unchecked=rank_unchecked)
    places = {name: each.place for name, each in ALGORITHMS.items()}
    for algorithm in sorted(groups, key=lambda text: places.get(text.partition(":")[0], math.inf)):
        rows = [
            Row(subject, {c: cell_of(by_column[c]) for c in columns if c in by_column})
            for subject, by_column in groups[algorithm].items()
        ]
        sections.append(_section(algorithm, columns, rows, named))
    return Summary(statistic, columns, sections, tunings)


def _matching(baseline: str, columns: list[Column]) -> list[Column]:
    for aspect in ("name", "setting", "driver"):
        if matches := [column for column in columns if getattr(column, aspect) == baseline]:
            return matches
    raise unknown("baseline", baseline, [column.name for column in columns])


def _section(
    algorithm: str, all_columns: list[Column], rows: list[Row], named: list[Column] | None
) -> Section:
    columns = [column for column in all_columns if any(column in row.cells for row in rows)]
    finished = {column: sum(bool(row.pair(column, column)) for row in rows) for column in columns}
    compared = [column for column in columns if finished[column]]
    default = [column for column in compared if column.driver == _DEFAULT_BASELINE] or compared
    baseline = max(named or default, key=lambda column: finished.get(column, 0), default=None)
    if baseline:
        for row in rows:
            _compare(row, baseline)
    common = [
        row
        for row in rows
        if compared and all(row.pair(a, b) for i, a in enumerate(compared) for b in compared[i:])
    ]
    return Section(algorithm, columns, rows, baseline, compared, common)


def _compare(row: Row, baseline: Column) -> None:
    for column, cell in row.cells.items():
        if column is not baseline and baseline in row.cells:
            cell.marks |= cell.differences_from(row.cells[baseline])
            if pair := row.pair(baseline, column):
                cell.speedup = by_rounds([pair])

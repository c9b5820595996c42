"""What the cells of one graph say about each other: their figures, and the marks that show."""

from __future__ import annotations

from collections import Counter
from collections.abc import Sequence
from dataclasses import replace

from graphbench.report.cell import Cell
from graphbench.report.grouping import Column
from graphbench.results import identity
from graphbench.results.record import Record
from graphbench.stats.caveats import ALWAYS_MARKED, MARKED_NEAR_THE_BEST, Caveat, words
from graphbench.stats.lead import FAR

_Build = tuple[Column, str]  # a column, and one of its settings


def with_figures_and_marks(cells: dict[Column, Cell], outdated: set[_Build]) -> dict[Column, Cell]:
    """One row's cells, with their figures and marks. Neither depends on the baseline."""
    cells = {column: cell.with_quality_caveat(cells.values()) for column, cell in cells.items()}
    figures = _figures(cells)
    best = min((value for column, value in figures.items() if not column.is_own), default=0)
    # Where clocks, machines or sources differ, the odd ones out are marked.
    ranked = [cells[column] for column in figures]
    usual = min(ranked, key=lambda a: sum(len(a.caveats_against(b)) for b in ranked), default=None)

    def marked(column: Column, cell: Cell) -> Cell:
        is_outdated = cell.runs and (column, cell.records[0].setting) in outdated
        caveats = cell.caveats | ({Caveat.OUTDATED} if is_outdated else set())
        shown = caveats & ALWAYS_MARKED
        if usual and column in figures and (not best or figures[column] <= FAR * best):
            shown |= (caveats | cell.caveats_against(usual)) & MARKED_NEAR_THE_BEST
            if len(figures) > 1 and figures[column] <= best:  # undisturbed, it would lead by more
                shown.discard(Caveat.DISTURBED)
        return replace(cell, caveats=caveats, marks=words(shown), figure=figures.get(column))

    return {column: marked(column, cell) for column, cell in cells.items()}


def outdated_settings(rows: Sequence[dict[Column, list[Record]]]) -> set[_Build]:
    """Those that have since been measured, on the same machine, with other code."""
    last: dict[_Build, Record] = {}
    for row in rows:
        for column, records in row.items():
            build = column, records[0].setting
            last[build] = max([last.get(build, records[0]), *records], key=lambda r: r.started_at)
    return {
        build
        for build, own in last.items()
        for other in last.values()
        if other.version
        and (other.setting, other.machine.id) == (own.setting, own.machine.id)
        and other.started_at > own.started_at
        and identity.code(other) != identity.code(own)
    }


def _figures(cells: dict[Column, Cell]) -> dict[Column, float]:
    """The ranked values on the sources that all share, or else on those that most cells have."""
    ranked = {c: cell.ranked for c, cell in cells.items() if cell.ranked and not cell.obstacle}
    if not (sets := Counter(samples.sources for samples in ranked.values())):
        return {}
    shared = frozenset.intersection(*sets) or sets.most_common(1)[0][0]
    return {c: own.value_on(shared) for c, own in ranked.items() if shared <= own.sources}

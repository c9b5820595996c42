"""--precision: adding rounds where a time is the least certain, until the budget ends."""

from __future__ import annotations

import math

from graphbench.measure.bench import Bench
from graphbench.measure.rounds import measure
from graphbench.plan.options import DEFAULT_BUDGET_SECONDS
from graphbench.results.identity import CaseKey
from graphbench.results.record import Record
from graphbench.schedule.remaining import CellRounds, Remaining
from graphbench.stats.samples import Samples
from graphbench.stats.speedup import uncertainty
from graphbench.text import counted, figure


def add_extra_rounds(remaining: Remaining, bench: Bench) -> None:
    _add_measured_records(remaining.open_ended, bench.records)
    widths = {cell: _interval_width(cell.records) for cell in remaining.open_ended}
    round_s = {cell: _seconds_a_round(cell.records) for cell in widths}

    def is_too_wide(cell: CellRounds) -> bool:
        return 100 * widths[cell] > (cell.plan.precision or 0)

    def fits_budget(cell: CellRounds) -> bool:
        return bench.stopwatch.spent_s + round_s[cell] < _budget_s(cell)

    while due := [cell for cell in widths if is_too_wide(cell) and fits_budget(cell)]:
        cell = max(due, key=lambda cell: (widths[cell], -cell.count))
        bench.budget_s, start_s = _budget_s(cell), bench.stopwatch.spent_s
        for round_ in remaining.next_round(cell):
            cell.records += measure(round_, bench)
        widths[cell] = _interval_width(cell.records)
        round_s[cell] = bench.stopwatch.spent_s - start_s

    missed = list(filter(is_too_wide, widths))
    for cell in missed:
        width = f"±{figure(100 * widths[cell])}%" if widths[cell] < math.inf else "no interval"
        bench.observer.note(
            f"Short of ±{cell.plan.precision:g}%: {cell.system.name}, {cell.workload}, has {width} "
            f"after {counted(cell.count, 'round')}."
        )
    if missed:
        bench.observer.note("The budget has ended. With --resume, the same command goes on.")


def _add_measured_records(cells: list[CellRounds], measured: list[Record]) -> None:
    """Match them by key, since a cell's cases may have been run for another part of the suite."""

    def key(record: Record) -> object:
        return CaseKey.of(record)._replace(source=None, round=0), record.threads

    cell_of = {key(cell.blank): cell for cell in cells}
    for record in measured if cells else ():
        if cell := cell_of.get(key(record)):
            cell.records.append(record)


def _interval_width(records: list[Record]) -> float:
    """As a share of the time. It is 0 where more rounds cannot help, as after a failure."""
    for record in records:
        if not record.times_ms or not min(record.times_ms) or record.status.is_discredited:
            return 0
    width = uncertainty(Samples(records, "median")) if records else 0
    return math.inf if width is None else width


def _seconds_a_round(records: list[Record]) -> float:
    last = [record for record in records if record.round == records[-1].round]
    build_ms = (last[0].build_ms or 0) if last else 0
    return (build_ms + sum(record.elapsed_ms or 0 for record in last)) / 1e3


def _budget_s(cell: CellRounds) -> float:
    return cell.plan.budget or DEFAULT_BUDGET_SECONDS

"""What a service that hosts trends is sent: the latest run's checked figures, by name."""

from __future__ import annotations

from collections import defaultdict
from dataclasses import dataclass

from graphbench.errors import InputError
from graphbench.orders import GIVEN
from graphbench.report.cell import Cell
from graphbench.report.summary import Summary
from graphbench.report.trend.lines import checked_value, without_revisions
from graphbench.results import identity
from graphbench.results.record import Record
from graphbench.stats.speedup import uncertainty
from graphbench.status import Status
from graphbench.text import printable


@dataclass(frozen=True)
class Benchmark:
    name: str
    value: float  # in the metric's unit
    uncertainty: float | None  # as a share of the value. None with too few rounds
    record: Record
    is_disturbed: bool  # it is sent all the same, since a gap would let a regression through


@dataclass(frozen=True)
class Feed:
    benchmarks: list[Benchmark]
    left_out: dict[str, str]  # the reason, by name


def latest_run(summary: Summary) -> Feed:
    cells = [cell for *_, cell in summary.cells()]
    run = max((r for cell in cells for r in cell.records), key=lambda r: r.started_at).run
    latest = {cell: own for cell in cells if (own := [r for r in cell.records if r.run == run])}
    by_name: dict[str, list[Cell]] = defaultdict(list)
    examples = without_revisions([own[0] for own in latest.values()])
    for cell, example in zip(latest, examples, strict=True):
        by_name[_name(example)].append(cell)

    benchmarks, left_out = [], {}
    for name, (cell, *namesakes) in sorted(by_name.items()):
        if namesakes:
            raise InputError(
                f"several results of the latest run would be called {name}. Give their graphs "
                "different names, or select one of them, as with --machine or --graph."
            )
        # Code that was wrong in an earlier run earns no time in this one either.
        if not cell.status.is_discredited:
            cell = Cell.pool(latest[cell], summary.statistic, summary.metric, rank_unchecked=False)
        if cell.samples and (value := checked_value(cell)):
            doubt, last = uncertainty(cell.samples), cell.records[-1]
            benchmarks.append(Benchmark(name, value, doubt, last, cell.is_disturbed))
        elif cell.status is not Status.UNSUPPORTED:
            left_out[name] = cell.obstacle
    if not benchmarks:
        raise InputError(
            f"the latest run has no checked {summary.metric.noun} to send. "
            "`graphbench report --trend` shows what became of its cases."
        )
    return Feed(benchmarks, left_out)


def _name(record: Record) -> str:
    """Only what the user asked for is in it, so neither a new build nor a new host changes it."""
    parts = [record.problem, identity.plain_name(record.graph.name), record.setting]
    if record.protocol.threads:
        parts.append(f"threads={record.protocol.threads}")
    if record.weights == "random":
        parts.append("weights=random")
    if record.order != GIVEN:
        parts.append(f"order={record.order}")
    if record.label:
        parts.append(record.label)
    return printable("/".join(parts))

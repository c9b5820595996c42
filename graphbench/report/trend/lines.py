"""A Trend has a Line for each driver on each workload, and a Line has a Point for each run."""

from __future__ import annotations

from collections import defaultdict
from collections.abc import Hashable, Iterator, Sequence
from dataclasses import dataclass, replace
from datetime import UTC, datetime
from functools import cached_property

from graphbench.errors import unknown
from graphbench.report.cell import Cell
from graphbench.report.grouping import Column, group
from graphbench.report.metrics import METRICS, Metric
from graphbench.report.summary import check_choices
from graphbench.results import identity
from graphbench.results.record import Record
from graphbench.results.superseding import with_timing_faults, without_older_definitions
from graphbench.stats import trend as statistics
from graphbench.stats.decision import Decision, decide
from graphbench.stats.quality import QUALITY_MARGIN
from graphbench.stats.speedup import ERROR_RATE
from graphbench.stats.trend import Change
from graphbench.status import Status

AXES = ("date", "commit")


@dataclass(frozen=True, eq=False)
class Point:
    """A line's records from one run, or from all the runs of one commit."""

    cell: Cell
    started_at: datetime

    @property
    def record(self) -> Record:
        return self.cell.records[-1]

    @property
    def revision(self) -> str:
        return revision_of(self.record)

    @cached_property
    def value(self) -> float | None:
        return checked_value(self.cell)

    @property
    def has_failed(self) -> bool:
        """Whether it was wrong or did not finish, as opposed to being unchecked or unmeasurable."""
        return not (self.cell.status.ranked or self.cell.status is Status.UNCHECKED)


@dataclass(frozen=True, eq=False)
class Line:
    """One setting on one workload and one machine, through all its versions."""

    column: Column
    algorithm: str  # with its parameters
    graph: str
    points: list[Point]  # oldest first
    error_rate: float = ERROR_RATE

    def __str__(self) -> str:
        return f"{self.column.name}, {self.algorithm} on {self.graph}"

    @cached_property
    def measured(self) -> list[Point]:
        """The points that have a figure. A Change's `place` counts in these."""
        return [point for point in self.points if point.value]

    @property
    def values(self) -> list[float]:
        return [point.value for point in self.points if point.value]

    @cached_property
    def steps(self) -> list[Change]:
        return statistics.steps(self.values, self.error_rate)

    def step_at(self, point: Point) -> Change | None:
        return next((step for step in self.steps if self.measured[step.place] is point), None)

    @cached_property
    def latest(self) -> Change | None:
        """The last point against the recent ones, if it and an earlier one have a figure."""
        if not self.points[-1].value:
            return None
        return statistics.latest(self.values, self.steps, self.error_rate)

    @cached_property
    def is_poorer(self) -> bool:
        """Whether the last answers' quality is below the recent ones', where answers have one."""
        qualities = [point.cell.quality for point in self.measured]
        means = [quality.mean for quality in qualities if quality and quality.mean > 0]
        if not (self.latest and (last := qualities[-1]) and means):
            return False
        if last.mean <= 0:  # which has no log
            return True
        change = statistics.latest(means, statistics.steps(means, self.error_rate), self.error_rate)
        # `decide` calls a figure that has fallen faster.
        return decide(change.speedup if change else None, QUALITY_MARGIN) is Decision.FASTER


@dataclass(frozen=True, eq=False)
class Trend:
    lines: list[Line]
    metric: Metric
    statistic: str
    by: str  # one of AXES
    latest_run: str  # its id

    @cached_property
    def is_daily(self) -> bool:
        """Whether a date is enough to tell a line's points apart."""
        return all(
            len({point.started_at.date() for point in line.points}) == len(line.points)
            for line in self.lines
        )

    @cached_property
    def current(self) -> list[Line]:
        """The lines that the latest run measured."""
        return [
            line
            for line in self.lines
            if any(point.record.run == self.latest_run for point in line.points)
        ]


def follow(
    records: Sequence[Record],
    *,
    by: str = "date",
    statistic: str = "median",
    metric: str = "run",
    group_by: Sequence[str] = (),
    rank_unchecked: bool = False,
) -> Trend:
    if by not in AXES:
        raise unknown("--trend-by", by, AXES)
    check_choices(statistic, metric)
    if "definition" not in group_by:
        records = without_older_definitions(records)
    records = sorted(with_timing_faults(records), key=lambda record: record.started_at)
    originals = {record.id: record for record in records}
    run_starts = {record.run: _start(record) for record in reversed(records)}

    def points(own: list[Record]) -> list[Point]:
        pooled: dict[str, list[Record]] = defaultdict(list)
        for record in _with_earlier_faults(own):
            pooled[revision_of(record) if by == "commit" else record.run].append(record)
        return [
            Point(
                Cell.pool(same, statistic, METRICS[metric], rank_unchecked=rank_unchecked),
                run_starts[same[0].run],
            )
            for same in pooled.values()
        ]

    _, rows = group(list(_as_lines(records, by, group_by)), [*group_by, "setting"])
    lines = [
        Line(column, algorithm, row.name, points([originals[record.id] for record in own]))
        for algorithm in rows
        for row in rows[algorithm]
        for column, own in row.by_column.items()
        if any(record.status is not Status.UNSUPPORTED for record in own)
    ]
    # The lines share the chance of a false alarm, so that more workloads do not raise more alarms.
    lines = [replace(line, error_rate=ERROR_RATE / len(lines)) for line in lines]
    return Trend(lines, METRICS[metric], statistic, by, records[-1].run)


def checked_value(cell: Cell) -> float | None:
    """The figure, if it has a verdict. It is at equal work, where the steps are known."""
    samples = cell.samples
    if not samples or not cell.has_rank or cell.records[-1].is_emulated or samples.has_zero:
        return None
    return (samples.at_equal_work or samples).value


def revision_of(record: Record) -> str:
    """The commit, or else the version."""
    return record.versions.get("commit", "")[:12] or record.version or "unknown"


def without_revisions(records: Sequence[Record]) -> Iterator[Record]:
    """The records without the @VERSION and label, which may be new every night.

    Either stays where it tells apart two things that one run measured side by side.
    """

    def key(record: Record) -> Hashable:
        return record.run, _unversioned(record)

    drivers, labels = defaultdict(set), defaultdict(set)
    for record in records:
        drivers[key(record)].add(record.driver)
        labels[key(record)].add(record.label)
    for record in records:
        yield replace(
            record,
            driver=record.driver if len(drivers[key(record)]) > 1 else _unversioned(record),
            label=record.label if len(labels[key(record)]) > 1 else None,
        )


def _as_lines(records: list[Record], by: str, group_by: Sequence[str]) -> Iterator[Record]:
    """Copies that `group` pools into lines, since they lack whatever a line may outlast."""
    devices: dict[Hashable, str | None] = {}
    for record, bare in zip(records, without_revisions(records), strict=True):
        # A driver that was unavailable named no device, and still belongs to its line.
        where = _unversioned(record), record.machine.id
        if record.version:
            devices[where] = record.device
        keeps_versions = any(name.startswith("version") for name in group_by)
        yield replace(
            bare,
            driver=_unversioned(record) if by == "commit" else bare.driver,
            label=record.label if "label" in group_by else bare.label,
            version=record.version if keeps_versions else None,
            versions=record.versions if keeps_versions else {},
            device=devices.get(where),
        )


def _with_earlier_faults(records: list[Record]) -> Iterator[Record]:
    """Once code was wrong on a workload, a later right answer from the same code earns no time."""
    faults: dict[Hashable, Record] = {}
    for record in records:
        code = identity.code(record)
        if record.status is Status.WRONG:
            faults.setdefault(code, record)
        fault = faults.get(code)
        if fault and fault.run != record.run and record.status.ranked:
            detail = f"the same code was wrong on {_start(fault):%Y-%m-%d}: {fault.detail}"
            yield replace(record, status=fault.status, reason=fault.reason, detail=detail)
        else:
            yield record


def _unversioned(record: Record) -> str:
    return record.driver.partition("@")[0]


def _start(record: Record) -> datetime:
    return datetime.fromisoformat(record.started_at).astimezone(UTC)

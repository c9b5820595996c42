"""The summary laid out as tables of plain text, which each format then escapes and draws."""

from __future__ import annotations

from collections.abc import Callable, Sequence
from dataclasses import dataclass, replace
from typing import Literal

from graphbench.report.cell import Cell, Mark, letters
from graphbench.report.findings import UNEQUAL_STEPS, interval
from graphbench.report.grouping import Column
from graphbench.report.summary import Row, Section
from graphbench.stats.speedup import CONFIDENCE, Speedup
from graphbench.status import Status
from graphbench.text import byte_size, counted, figure, listed

Tone = Literal["", "good", "best", "bad", "doubtful", "quiet"]


@dataclass(frozen=True)
class Entry:
    text: str = ""
    aside: str = ""  # a spread or an interval
    marks: str = ""
    tone: Tone = ""

    def __str__(self) -> str:
        return " ".join(filter(None, (self.text, self.aside, self.marks and f"[{self.marks}]")))


Line = list[Entry]


@dataclass(frozen=True)
class Table:
    title: str
    caption: str
    header: list[str]
    labels: int  # how many columns on the left name the line
    groups: list[list[Line]]

    def split(self, width: int, measure: Callable[[Sequence[Entry], str], int]) -> list[Table]:
        """Tables of at most `width`, each with the labels and as many other columns as fit."""
        lines = [line for group in self.groups for line in group]
        widths = [measure([line[i] for line in lines], name) for i, name in enumerate(self.header)]
        labels = list(range(self.labels))
        parts: list[list[int]] = []
        for index in range(self.labels, len(widths)):
            if not parts or sum(widths[i] for i in [*parts[-1], index]) > width:
                parts.append(labels.copy())
            parts[-1].append(index)
        return [
            replace(
                self,
                header=[self.header[i] for i in part],
                groups=[[[line[i] for i in part] for line in group] for group in self.groups],
            )
            for part in parts
        ]


_NONE = Entry("–", tone="quiet")


def tone_of(status: Status) -> Tone:
    if status.ranked:
        return "good"
    return "doubtful" if status in (Status.UNCHECKED, Status.UNSUPPORTED) else "bad"


def comparison(section: Section, statistic: str) -> Table:
    """Graphs against drivers: time, edges per second and speed-up."""
    has_speedups = section.baseline is not None and len(section.columns) > 1
    groups = []
    for row in section.rows:
        best = _fastest(row)
        cells = [row.cells.get(column) for column in section.columns]
        timings = [cell.timing if cell else None for cell in cells]
        times = [_time(cell, is_best=cell is best) for cell in cells]
        rates = [_figure(timing.mteps) if timing else Entry() for timing in timings]
        lines = [
            [Entry(row.subject.name), _quiet("ms"), *times],
            [Entry(), _quiet("MTEPS"), *rates],
        ]
        if section.has_unequal_steps:
            steps = [_iterations(cell) for cell in cells]
            each = [
                _figure(cell.ms_per_iteration) if cell and cell.timing else Entry()
                for cell in cells
            ]
            lines += [[Entry(), _quiet("iterations"), *steps], [Entry(), _quiet("ms each"), *each]]
        if has_speedups:
            speedups = [_cell_speedup(section, column, row) for column in section.columns]
            lines.append([Entry(), _quiet("speed-up"), *speedups])
        groups.append(lines)

    caption = f"{statistic.capitalize()} time ± standard deviation"
    if has_speedups and section.baseline:
        caption += f"; speed-up over {section.baseline.name}"
        if any(c.speedup and c.speedup.interval for r in section.rows for c in r.cells.values()):
            caption += f" ({CONFIDENCE:.0%} interval)"
    caption += "."
    if section.has_unequal_steps:
        caption += f" {UNEQUAL_STEPS}"
    if len(section.rows) > 1 and len(section.compared) > 1:
        if section.common:
            means = [_overall(section, column) for column in section.columns]
            groups.append([[Entry("overall"), _quiet("speed-up"), *means]])
        caption += f" {overall_scope(section)}"
    return Table(
        section.title, caption, ["graph", "", *(c.name for c in section.columns)], 2, groups
    )


def overall_scope(section: Section) -> str:
    if not section.common:
        return "There is no overall figure, since no graph has comparable times from all drivers."
    scope = f"Overall is the geometric mean over {counted(len(section.common), 'graph')}"
    if left_out := [row.subject.name for row in section.left_out]:
        scope += f"; left out, for want of comparable times from all drivers: {listed(left_out)}"
    return f"{scope}."


def details(section: Section, statistic: str, *, costs: bool) -> list[Table]:
    """For each graph, a line a driver with every statistic; with `costs`, build and memory too."""
    has_device = costs and any(
        cell.timing and cell.timing.device_memory_bytes
        for row in section.rows
        for cell in row.cells.values()
    )
    header = [
        "driver",
        "verdict",
        "warm-up",
        "min",
        "median",
        "mean",
        "std dev",
        "MTEPS",
        "speed-up",
    ]
    if costs:
        header += ["build", "memory"]
    if has_device:
        header.append("GPU memory")
    tables = []
    for row in section.rows:
        graph = row.subject.graph
        facts = [counted(graph.vertices, "vertex", "vertices"), counted(graph.arcs, "arc")]
        sources = {record.source for cell in row.cells.values() for record in cell.records}
        if sources != {None}:
            facts.append(
                f"source {sources.pop()}" if len(sources) == 1 else f"{len(sources)} sources"
            )
        lines = [_detail(section, row, column, statistic)[: len(header)] for column in row.cells]
        title, caption = (
            f"{section.title} on {row.subject.name}",
            f"{', '.join(facts)}; times in ms",
        )
        if len({cell.iterations for cell in row.cells.values()} - {None}) > 1:
            steps = (
                f"{column.name} {cell.iterations:,} of {figure(cell.ms_per_iteration)} ms"
                for column, cell in row.cells.items()
                if cell.ms_per_iteration is not None
            )
            caption += f". The iterations differ: {listed(steps)}"
        tables.append(Table(title, caption, header, 1, [lines]))
    return tables


def _detail(section: Section, row: Row, column: Column, statistic: str) -> Line:
    cell = row.cells[column]
    line = [Entry(column.name), Entry(cell.status, tone=tone_of(cell.status))]
    if not (timing := cell.timing):
        return line + [Entry()] * 10
    times = {"min": timing.min_ms, "median": timing.median_ms, "mean": timing.mean_ms}
    entries = {name: _figure(value) for name, value in times.items()}
    tone: Tone = "best" if cell is _fastest(row) else ""
    entries[statistic] = replace(entries[statistic], marks=letters(cell.marks), tone=tone)
    memory = timing.peak_memory_bytes, timing.device_memory_bytes
    return [
        *line,
        _figure(timing.warmup_ms),
        *entries.values(),
        _figure(timing.stddev_ms),
        _figure(timing.mteps),
        _cell_speedup(section, column, row),
        _figure(timing.build_ms),
        *(Entry(byte_size(size)) if size else _NONE for size in memory),
    ]


def _fastest(row: Row) -> Cell | None:
    """Only among ranked times from the same sources, and only if there are several."""
    ranked = {cell: samples for cell in row.cells.values() if (samples := cell.ranked)}
    if len(ranked) < 2 or len({samples.sources for samples in ranked.values()}) > 1:
        return None
    return min(ranked, key=lambda cell: ranked[cell].timing.time_ms)


def _time(cell: Cell | None, *, is_best: bool) -> Entry:
    if cell is None:
        return _quiet("not run")
    if not (timing := cell.timing):
        return Entry(cell.status, tone=tone_of(cell.status))
    spread = "" if timing.spread is None else f"±{timing.spread:.0%}"
    if cell.status is Status.UNCHECKED or Mark.EMULATED in cell.marks:
        doubt = "unchecked" if cell.status is Status.UNCHECKED else "emulated"
        return Entry(
            figure(timing.time_ms), f"{spread} {doubt}".strip(), letters(cell.marks), "doubtful"
        )
    return Entry(figure(timing.time_ms), spread, letters(cell.marks), "best" if is_best else "")


def _cell_speedup(section: Section, column: Column, row: Row) -> Entry:
    cell = row.cells.get(column)
    if cell is None or cell.timing is None:
        return Entry()
    return (
        _quiet("baseline") if column is section.baseline and cell.ranked else _speedup(cell.speedup)
    )


def _overall(section: Section, column: Column) -> Entry:
    if column is section.baseline and column in section.compared:
        return _quiet("baseline")
    if (overall := section.overall(column)) is None:
        return _NONE
    marks = {mark for row in section.common for mark in row.cells[column].marks}
    return replace(_speedup(overall), marks=letters(marks))


def _speedup(speedup: Speedup | None) -> Entry:
    if speedup is None:
        return _NONE
    return Entry(
        f"{figure(speedup.estimate)}×", f"({interval(speedup)})" if speedup.interval else ""
    )


def _iterations(cell: Cell | None) -> Entry:
    if not (cell and cell.timing):
        return Entry()
    return Entry(f"{cell.iterations:,}") if cell.iterations else _NONE


def _figure(value: float | None) -> Entry:
    return _NONE if value is None else Entry(figure(value))


def _quiet(text: str) -> Entry:
    return Entry(text, tone="quiet")

"""The tables of one algorithm: its figures, their ratios to the baseline, and every statistic."""

from __future__ import annotations

from collections.abc import Callable, Sequence
from dataclasses import replace

from graphbench.report.cell import Cell
from graphbench.report.findings import notes_on_work, tally
from graphbench.report.grouping import Column
from graphbench.report.metrics import FIRST_ANSWER, RUN
from graphbench.report.summary import Row, Section
from graphbench.report.tables import (
    DASH,
    StyledText,
    TableLine,
    TextTable,
    Tone,
    figure_text,
    quiet,
    speedup_text,
    status_text,
)
from graphbench.report.tables.overall import overall_speedup
from graphbench.stats.caveats import Caveat, words
from graphbench.stats.equal_work import explanation
from graphbench.stats.speedup import CONFIDENCE
from graphbench.text import byte_size, counted, figure, listed

_RARE_COSTS = ("GPU memory", "disconnected")  # shown only where some driver has them


def times(section: Section) -> TextTable:
    """One algorithm's figures in one table. A single graph or driver leaves room for statistics."""
    rows, columns, metric = section.rows, section.columns, section.metric
    if metric is RUN and len(rows) == 1:
        return details(section, costs=False)[0]
    if metric is RUN and len(columns) == 1:
        return _statistics(section, f"{section.title} by {columns[0].name}", rows, costs=False)
    caption = f"{section.measure} in {metric.unit}"
    caption += f", and ({section.quality})" if section.quality else ""
    caption += f"; {tally([cell.status for row in rows for cell in row.cells.values()])}."

    def value(row: Row, column: Column) -> StyledText:
        cell = row.cells.get(column)
        entry = _value(cell, is_best=column in row.standings.bold and not _is_scaled(row))
        quality = _quality(cell).text
        return replace(entry, aside=quality and f"({quality})")

    ordered = [column for column in section.standings.entries if column in columns]
    if len(rows) > len(columns):  # a page has more room down than across
        header = ["graph", *(column.name for column in ordered)]
        lines = [[StyledText(row.name), *(value(row, c) for c in ordered)] for row in rows]
    else:
        header = ["driver", *(row.name for row in rows)]
        lines = [[StyledText(c.name), *(value(row, c) for row in rows)] for c in ordered]
    return TextTable(section.title, caption, header, 1, [lines])


def comparison(section: Section, *, every_mark: bool = False) -> TextTable:
    """Graphs against drivers: the metric, and its ratio to the baseline's."""
    metric, columns = section.metric, section.columns
    groups = [_group(section, row, every_mark=every_mark) for row in section.rows]
    cells = [cell for row in section.rows for cell in row.cells.values()]
    caption = f"{section.measure} ± standard deviation, the best in bold"
    if section.baseline and len(columns) > 1:
        caption += f"; {metric.ratio} over {section.baseline.name}"
        if any(row.baseline not in (None, section.baseline) for row in section.rows):
            caption += ", or over a graph's own baseline"
        if any(cell.speedup and cell.speedup.interval for cell in cells):
            caption += f" ({CONFIDENCE:.0%} interval)"
    caption += "."
    if section.quality:
        caption += f" The {section.quality} is the mean ± standard deviation over the rounds."
    caption = " ".join([caption, *notes_on_work(section)])
    if metric is FIRST_ANSWER:
        caption += " A slower start pays off, against the first to answer, from the query given."
    if len(section.rows) > 1 and len(section.compared) > 1:
        means = [overall_speedup(section, column) for column in columns]
        groups.append([[StyledText("overall"), quiet(metric.ratio), *means]])
        caption += " Overall is the geometric mean over the graphs shared with the baseline."
    return TextTable(section.title, caption, ["graph", "", *(c.name for c in columns)], 2, groups)


def _group(section: Section, row: Row, *, every_mark: bool) -> list[TableLine]:
    """One graph's lines in the comparison table."""

    def line(name: str, entry: Callable[[Column, Cell], StyledText]) -> TableLine:
        entries = {
            column: entry(column, cell) for column, cell in row.cells.items() if cell.samples
        }
        return [StyledText(), quiet(name), *(entries.get(c, StyledText()) for c in columns)]

    metric, columns, bold = section.metric, section.columns, row.standings.bold
    # Bold type goes on the line that the ranking is made from.
    is_scaled = _is_scaled(row)
    values = [
        _value(row.cells.get(c), is_best=c in bold and not is_scaled, every_mark=every_mark)
        for c in columns
    ]
    lines = [[StyledText(row.name), quiet(metric.unit), *values]]
    if section.quality:
        qualities = (_quality(row.cells.get(column)) for column in columns)
        lines.append([StyledText(), quiet(section.quality), *qualities])
    if is_scaled:
        lines.append(line("at equal work", lambda c, cell: _at_equal_work(cell, is_best=c in bold)))
    if metric is RUN:
        lines.append(line("MTEPS", lambda _, cell: figure_text(cell.mteps)))
    if metric is RUN and section.has_unequal_steps:
        lines.append(line("iterations", lambda _, cell: _count(cell.iterations)))
        lines.append(line("ms each", lambda _, cell: figure_text(cell.ms_per_iteration)))
    if metric is FIRST_ANSWER:
        lines.append(
            line("then ms", lambda _, cell: figure_text(cell.runs.value if cell.runs else None))
        )
        lines.append(line("pays off at", lambda column, _: _count(row.queries_to_pay_off(column))))
    if section.baseline and len(columns) > 1:
        lines.append(line(metric.ratio, lambda column, _: _cell_speedup(column, row)))
    return lines


def details(section: Section, *, costs: bool) -> list[TextTable]:
    """A table of every statistic for each graph. `costs` adds build time and memory."""
    return [
        _statistics(section, f"{section.title} on {row.name}", [row], costs=costs)
        for row in section.rows
    ]


def _statistics(section: Section, title: str, rows: list[Row], *, costs: bool) -> TextTable:
    """A line of statistics for each driver on one graph, or for one driver on each graph."""
    if len(rows) == 1:
        label, caption = "driver", _details_caption(rows[0])
        entries = {column.name: _detail(section, rows[0], column) for column in rows[0].cells}
    else:
        label, caption = "graph", "times in ms"
        entries = {row.name: _detail(section, row, section.columns[0]) for row in rows}
    header = ["verdict", *([section.quality] if section.quality else [])]
    header += ["warm-up", "min", "median", "mean", "std dev", "MTEPS"]
    if len(section.columns) > 1:
        header.append(section.metric.ratio)
    if costs:
        header += ["build", "memory"]
        header += [name for name in _RARE_COSTS if any(name in each for each in entries.values())]
    lines = [
        [StyledText(name), *(each.get(heading, StyledText()) for heading in header)]
        for name, each in entries.items()
    ]
    return TextTable(title, caption, [label, *header], 1, [lines])


def _details_caption(row: Row) -> str:
    graph = row.graph
    caption = f"{counted(graph.vertices, 'vertex', 'vertices')}, {counted(graph.arcs, 'arc')}"
    sources = {record.source for cell in row.cells.values() for record in cell.records}
    if sources != {None}:
        caption += f", source {sources.pop()}" if len(sources) == 1 else f", {len(sources)} sources"
    caption += "; times in ms"
    if len({cell.iterations for cell in row.cells.values()} - {None}) > 1:
        steps = (
            f"{column.name} {cell.iterations:,} of {figure(cell.ms_per_iteration)} ms"
            for column, cell in row.cells.items()
            if cell.ms_per_iteration is not None
        )
        caption += f". The iterations differ: {listed(steps)}"
    for column, cell in row.cells.items():
        if cell.steps:
            caption += f". At equal work: {explanation(column.name, cell.steps)}"
    return caption


def _detail(section: Section, row: Row, column: Column) -> dict[str, StyledText]:
    """A cell's statistics, by their headings."""
    cell = row.cells[column]
    entries = {"verdict": status_text(cell.status)}
    if not cell.runs:
        return entries
    timing = cell.runs.timing
    entries |= {
        section.quality: _quality(cell),
        "warm-up": figure_text(timing.warmup_ms),
        "min": figure_text(timing.min_ms),
        "median": figure_text(timing.median_ms),
        "mean": figure_text(timing.mean_ms),
        "std dev": figure_text(timing.stddev_ms),
        "MTEPS": figure_text(cell.mteps),
        section.metric.ratio: _cell_speedup(column, row),
        "build": figure_text(timing.build_ms),
        "memory": StyledText(byte_size(peak)) if (peak := timing.peak_memory_bytes) else DASH,
    }
    if timing.device_memory_bytes:
        entries["GPU memory"] = StyledText(byte_size(timing.device_memory_bytes))
    if cell.disconnected:
        entries["disconnected"] = _count(cell.disconnected)
    is_best = section.metric is RUN and column in row.standings.bold
    entries[section.statistic] = replace(
        entries[section.statistic], marks=", ".join(cell.marks), tone="best" if is_best else ""
    )
    return entries


def _is_scaled(row: Row) -> bool:
    return any(cell.steps for cell in row.cells.values())


def _value(cell: Cell | None, *, is_best: bool, every_mark: bool = False) -> StyledText:
    if cell is None:
        return quiet("not run")
    if not cell.runs:
        return status_text(cell.status)
    if not cell.samples:
        return quiet("not known")
    marks: Sequence[str] = words(cell.caveats) if every_mark else cell.marks
    if not cell.has_rank:  # a time is never shown as if its answer had been found right
        marks = [cell.status, *marks]
    aside = "" if cell.samples.spread is None else f"±{cell.samples.spread:.0%}"
    tone: Tone = "" if cell.ranked and cell.status.ranked else "doubtful"
    value = figure(cell.samples.value)
    return StyledText(value, aside, ", ".join(marks), "best" if is_best else tone)


def _quality(cell: Cell | None) -> StyledText:
    if not (cell and cell.quality):
        return StyledText()
    mean, stddev = cell.quality.mean, cell.quality.stddev
    return StyledText(f"{mean:z.4f}", "" if stddev is None else f"±{stddev:.4f}")


def _at_equal_work(cell: Cell, *, is_best: bool) -> StyledText:
    if cell.ranked_value is None:
        return DASH
    aside = f"(×{cell.steps.standard:,}/{cell.steps.own:,} steps)" if cell.steps else ""
    return StyledText(figure(cell.ranked_value), aside, tone="best" if is_best else "")


def _cell_speedup(column: Column, row: Row) -> StyledText:
    cell = row.cells[column]
    if cell.samples is None:
        return StyledText()
    if Caveat.POORER in cell.caveats:
        return StyledText("poorer", tone="doubtful")
    if column is row.baseline and cell.ranked:
        return quiet("baseline")
    return speedup_text(cell.speedup) if cell.speedup else DASH


def _count(count: int | None) -> StyledText:
    return StyledText(f"{count:,}") if count else DASH

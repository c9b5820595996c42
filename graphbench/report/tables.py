"""The summary laid out as tables of plain text, which each format then escapes and draws."""

from __future__ import annotations

import re
from collections import Counter
from collections.abc import Callable, Sequence
from dataclasses import dataclass, replace
from typing import Literal

from graphbench.report.cell import Cell
from graphbench.report.findings import RANKING_NOTE, UNEQUAL_STEPS, equal_work, interval, tally
from graphbench.report.grouping import Column
from graphbench.report.metrics import FIRST_ANSWER, RUN
from graphbench.report.ranking import SHADES
from graphbench.report.summary import Row, Section, Summary
from graphbench.stats.caveats import Caveat, words
from graphbench.stats.equal_work import explanation
from graphbench.stats.speedup import CONFIDENCE, Speedup
from graphbench.status import Status
from graphbench.text import byte_size, counted, figure, listed

Tone = Literal["", "good", "best", "bad", "doubtful", "quiet"]

SHADE_SIGNS = ("", "·", "░", "▒", "▓", "█")  # one for each shade, to be read without colour
_RARE_COSTS = ("GPU memory", "disconnected")  # shown only where some driver has them
_COLUMNS_OF_WORDS = ("verdict", "not solved")


@dataclass(frozen=True)
class StyledText:
    """A figure or a word, with what is shown beside it and the tone that picks its style."""

    text: str = ""
    aside: str = ""  # a spread or an interval
    marks: str = ""  # the words for its caveats
    tone: Tone = ""
    shade: int | None = None  # how far it is behind the best, from 0 to 5

    @property
    def remark(self) -> str:
        """All that is shown beside the text."""
        return " ".join(filter(None, (self.aside, self.marks and f"[{self.marks}]")))

    def __str__(self) -> str:
        return " ".join(filter(None, (self.text, self.remark)))


TableLine = list[StyledText]
Measure = Callable[[Sequence[StyledText], str], int]  # a column's width, from its body and heading


@dataclass(frozen=True)
class TextTable:
    title: str
    caption: str
    header: list[str]
    labels: int  # how many columns on the left name the line
    groups: list[list[TableLine]]  # a format sets each group of lines apart

    @property
    def plain_caption(self) -> str:
        """The caption without the signs of the shades, for a format that really shades."""
        return re.sub(rf" \([{''.join(SHADE_SIGNS)}]\)", "", self.caption)

    def is_text(self, index: int) -> bool:
        """Whether this column holds words, and so is aligned left."""
        return index < self.labels or self.header[index] in _COLUMNS_OF_WORDS

    def widths(self, measure: Measure) -> list[int]:
        lines = [line for group in self.groups for line in group]
        return [measure([line[i] for line in lines], name) for i, name in enumerate(self.header)]

    def split(self, width: int, measure: Measure) -> list[TextTable]:
        """Tables of at most `width`, each with the labels and as many other columns as fit."""
        widths = self.widths(measure)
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


_NONE = StyledText("–", tone="quiet")


def tone_of(status: Status) -> Tone:
    if status.ranked:
        return "good"
    return "doubtful" if status in (Status.UNCHECKED, Status.UNSUPPORTED) else "bad"


def ranking(summary: Summary) -> TextTable:
    """The drivers in order of their score over all the algorithms, with how much each solved."""
    standings = summary.standings
    rows = [row for section in summary.sections for row in section.rows]
    lines = []
    for column, entry in standings.entries.items():
        failures = Counter(row.failure(column) for row in rows)
        unsolved = ", ".join(f"{count} {why}" for why, count in failures.most_common() if why)
        lines.append(
            [
                StyledText(str(entry.rank or "")),
                StyledText(f"{column.name} (yardstick)" if entry.is_yardstick else column.name),
                replace(_ratio(entry.score), tone="best" if column in standings.bold else ""),
                StyledText(f"{entry.solved} of {entry.total}"),
                _ratio(entry.slowdown),
                StyledText(unsolved, tone="bad" if entry.is_discredited else "quiet"),
            ]
        )
    header = ["", "driver", "score", "solved", "slowdown", "not solved"]
    return TextTable("Ranking", RANKING_NOTE, header, 2, [lines])


def matrix(summary: Summary) -> TextTable:
    """Drivers against algorithms: each one's slowdown, or the way in which it failed."""

    def slowdown(section: Section, column: Column) -> StyledText:
        entry = section.standings.entries[column]
        if entry.text == Status.UNSUPPORTED:
            return _NONE
        if entry.text == entry.failure:
            doubt: Tone = "bad" if entry.is_discredited else "doubtful"
            return StyledText(entry.text, entry.aside, tone=doubt)
        tone: Tone = "best" if column in section.standings.bold else ""
        return StyledText(entry.text, entry.aside, ", ".join(entry.marks), tone, entry.shade)

    signs = (f"{bound:g}× ({sign})" for sign, bound in zip(SHADE_SIGNS[1:], SHADES, strict=True))
    caption = f"The slowdown at each, shaded from {listed(signs)}."
    table = _by_algorithm(summary, "By algorithm", caption, slowdown)
    if any(_NONE in line for line in table.groups[0]):
        return replace(table, caption=f"{caption} A dash means unsupported.")
    return table


def speedups(summary: Summary) -> TextTable:
    """Drivers against algorithms: the ratio to the baseline that the reader named."""
    assert summary.baseline
    title = f"{summary.metric.ratio.capitalize()} over {summary.baseline.name}"
    caption = f"On the graphs that each shares with it, with any {CONFIDENCE:.0%} interval."
    return _by_algorithm(summary, title, caption, _overall)


def _by_algorithm(
    summary: Summary, title: str, caption: str, entry_of: Callable[[Section, Column], StyledText]
) -> TextTable:
    lines = [
        [
            StyledText(column.name, "(yardstick)" if entry.is_yardstick else ""),
            *(entry_of(section, column) for section in summary.sections),
        ]
        for column, entry in summary.standings.entries.items()
    ]
    header = ["driver", *(section.name for section in summary.sections)]
    return TextTable(title, caption, header, 1, [lines])


def times(section: Section) -> TextTable:
    """One algorithm's figures in one table. A single graph or driver leaves room for statistics."""
    rows, columns, metric = section.rows, section.columns, section.metric
    if metric is RUN and len(rows) == 1:
        return details(section, costs=False)[0]
    if metric is RUN and len(columns) == 1:
        cells = [(row.name, row, columns[0]) for row in rows]
        title = f"{section.title} by {columns[0].name}"
        return _statistics(section, title, "times in ms", "graph", cells, costs=False)
    caption = f"{section.statistic.capitalize()} {metric.noun} in {metric.unit}"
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
    statistic = section.statistic.capitalize()
    caption = f"{statistic} {metric.noun} ± standard deviation, the best in bold"
    if section.baseline and len(columns) > 1:
        caption += f"; {metric.ratio} over {section.baseline.name}"
        if any(row.baseline not in (None, section.baseline) for row in section.rows):
            caption += ", or over a graph's own baseline"
        if any(cell.speedup and cell.speedup.interval for cell in cells):
            caption += f" ({CONFIDENCE:.0%} interval)"
    caption += "."
    if section.quality:
        caption += f" The {section.quality} is the mean ± standard deviation over the rounds."
    if section.scaled:
        caption += f" {equal_work(section.scaled)}"
    if section.has_unequal_steps and metric is RUN:
        caption += f" {UNEQUAL_STEPS}"
    if metric is FIRST_ANSWER:
        caption += " A slower start pays off, against the first to answer, from the query given."
    if len(section.rows) > 1 and len(section.compared) > 1:
        means = [_overall(section, column) for column in columns]
        groups.append([[StyledText("overall"), _quiet(metric.ratio), *means]])
        caption += " Overall is the geometric mean over the graphs shared with the baseline."
    return TextTable(section.title, caption, ["graph", "", *(c.name for c in columns)], 2, groups)


def _group(section: Section, row: Row, *, every_mark: bool) -> list[TableLine]:
    """One graph's lines in the comparison table."""

    def line(name: str, entry: Callable[[Column, Cell], StyledText]) -> TableLine:
        entries = {
            column: entry(column, cell) for column, cell in row.cells.items() if cell.samples
        }
        return [StyledText(), _quiet(name), *(entries.get(c, StyledText()) for c in columns)]

    metric, columns, bold = section.metric, section.columns, row.standings.bold
    # Bold type goes on the line that the ranking is made from.
    is_scaled = _is_scaled(row)
    values = [
        _value(row.cells.get(c), is_best=c in bold and not is_scaled, every_mark=every_mark)
        for c in columns
    ]
    lines = [[StyledText(row.name), _quiet(metric.unit), *values]]
    if section.quality:
        qualities = (_quality(row.cells.get(column)) for column in columns)
        lines.append([StyledText(), _quiet(section.quality), *qualities])
    if is_scaled:
        lines.append(line("at equal work", lambda c, cell: _at_equal_work(cell, is_best=c in bold)))
    if metric is RUN:
        lines.append(line("MTEPS", lambda _, cell: _figure(cell.mteps)))
    if metric is RUN and section.has_unequal_steps:
        lines.append(line("iterations", lambda _, cell: _count(cell.iterations)))
        lines.append(line("ms each", lambda _, cell: _figure(cell.ms_per_iteration)))
    if metric is FIRST_ANSWER:
        lines.append(
            line("then ms", lambda _, cell: _figure(cell.runs.value if cell.runs else None))
        )
        lines.append(line("pays off at", lambda column, _: _count(row.queries_to_pay_off(column))))
    if section.baseline and len(columns) > 1:
        lines.append(line(metric.ratio, lambda column, _: _cell_speedup(column, row)))
    return lines


def details(section: Section, *, costs: bool) -> list[TextTable]:
    """A table of every statistic for each graph. `costs` adds build time and memory."""
    return [
        _statistics(
            section,
            f"{section.title} on {row.name}",
            _details_caption(row),
            "driver",
            [(column.name, row, column) for column in row.cells],
            costs=costs,
        )
        for row in section.rows
    ]


def _statistics(
    section: Section,
    title: str,
    caption: str,
    label: str,
    cells: Sequence[tuple[str, Row, Column]],
    *,
    costs: bool,
) -> TextTable:
    """A line of statistics for each of these named cells."""
    header = ["verdict", *([section.quality] if section.quality else [])]
    header += ["warm-up", "min", "median", "mean", "std dev", "MTEPS"]
    if len(section.columns) > 1:
        header.append(section.metric.ratio)
    entries = {name: _detail(section, row, column) for name, row, column in cells}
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
    entries = {"verdict": StyledText(cell.status, tone=tone_of(cell.status))}
    if not cell.runs:
        return entries
    timing = cell.runs.timing
    entries |= {
        section.quality: _quality(cell),
        "warm-up": _figure(timing.warmup_ms),
        "min": _figure(timing.min_ms),
        "median": _figure(timing.median_ms),
        "mean": _figure(timing.mean_ms),
        "std dev": _figure(timing.stddev_ms),
        "MTEPS": _figure(cell.mteps),
        section.metric.ratio: _cell_speedup(column, row),
        "build": _figure(timing.build_ms),
        "memory": _size(timing.peak_memory_bytes),
    }
    if timing.device_memory_bytes:
        entries["GPU memory"] = _size(timing.device_memory_bytes)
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
        return _quiet("not run")
    if not cell.runs:
        return StyledText(cell.status, tone=tone_of(cell.status))
    if not cell.samples:
        return _quiet("not known")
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
        return _NONE
    aside = f"(×{cell.steps.standard:,}/{cell.steps.own:,} steps)" if cell.steps else ""
    return StyledText(figure(cell.ranked_value), aside, tone="best" if is_best else "")


def _cell_speedup(column: Column, row: Row) -> StyledText:
    cell = row.cells[column]
    if cell.samples is None:
        return StyledText()
    if Caveat.POORER in cell.caveats:
        return StyledText("poorer", tone="doubtful")
    if column is row.baseline and cell.ranked:
        return _quiet("baseline")
    return speedup_text(cell.speedup) if cell.speedup else _NONE


def _overall(section: Section, column: Column) -> StyledText:
    tone: Tone = "best" if column in section.standings.bold else ""
    if column is section.baseline and column in section.compared:
        return StyledText("baseline", tone=tone or "quiet")
    if (overall := section.overall(column)) is None:
        return _NONE
    return replace(speedup_text(overall), tone=tone)


def speedup_text(speedup: Speedup) -> StyledText:
    if speedup.interval and not speedup.interval[0]:  # a comparison cut the variant off
        return StyledText(f"under {figure(speedup.interval[1])}×")
    aside = f"({interval(speedup)})" if speedup.interval else ""
    return StyledText(f"{figure(speedup.estimate)}×", aside)


def _ratio(value: float | None) -> StyledText:
    return _NONE if value is None else StyledText(f"{figure(value)}×")


def _size(size: float | None) -> StyledText:
    return StyledText(byte_size(size)) if size else _NONE


def _count(count: int | None) -> StyledText:
    return StyledText(f"{count:,}") if count else _NONE


def _figure(value: float | None) -> StyledText:
    return _NONE if value is None else StyledText(figure(value))


def _quiet(text: str) -> StyledText:
    return StyledText(text, tone="quiet")

"""`--compact` in each format that has it."""

from __future__ import annotations

import re
from collections.abc import Iterator
from dataclasses import replace
from pathlib import Path

from rich.console import Group

from graphbench.errors import InputError
from graphbench.report.formats import latex, markdown, table
from graphbench.report.outline import footnote
from graphbench.report.summary import Summary
from graphbench.report.tables import StyledText, compact
from graphbench.results.export import csv_of_rows
from graphbench.text import listed

_FORMATS = ("table", "markdown", "csv", "latex")


def check(format_name: str, *, full: bool) -> None:
    if full:
        raise InputError("--compact and --full contradict each other. Use one.")
    if format_name not in _FORMATS:
        raise InputError(
            f"--compact has no {format_name} form. It is one table, for the formats "
            f"{listed(_FORMATS)}."
        )


def render(format_name: str, summary: Summary, destination: Path | None = None) -> str:
    if format_name == "table":
        return table.as_text(lambda width: for_terminal(summary, width))
    if format_name == "markdown":
        return markdown.draw([compact.table(summary), footnote(compact.key(summary))])
    file_stem = destination.stem if destination else ""
    return _csv(summary) if format_name == "csv" else _latex(summary, file_stem)


def for_terminal(summary: Summary, width: int) -> Group:
    """The best also get a star, since a file or a pipe has no bold type."""

    def starred(entry: StyledText) -> StyledText:
        return replace(entry, aside=f"*{entry.aside}") if entry.tone == "best" else entry

    plain = compact.table(summary)
    groups = [[list(map(starred, line)) for line in group] for group in plain.groups]
    return table.draw([replace(plain, groups=groups), footnote(compact.key(summary, "*"))], width)


def _latex(summary: Summary, name: str) -> str:
    """The label has the file's name, so that a paper can have several of these tables."""
    safe = re.sub(r"[^A-Za-z0-9_.-]", lambda letter: f"{ord(letter[0]):x}", name)
    label = f"tab:{safe or f'graphbench-{summary.metric.name}'}"
    return latex.document([latex.one_float(compact.table(summary), compact.key(summary), label)])


def _csv(summary: Summary) -> str:
    """Figures are not rounded, and bold type and marks get columns of their own."""
    columns = summary.columns

    def lines() -> Iterator[list[object]]:
        yield ["algorithm", "graph", *(column.name for column in columns), "unit", "best", "marks"]
        for section in summary.sections:
            for row in section.rows:
                values = [row.value(column) or row.failure(column) for column in columns]
                best = [column.name for column in columns if column in row.standings.bold]
                marks = [
                    f"{column.name}: {', '.join(words)}"
                    for column in row.cells
                    if (words := compact.marks(row, column))
                ]
                yield [section.algorithm, row.name, *values, summary.metric.unit, best, marks]

    return csv_of_rows(lines())
